package callgrind

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A listing is the table of functions that callgrind_annotate or cg_annotate printed.
type listing struct {
	creator, command string
	// cachegrind is set for cg_annotate, which knows no objects, contexts or inclusive counts.
	cachegrind bool
	// coverage is the percentage of the total at which callgrind_annotate stopped, if known.
	coverage float64

	events []string
	total  Cost
	// calculated is set when the script made up the total by adding its rows.
	calculated bool
	entries    []entry
	index      map[Function]int

	section section
	// totalsLine waits for the table's title, which names its columns.
	totalsLine string
	// grouped is set for cg_annotate 3.21 and later: a heading for each function, then its files.
	grouped bool
	// stray is the first line in the table that is no row. That is a fault if a row follows.
	stray error
}

// An entry is a row of a listing: one function's cost in one file.
type entry struct {
	Function
	cost Cost
}

type section uint8

const (
	aboveTable section = iota
	inTable
	belowTable
)

const (
	totalsLabel = "PROGRAM TOTALS"
	eventsLabel = "Events recorded:"
)

func opensListing(line []byte) bool {
	return hasAnyPrefix(line, eventsLabel) || bytes.Contains(line, []byte(" "+totalsLabel)) ||
		bytes.HasSuffix(line, []byte(" file:function"))
}

func readListing(r io.Reader) (*Profile, error) {
	l := listing{index: map[Function]int{}}
	lines, number := bufio.NewScanner(r), 1
	lines.Buffer(nil, maxLine)
	for ; lines.Scan(); number++ {
		if err := l.read(strings.TrimSpace(lines.Text()), number); err != nil {
			return nil, err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &lineError{number, errLongLine}
	case err != nil:
		return nil, err
	case l.section == aboveTable:
		return nil, errors.New("the listing is cut short: it ends before its table of functions")
	}
	return l.profile()
}

func (l *listing) read(line string, number int) error {
	var err error
	switch {
	case line == "":
	case l.section == aboveTable:
		err = l.readHeader(line)
	case strings.HasPrefix(line, eventsLabel):
		err = errors.New("a second listing starts here: keep each in a file of its own")
	case l.section == belowTable:
	case strings.HasPrefix(line, "-----"):
		if len(l.entries) > 0 {
			l.section = belowTable
		}
	case strings.HasPrefix(line, "-- "): // the next section, after an empty table
		l.section = belowTable
	default:
		if err := l.readRow(line); err == nil {
			return l.stray
		} else if errors.Is(err, ErrOverflow) {
			return &lineError{number, err}
		} else if l.stray == nil {
			l.stray = &lineError{number, err}
		}
	}
	if err != nil {
		return &lineError{number, err}
	}
	return nil
}

func (l *listing) readHeader(line string) error {
	key, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	switch {
	case strings.HasPrefix(line, "Profile data file"):
		if _, creator, found := strings.Cut(line, "(creator: "); found {
			l.creator = strings.TrimSuffix(creator, ")")
		}
	case key == "Profiled target":
		if l.command, _, _ = cutLast(value, " (PID "); l.command == "(unknown)" {
			l.command = ""
		}
	case key == "Command":
		l.command, l.cachegrind = value, true
	case key == "Thresholds":
		first, _, _ := strings.Cut(value, " ")
		l.coverage, _ = strconv.ParseFloat(first, 64)
	case strings.Contains(line, " "+totalsLabel):
		l.totalsLine, l.calculated = line, strings.HasSuffix(line, "(calculated)")
	case line == "-- File:function summary": // the same costs follow by function
		l.grouped, l.cachegrind = true, true
	case strings.HasSuffix(line, " function:file"):
		l.grouped, l.cachegrind = true, true
		return l.readTitle(line)
	case strings.HasSuffix(line, " file:function") && !l.grouped:
		return l.readTitle(line)
	}
	return nil
}

func (l *listing) readTitle(line string) (err error) {
	titles := strings.Fields(line)
	for _, title := range titles[:len(titles)-1] {
		l.events = append(l.events, strings.TrimRight(title, "_"))
	}
	if err := checkEvents(l.events); err != nil {
		return err
	} else if l.totalsLine == "" {
		return fmt.Errorf("there is no %s line above this table: give the whole listing", totalsLabel)
	}
	l.section = inTable
	if l.total, _, err = cutCounts(l.totalsLine, len(l.events)); err != nil {
		return fmt.Errorf("in %s above: %w", totalsLabel, err)
	}
	return nil
}

func (l *listing) readRow(line string) error {
	line, heading := strings.CutPrefix(line, "> ")
	cost, label, err := cutCounts(line, len(l.events))
	switch {
	case err != nil:
		return err
	case l.grouped && heading:
		return l.add(cutFunctionFile(label), cost)
	case l.grouped:
		if n := len(l.entries); n > 0 && l.entries[n-1].File == "" && label != unknown {
			l.entries[n-1].File = label // the first has the most
		}
	case strings.HasPrefix(label, "< ") || strings.HasPrefix(label, "> "): // a call, under --tree
	default:
		f, ok := cutFileFunction(strings.TrimSpace(strings.TrimPrefix(label, "* ")), !l.cachegrind)
		if !ok {
			return fmt.Errorf("malformed row: %s is not file:function", excerpt(label))
		}
		return l.add(f, cost)
	}
	return nil
}

func (l *listing) add(f Function, cost Cost) error {
	i := slot(l.index, f, &l.entries, entry{f, make(Cost, len(cost))})
	if !l.entries[i].cost.add(cost) {
		return ErrOverflow
	}
	return nil
}
