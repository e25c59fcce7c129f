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
	out := &writer{
		Writer: bufio.NewWriterSize(w, 64<<10), Profile: p, objects: idTable{}, files: idTable{}, named: make([]bool, len(p.Nodes)),
	}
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
	for n := range p.Nodes {
		out.node(n)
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
	hasAddresses   bool
	objects, files idTable
	// named says which nodes have been spelled out.
	named []bool
	// runs and cost are room to work in.
	runs [][]Line
	cost Cost
	// object and home are those of the latest function, and file is the one that cost lines now refer to.
	object, home, file string
	// address is that of the latest cost line, if the next may be written relative to it, and else 0.
	address uint64
}

func (w *writer) node(n int) {
	node := w.Nodes[n]
	f := w.Rows[node.Row].Function
	w.WriteByte('\n')
	if n == 0 || f.Object != w.object || f.File != w.home || f.File != w.file {
		w.name("ob=", w.objects.id(f.Object))
		w.name("fl=", w.files.id(f.File))
	}
	w.name("fn=", w.function(n))
	w.object, w.home, w.file = f.Object, f.File, f.File
	w.address = 0
	// Neighbouring instructions mostly share a line, so runs of them are what is sorted.
	w.runs, w.cost = w.runs[:0], append(w.cost[:0], make(Cost, len(w.Events))...)
	for lines := w.linesOf(node); len(lines) > 0; {
		end := 1
		for end < len(lines) && compareLines(lines[0], lines[end]) == 0 {
			end++
		}
		w.runs, lines = append(w.runs, lines[:end]), lines[end:]
	}
	slices.SortFunc(w.runs, func(a, b []Line) int { return compareLines(a[0], b[0]) })
	for i, run := range w.runs {
		for _, line := range run {
			w.cost.addSaturated(line.Cost)
		}
		if at := run[0]; i+1 == len(w.runs) || compareLines(at, w.runs[i+1][0]) != 0 {
			w.moveTo(at.File)
			w.flushCost(at.Address, at.Line)
			w.address = at.Address
		}
	}
	w.address = 0 // readers differ on what a call's positions are relative to
	calls, count := slices.Clone(node.Calls), int64(0)
	slices.SortFunc(calls, compareCalls)
	for i, call := range calls {
		w.cost.addSaturated(call.Cost)
		if count += call.Count; i+1 == len(calls) || compareCalls(call, calls[i+1]) != 0 {
			w.call(call, count)
			count = 0
		}
	}
}

func compareCalls(a, b Call) int {
	return cmp.Or(cmp.Compare(a.Address, b.Address), strings.Compare(a.File, b.File), a.Line-b.Line, a.Callee-b.Callee)
}

func (w *writer) call(call Call, count int64) {
	w.moveTo(call.File)
	to := w.Rows[w.Nodes[call.Callee].Row]
	if to.Object != w.object {
		w.name("cob=", w.objects.id(to.Object))
	}
	if to.File != w.file || to.File != w.home { // readers differ on which of the two is the default
		w.name("cfi=", w.files.id(to.File))
	}
	w.name("cfn=", w.function(call.Callee))
	text := strconv.AppendInt(append(w.AvailableBuffer(), "calls="...), count, 10)
	w.Write(append(w.position(append(text, ' '), call.Target, 0), '\n'))
	w.flushCost(call.Address, call.Line)
}

func (w *writer) moveTo(file string) {
	if file = cmp.Or(file, w.home); file != w.file {
		w.file = file
		w.name("fi=", w.files.id(file))
	}
}

func (w *writer) name(key, value string) {
	w.WriteString(key)
	w.WriteString(value)
	w.WriteByte('\n')
}

// function returns the id of a node, with its symbol the first time. Nodes may have one symbol.
func (w *writer) function(node int) string {
	id := "(" + strconv.Itoa(node+1) + ")"
	if w.named[node] {
		return id
	}
	w.named[node] = true
	return id + " " + cmp.Or(oneLine(w.Symbol(w.Nodes[node])), unknown)
}

// flushCost writes the cost that has been added up, and clears it.
func (w *writer) flushCost(address uint64, line int) {
	text := w.position(w.AvailableBuffer(), address, line)
	for _, count := range w.cost {
		text = strconv.AppendInt(append(text, ' '), count, 10)
	}
	w.Write(append(text, '\n'))
	clear(w.cost)
}

func (w *writer) position(text []byte, address uint64, line int) []byte {
	switch {
	case !w.hasAddresses:
	case address == 0:
		text = append(text, "0 "...)
	case w.address != 0 && address > w.address: // a distance compresses far better
		text = append(strconv.AppendUint(append(text, '+'), address-w.address, 10), ' ')
	default:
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
