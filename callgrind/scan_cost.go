package callgrind

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Nearly all the time of reading is spent in this file. A batch's text ends in a newline, which
// stops every loop here. Plain decimal numbers are read in line, and all else by a slower method.

// safeDigits is how many decimal digits always fit an int64.
const safeDigits = 18

var errNoEvents = errors.New(`there is no "events:" line to say what is counted`)

// costLine reads the positions and counts at i, and returns the start of the next line.
func (s *scanner) costLine(i int) (int, error) {
	text, source := s.text, s.source
	for column := range s.positions {
		i = skipSpace(text, i)
		start, sign := i, text[i]
		if sign < '0' && sign != '\n' {
			i++
		}
		digits := i
		var n int64
		n, i = decimal(text, i)
		if text[i] > ' ' || (i == digits) != (sign == '*') || sign < '0' && sign != '+' && sign != '-' && sign != '*' {
			var err error
			if n, i, err = s.position(start); err != nil {
				return 0, err
			}
		}
		if column == s.lineColumn {
			source = move(source, sign, n)
		}
	}
	cost := s.open
	if s.after != noLead || cost == nil || s.keepLines && source != s.source {
		if s.after == jumpLead && text[skipSpace(text, i)] == '\n' {
			s.endLead(source)
			return skipSpace(text, i) + 1, nil
		} else if s.events == 0 {
			return 0, errNoEvents
		}
		cost = s.newCost(source)
	}
	for column := 0; ; column++ {
		if i = skipSpace(text, i); text[i] == '\n' {
			return i + 1, nil
		} else if column >= len(cost) {
			return 0, fmt.Errorf(`more counts than the %d that "events:" names`, len(cost))
		}
		n, next := decimal(text, i)
		if text[next] > ' ' || uint(next-i-1) >= safeDigits {
			var err error
			if n, next, err = s.count(i); err != nil {
				return 0, err
			}
		}
		sum := cost[column] + n
		if (cost[column]^sum)&(n^sum) < 0 {
			return 0, ErrOverflow
		}
		cost[column], i = sum, next
	}
}

func move(base int64, sign byte, n int64) int64 {
	switch sign {
	case '+', '*':
		return base + n
	case '-':
		return base - n
	}
	return n
}

// endLead moves on from the line after a call or jump.
func (s *scanner) endLead(source int64) {
	if !s.fixedBase && source != s.source {
		s.source, s.open = source, nil
	}
	s.after = noLead
}

// newCost starts the record of a call, or of a run of self costs.
func (s *scanner) newCost(source int64) []int64 {
	r := record{from: int32(len(s.costs)), to: int32(len(s.costs) + s.events), line: s.line}
	if s.keepLines && source > 0 && source <= math.MaxInt32 {
		r.source = int32(source)
	}
	if int(r.to) > cap(s.costs) {
		s.open = nil // it is about to move
	}
	s.costs = append(s.costs, make([]int64, s.events)...)
	cost := s.costs[r.from:r.to]
	if s.after == callLead {
		r.kind, r.number = callCost, s.calls
		s.endLead(source)
	} else {
		s.open, s.source, s.after = cost, source, noLead
	}
	s.records = append(s.records, r)
	return cost
}

// position reads a position that is hexadecimal or a range, and returns its size without the sign.
func (s *scanner) position(i int) (n int64, next int, err error) {
	word, next := s.word(i)
	if word == "" {
		return 0, 0, fmt.Errorf(`fewer positions than the %d that "positions:" names`, s.positions)
	}
	first, last := word, "0"
	if word[0] == '+' || word[0] == '-' {
		first = word[1:]
	}
	if at := strings.IndexAny(first, "+-:"); at >= 0 {
		first, last = first[:at], first[at+1:]
	}
	size, err := parseUnsigned(first)
	if _, lastErr := parseUnsigned(last); err != nil || lastErr != nil {
		return 0, 0, fmt.Errorf("malformed position %s", excerpt(word))
	}
	return int64(size), next, nil //nolint:gosec // only an address is this large, and none is kept
}

// count reads a count that is signed, hexadecimal, very large or a dot.
func (s *scanner) count(i int) (n int64, next int, err error) {
	word, next := s.word(i)
	n, err = parseCount(word)
	return n, next, err
}

func (s *scanner) word(i int) (string, int) {
	end := i + bytes.IndexAny(s.text[i:], " \t\r\n")
	return string(s.text[i:end]), end
}

func parseCount(word string) (int64, error) {
	if word == "." {
		return 0, nil
	}
	digits, negative := strings.CutPrefix(word, "-")
	n, err := parseUnsigned(digits)
	switch {
	case errors.Is(err, strconv.ErrRange) || err == nil && n > math.MaxInt64:
		return 0, fmt.Errorf("%w: %s", ErrOverflow, excerpt(word))
	case err != nil:
		return 0, fmt.Errorf("malformed count %s: it must be a whole number", excerpt(word))
	case negative:
		return -int64(n), nil
	}
	return int64(n), nil
}

func parseUnsigned(word string) (uint64, error) {
	if hex, ok := strings.CutPrefix(word, "0x"); ok {
		return strconv.ParseUint(hex, 16, 64)
	}
	return strconv.ParseUint(word, 10, 64)
}

// decimal reads the digits at i. More than safeDigits of them may overflow.
func decimal(text []byte, i int) (n int64, next int) {
	for ; text[i]-'0' < 10; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return n, i
}

func skipSpace(text []byte, i int) int {
	for isSpace(text[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
