package callgrind

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Nearly all the time of reading is spent in this file. Lines as valgrind writes them take two
// small loops, skipPlainPositions and addPlainCounts, which leave all else to slower methods.
// A batch's text ends in a newline, which stops every loop here.

// safeDigits is how many decimal digits always fit an int64.
const safeDigits = 18

var errNoEvents = errors.New(`there is no "events:" line to say what is counted`)

// costLine reads the positions and counts at i, and returns the start of the next line.
func (s *scanner) costLine(start int) (i int, err error) {
	text, at := s.text, s.base
	if i = skipPlainPositions(text, start, s.positions); i < 0 || s.keepLines {
		if at, i, err = s.readPositions(start); err != nil {
			return 0, err
		}
	}
	cost := s.open
	if s.after != noLead || cost == nil || at != s.base {
		if end := skipSpace(text, i); s.after == jumpLead && text[end] == '\n' {
			s.endLead(at)
			return end + 1, nil
		} else if s.events == 0 {
			return 0, errNoEvents
		}
		cost = s.newCost(at)
	}
	i, done := addPlainCounts(text, i, cost)
	if text[i] == '\n' {
		return i + 1, nil
	}
	return s.addCounts(i, cost[done:])
}

// skipPlainPositions returns the end of n positions such as "*", "+12" or "0x4a0", or else -1.
func skipPlainPositions(text []byte, i, n int) int {
	for ; ; i++ {
		if c := text[i]; c == '*' {
			i++
		} else {
			if c == '+' || c == '-' {
				i++
			}
			digits := i
			for text[i]-'0' < 10 {
				i++
			}
			if text[i] == 'x' && i == digits+1 && text[digits] == '0' {
				for i, digits = i+1, i+1; text[i]-'0' < 10 || text[i]-'a' < 6; {
					i++
				}
			}
			if uint(i-digits-1) >= 16 {
				return -1
			}
		}
		if text[i] != ' ' {
			return -1
		} else if n--; n == 0 {
			return i
		}
	}
}

// addPlainCounts adds counts to cost while each is one space and a decimal number that fits.
// It returns where it stopped, and how many it added.
func addPlainCounts(text []byte, i int, cost []int64) (next, done int) {
	for ; done < len(cost) && text[i] == ' '; done++ {
		digit := text[i+1] - '0'
		if digit > 9 {
			break
		}
		n, end := int64(digit), i+2
		for ; text[end]-'0' < 10; end++ {
			n = n*10 + int64(text[end]-'0')
		}
		sum := cost[done] + n
		if c := text[end]; c != ' ' && c != '\n' && c != '\r' || end-i > safeDigits || sum < cost[done] {
			break
		}
		cost[done], i = sum, end
	}
	return i, done
}

// addCounts adds the rest of a line's counts to cost, and returns the start of the next line.
func (s *scanner) addCounts(i int, cost []int64) (int, error) {
	for column := 0; ; column++ {
		if i = skipSpace(s.text, i); s.text[i] == '\n' {
			return i + 1, nil
		}
		n, next, err := s.count(i)
		if err != nil {
			return 0, err
		} else if column == len(cost) {
			return 0, fmt.Errorf(`more counts than the %d that "events:" names`, s.events)
		}
		var fits bool
		if cost[column], fits = checkedAdd(cost[column], n); !fits {
			return 0, ErrOverflow
		}
		i = next
	}
}

// readPositions returns the positions that are kept, and the end of all of them.
func (s *scanner) readPositions(i int) (at position, next int, err error) {
	at = s.base
	for column := range s.positions {
		i = skipSpace(s.text, i)
		sign, digits := s.text[i], i
		if sign == '+' || sign == '-' || sign == '*' {
			digits++
		}
		n, next := decimal(s.text, digits)
		if !endsWord(s.text[next]) || (next == digits) != (sign == '*') || next-digits > safeDigits {
			if n, next, err = s.position(i); err != nil {
				return position{}, 0, err
			}
		}
		kept := &at.line
		if i = next; column == s.addressColumn {
			kept = &at.address
		} else if column != s.lineColumn || !s.keepLines {
			continue
		}
		switch sign {
		case '+', '*':
			*kept += n
		case '-':
			*kept -= n
		default:
			*kept = n
		}
	}
	return at, i, nil
}

// endLead moves on from the line after a call or jump.
func (s *scanner) endLead(at position) {
	if !s.fixedBase && at != s.base {
		s.base, s.open = at, nil
	}
	s.after = noLead
}

// newCost starts the record of a call, or of a run of self costs.
func (s *scanner) newCost(at position) []int64 {
	r := record{from: int32(len(s.costs)), to: int32(len(s.costs) + s.events), line: s.line}
	if at.line > 0 && at.line <= math.MaxInt32 {
		r.source = int32(at.line)
	}
	if s.keepAddresses {
		s.addresses = append(s.addresses, [2]uint64{uint64(at.address), uint64(s.target.address)})
	}
	if int(r.to) > cap(s.costs) {
		s.open = nil // it is about to move
	}
	s.costs = append(s.costs, make([]int64, s.events)...)
	cost := s.costs[r.from:r.to]
	if s.after == callLead {
		r.kind, r.number = callCost, s.calls
		s.endLead(at)
	} else {
		s.open, s.base, s.after = cost, at, noLead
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
	return int64(size), next, nil // only an address is large enough to wrap, and it is read back as unsigned
}

// count reads a count, which may be signed, hexadecimal, very large or a dot.
func (s *scanner) count(i int) (n int64, next int, err error) {
	if n, next = decimal(s.text, i); endsWord(s.text[next]) && next > i && next-i <= safeDigits {
		return n, next, nil
	}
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

func endsWord(c byte) bool { return c == '\n' || isSpace(c) }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
