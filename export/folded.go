package export

import (
	"fmt"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
)

// folded writes "root;child;leaf 123". A comparison has two counts, the old and the new, as
// flamegraph.pl reads them.
func (e *exporter) folded() error {
	_, p, err := e.only(callgrind.Options{})
	if err != nil {
		return err
	}
	event, err := p.Event(e.Event)
	if err != nil {
		return err
	}
	columns := []int{event}
	if p.Compared {
		columns = []int{p.Base(event), event}
	}
	e.warnOfNegatives(p, "folded stacks cannot hold them, so they are left out and the total is that much higher", columns...)
	stacks, names := e.fit(p, event), e.foldedNames(p.Rows)
	var rows []int
	var line []byte
	for _, stack := range stacks.Stacks {
		if stack.Cost[columns[0]] <= 0 && stack.Cost[event] <= 0 {
			continue
		}
		rows, line = stacks.AppendRows(rows[:0], stack), line[:0]
		for _, row := range rows {
			line = append(append(line, names[row]...), ';')
		}
		line = line[:len(line)-1]
		for _, column := range columns {
			line = fmt.Appendf(line, " %d", max(stack.Cost[column], 0))
		}
		if _, err := e.w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

// foldedNames returns the name of each row, with look-alikes for what the format cannot escape.
func (e *exporter) foldedNames(rows []callgrind.Row) []string {
	names := make([]string, len(rows))
	semicolons := false
	for i, row := range rows {
		name := strings.TrimSpace(oneLine(row.Name))
		// A last word of digits would be read as a count.
		if start, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789."), " "); ok {
			name = start + "\u00a0" + name[len(start)+1:]
		}
		semicolons = semicolons || strings.Contains(name, ";")
		names[i] = strings.ReplaceAll(name, ";", "\uff1b")
	}
	if semicolons {
		e.warn("folded stacks cannot hold a semicolon in a name, so a full-width one (U+FF1B) stands for it")
	}
	return names
}
