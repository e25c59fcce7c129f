package export

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/stack"
)

func (e *exporter) callgrind() error {
	title, p, err := e.only(callgrind.Options{Lines: true})
	if err != nil {
		return err
	}
	e.warnOfNegatives(p, "KCachegrind cannot read them, so they are written as 0 and the total is that much higher",
		columns(p)...)
	if !stack.HasInclusive(p.Profile) {
		e.warn("there is no usable call graph, so a reader will show exclusive counts as inclusive ones too")
	}
	lines, total := unsignedLines(p.Profile)

	fmt.Fprintf(e.w, "# callgrind format\nversion: 1\ncreator: govgrind\ncmd: %s\npositions: line\n", oneLine(title))
	fmt.Fprintf(e.w, "events: %s\nsummary:%s\n", strings.Join(p.Events, " "), spaced(total))
	w := &callgrindWriter{Writer: e.w, Profile: p.Profile, objects: idTable{}, files: idTable{}, functions: idTable{}}
	for n, node := range p.Nodes {
		w.node(node, lines[n])
	}
	fmt.Fprintf(e.w, "\ntotals:%s\n", spaced(total))
	return nil
}

// unsignedLines returns each node's lines without negative counts, and their total. A function
// keeps its count unless that is negative itself.
func unsignedLines(p *callgrind.Profile) ([][]callgrind.Line, callgrind.Cost) {
	lines := make([][]callgrind.Line, len(p.Nodes))
	costsOf := make([][]callgrind.Cost, len(p.Rows))
	for n, node := range p.Nodes {
		recorded := node.Lines
		if len(recorded) == 0 {
			recorded = []callgrind.Line{{File: p.Rows[node.Row].File, Cost: node.Self}}
		}
		for _, line := range recorded {
			cost := make(callgrind.Cost, len(p.Events))
			copy(cost, line.Cost)
			line.Cost = cost
			lines[n], costsOf[node.Row] = append(lines[n], line), append(costsOf[node.Row], cost)
		}
	}
	total := make(callgrind.Cost, len(p.Events))
	for r, costs := range costsOf {
		parts := make([]int64, len(costs))
		for event, count := range p.Rows[r].Exclusive {
			for i, cost := range costs {
				parts[i] = cost[event]
			}
			stack.Settle(parts, max(count, 0))
			for i, cost := range costs {
				cost[event] = parts[i]
				total[event] += parts[i]
			}
		}
	}
	return lines, total
}

type callgrindWriter struct {
	io.Writer
	*callgrind.Profile
	objects, files, functions idTable
	// file is the one that cost lines now refer to.
	file string
}

func (w *callgrindWriter) node(node callgrind.Node, lines []callgrind.Line) {
	f := w.Rows[node.Row].Function
	fmt.Fprintf(w, "\nob=%s\nfl=%s\nfn=%s\n", w.objects.id(f.Object), w.files.id(f.File), w.function(node))
	w.file = f.File
	for _, line := range lines {
		w.moveTo(cmp.Or(line.File, f.File))
		fmt.Fprintf(w, "%d%s\n", max(line.Line, 0), spaced(line.Cost))
	}
	for _, call := range node.Calls {
		callee := w.Nodes[call.Callee]
		to := w.Rows[callee.Row]
		w.moveTo(cmp.Or(call.File, f.File))
		fmt.Fprintf(w, "cob=%s\ncfi=%s\ncfn=%s\n", w.objects.id(to.Object), w.files.id(to.File), w.function(callee))
		// The baseline can cancel a call's count but not its cost, and callgrind_annotate books the
		// cost of zero calls as the caller's own.
		fmt.Fprintf(w, "calls=%d 0\n%d%s\n", max(call.Count, 1), max(call.Line, 0), spaced(call.Cost))
	}
}

func (w *callgrindWriter) moveTo(file string) {
	if file != w.file {
		w.file = file
		fmt.Fprintf(w, "fi=%s\n", w.files.id(file))
	}
}

// function spells a node as callgrind does: its name, its level and its callers.
func (w *callgrindWriter) function(node callgrind.Node) string {
	parts := []string{w.Rows[node.Row].Name}
	if node.Level > 1 {
		parts = append(parts, strconv.Itoa(node.Level))
	}
	return w.functions.id(strings.Join(append(parts, node.Callers...), "'"))
}

// An idTable compresses names: it spells each out only once.
type idTable map[string]int

func (t idTable) id(name string) string {
	if id, ok := t[name]; ok {
		return fmt.Sprintf("(%d)", id)
	}
	t[name] = len(t) + 1
	return fmt.Sprintf("(%d) %s", t[name], oneLine(name))
}

// spaced formats the columns of a cost, each after a space and none below zero.
func spaced(cost callgrind.Cost) []byte {
	var text []byte
	for _, count := range cost {
		text = strconv.AppendInt(append(text, ' '), max(count, 0), 10)
	}
	return text
}
