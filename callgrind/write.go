package callgrind

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Write writes the nodes of a profile in callgrind's format, with addresses if its lines have any.
// It joins the lines and calls that have the same position. Rows and totals are not taken from p:
// a reader derives them from the nodes.
func Write(w io.Writer, p *Profile) error {
	out := &writer{Writer: bufio.NewWriter(w), Profile: p, objects: idTable{}, files: idTable{}, functions: idTable{}}
	total, positions := make(Cost, len(p.Events)), "line"
	for _, node := range p.Nodes {
		for _, line := range p.linesOf(node) {
			if !total.add(line.Cost) {
				return ErrOverflow
			} else if line.Address != 0 {
				out.hasAddresses, positions = true, "instr line"
			}
		}
	}
	sum := strings.Trim(fmt.Sprint(total), "[]")
	fmt.Fprintf(out, "%s\nversion: 1\ncreator: %s\ncmd: %s\npositions: %s\nevents: %s\nsummary: %s\n",
		marker, oneLine(p.Creator), oneLine(p.Command), positions, strings.Join(p.Events, " "), sum)
	for _, node := range p.Nodes {
		out.node(node)
	}
	fmt.Fprintf(out, "\ntotals: %s\n", sum)
	return out.Flush()
}

// Symbol spells a node as callgrind does: its name, then its level and its callers after apostrophes.
func (p *Profile) Symbol(node Node) string {
	parts := []string{p.Rows[node.Row].Name}
	if node.Level > 1 {
		parts = append(parts, strconv.Itoa(node.Level))
	}
	return strings.Join(append(parts, node.Callers...), "'")
}

// linesOf returns a node's lines, or its whole cost as one line if it was read without them.
func (p *Profile) linesOf(node Node) []Line {
	if len(node.Lines) == 0 && node.Self != nil {
		return []Line{{File: p.Rows[node.Row].File, Cost: node.Self}}
	}
	return node.Lines
}

type writer struct {
	*bufio.Writer
	*Profile
	hasAddresses              bool
	objects, files, functions idTable
	// object and home are those of the latest function, and file is the one that cost lines now refer to.
	object, home, file string
}

func (w *writer) node(node Node) {
	f := w.Rows[node.Row].Function
	w.WriteByte('\n')
	if isFirst := len(w.functions) == 0; isFirst || f.Object != w.object || f.File != w.home || f.File != w.file {
		fmt.Fprintf(w, "ob=%s\nfl=%s\n", w.objects.id(f.Object), w.files.id(f.File))
	}
	fmt.Fprintf(w, "fn=%s\n", w.functions.id(w.Symbol(node)))
	w.object, w.home, w.file = f.Object, f.File, f.File
	entries := make([]Call, 0, len(node.Lines)+len(node.Calls))
	for _, line := range w.linesOf(node) {
		entries = append(entries, Call{Callee: unset, File: line.File, Line: line.Line, Address: line.Address, Cost: line.Cost})
	}
	entries = append(entries, node.Calls...)
	slices.SortFunc(entries, comparePositions)
	cost := make(Cost, len(w.Events))
	var count int64
	for i, entry := range entries {
		cost.addSaturated(entry.Cost)
		if count += entry.Count; i+1 == len(entries) || comparePositions(entry, entries[i+1]) != 0 {
			entry.File, entry.Count, entry.Cost = cmp.Or(entry.File, f.File), count, cost
			w.entry(entry)
			clear(cost)
			count = 0
		}
	}
}

func comparePositions(a, b Call) int {
	return cmp.Or(cmp.Compare(a.Address, b.Address), strings.Compare(a.File, b.File), a.Line-b.Line, a.Callee-b.Callee)
}

// entry writes the cost of a call, or of a line if the callee is unset.
func (w *writer) entry(e Call) {
	if e.File != w.file {
		w.file = e.File
		fmt.Fprintf(w, "fi=%s\n", w.files.id(e.File))
	}
	if e.Callee != unset {
		callee := w.Nodes[e.Callee]
		to := w.Rows[callee.Row]
		if to.Object != w.object {
			fmt.Fprintf(w, "cob=%s\n", w.objects.id(to.Object))
		}
		if to.File != w.file || to.File != w.home { // readers differ on which of the two is the default
			fmt.Fprintf(w, "cfi=%s\n", w.files.id(to.File))
		}
		fmt.Fprintf(w, "cfn=%s\ncalls=%d %s\n", w.functions.id(w.Symbol(callee)), e.Count, w.position(nil, e.Target, 0))
	}
	text := w.position(w.AvailableBuffer(), e.Address, e.Line)
	for len(e.Cost) > 1 && e.Cost[len(e.Cost)-1] == 0 {
		e.Cost = e.Cost[:len(e.Cost)-1]
	}
	for _, count := range e.Cost {
		text = strconv.AppendInt(append(text, ' '), count, 10)
	}
	w.Write(append(text, '\n'))
}

func (w *writer) position(text []byte, address uint64, line int) []byte {
	if w.hasAddresses {
		text = fmt.Appendf(text, "%#x ", address)
	}
	return strconv.AppendInt(text, int64(max(line, 0)), 10)
}

// An idTable compresses names: it spells each out only once.
type idTable map[string]string

func (t idTable) id(name string) string {
	if id, ok := t[name]; ok {
		return id
	}
	t[name] = fmt.Sprintf("(%d)", len(t)+1)
	return t[name] + " " + cmp.Or(oneLine(name), unknown)
}

// oneLine keeps a name from starting a line of its own, or from steering a terminal.
func oneLine(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, name))
}
