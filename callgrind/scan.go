package callgrind

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A scanner turns the lines of a profile into records. It knows the columns, but not the names.
type scanner struct {
	*batch
	keepLines, keepAddresses bool
	line                     int

	events    int
	positions int
	// lineColumn and addressColumn are the positions that are kept, or -1.
	lineColumn, addressColumn int
	// fixedBase is valgrind's way: the line after a call or jump is no base for relative positions.
	fixedBase bool

	base   position // what a relative position is relative to
	after  lead
	calls  int64
	target position
	// open is the cost that self cost lines are being added to, or nil.
	open []int64
}

type position struct{ line, address int64 }

// A lead is a line that changes the meaning of the next.
type lead uint8

const (
	noLead lead = iota
	callLead
	jumpLead
)

var errNoCallCost = errors.New(`the "calls=" line lacks the cost line that must follow it`)

func newScanner(skipped int, opts Options) *scanner {
	return &scanner{keepLines: opts.Lines, keepAddresses: opts.Addresses, line: skipped, positions: 1, addressColumn: -1}
}

// run fills batches until the input or the supply of empty ones ends.
func (s *scanner) run(lines *lineReader, empty <-chan *batch, full chan<- *batch) error {
	for s.batch = range empty {
		var readErr error
		if s.text, readErr = lines.next(s.text); errors.Is(readErr, errLongLine) {
			return &lineError{s.line + 1, readErr}
		}
		err := s.scan()
		full <- s.batch
		switch {
		case err != nil:
			return &lineError{s.line, err}
		case readErr == nil:
			continue
		case !errors.Is(readErr, io.EOF):
			return readErr
		case s.after == callLead:
			return &lineError{s.line, fmt.Errorf("the file is cut short: %w", errNoCallCost)}
		}
		break
	}
	return nil
}

func (s *scanner) scan() (err error) {
	s.records, s.costs, s.addresses, s.open = s.records[:0], s.costs[:0], s.addresses[:0], nil
	text := s.text
	for i := 0; i < len(text) && err == nil; {
		s.line++
		switch c := text[i]; {
		case c-'0' < 10 || c == '+' || c == '-' || c == '*':
			i, err = s.costLine(i)
		case c == '\n':
			i++
		case isSpace(c):
			s.line--
			i++
		default:
			end := i + bytes.IndexByte(text[i:], '\n')
			err = s.keyLine(i, end)
			i = end + 1
		}
	}
	return err
}

// keyLine reads a line that starts with "key=" or "key:", or a comment.
func (s *scanner) keyLine(start, end int) error {
	line := s.text[start:end]
	if line[0] == '#' && !bytes.HasPrefix(line, []byte(marker)) {
		return nil
	} else if s.after == callLead {
		return errNoCallCost
	}
	s.after = noLead
	n := 0
	for n < len(line) && line[n]-'a' < 26 {
		n++
	}
	if n == 0 || n == len(line) || line[n] != '=' {
		return s.header(start, end)
	}
	value := start + n + 1
	switch string(line[:n]) {
	case "jump", "jcnd":
		s.after = jumpLead
		return s.association(value, end)
	case "calls", "rcalls":
		s.after = callLead
		return s.association(value, end)
	case "fn":
		s.open = nil
		return s.name(functionName, value, end)
	case "cfn":
		return s.name(calleeName, value, end)
	case "fi", "fe":
		return s.name(inlinedName, value, end)
	case "fl":
		return s.name(fileName, value, end)
	case "cfi", "cfl":
		return s.name(calleeFile, value, end)
	case "ob":
		return s.name(objectName, value, end)
	case "cob":
		return s.name(calleeObject, value, end)
	case "jfi":
		return s.name(otherFile, value, end)
	case "jfn", "frfn":
		return s.name(otherFunction, value, end)
	case "rec", "bb", "ln":
		return nil
	}
	return malformed(line)
}

func malformed(line []byte) error {
	return fmt.Errorf("malformed line %s", excerpt(bytes.TrimSpace(line)))
}

// association reads the count of a call or jump and, if addresses are kept, the target of a call.
func (s *scanner) association(i, end int) error {
	i = skipSpace(s.text, i)
	if _, next := decimal(s.text, i); s.after == jumpLead && next > i && s.text[next] == '/' {
		i = next + 1 // valgrind writes "taken/executed"
	}
	count, next, err := s.count(i)
	if err != nil {
		return err
	} else if count < 0 {
		return fmt.Errorf("a negative number of calls or jumps in %s", excerpt(s.text[i:end]))
	}
	if s.calls = count; s.addressColumn >= 0 && s.after == callLead {
		s.target, _, _ = s.readPositions(next) // producers are loose with targets, so a bad one is unknown
	}
	return nil
}

// name reads "(id) name", "(id)" or "name".
func (s *scanner) name(kind recordKind, i, end int) error {
	text, id := s.text, int64(noID)
	i = skipSpace(text, i)
	if text[i] == '(' {
		if n, next := decimal(text, i+1); next > i+1 && text[next] == ')' {
			if n > maxID || next-i > safeDigits {
				return fmt.Errorf("the id %s is beyond the limit of %d", excerpt(text[i+1:next]), int64(maxID))
			}
			id, i = n, skipSpace(text, next+1)
		}
	}
	for end > i && isSpace(text[end-1]) {
		end--
	}
	if s.keepLines {
		s.open = nil
	}
	if kind < otherFile || id != noID && i < end {
		s.records = append(s.records, record{kind: kind, from: int32(i), to: int32(end), number: id, line: s.line})
	}
	return nil
}

// header passes a header line on to the builder, and notes those that lay out the columns.
func (s *scanner) header(start, end int) error {
	line := s.text[start:end]
	key, value, found := strings.Cut(string(line), ":")
	switch {
	case hasAnyPrefix(line, marker, "===="): // Xdebug puts a banner between appended runs
	case !found || key == "" || strings.ContainsFunc(key, notInKey):
		return malformed(line)
	case key == "creator":
		s.fixedBase = isCallgrind(strings.TrimSpace(value))
	case key == "events":
		events := strings.Fields(value)
		if err := checkEvents(events); err != nil {
			return err
		}
		s.events = len(events)
	case key == "positions":
		columns := strings.Fields(value)
		s.positions, s.lineColumn, s.base = len(columns), slices.Index(columns, "line"), position{}
		if s.keepAddresses {
			s.addressColumn = slices.Index(columns, "instr")
		}
		unknown := func(column string) bool { return column != "instr" && column != "bb" && column != "line" }
		if len(columns) == 0 || slices.ContainsFunc(columns, unknown) {
			return fmt.Errorf(`"positions:" must list instr, bb or line, not %s`, excerpt(strings.TrimSpace(value)))
		}
	}
	s.open = nil
	s.records = append(s.records, record{kind: headerLine, from: int32(start), to: int32(end), line: s.line})
	return nil
}

func notInKey(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}
