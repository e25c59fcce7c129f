package gobench

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
)

// isHarness reports whether a function serves to measure, and is no part of what is measured.
func isHarness(name string) bool {
	switch pkg, rest, _ := strings.Cut(name, "."); {
	case pkg != "testing" && pkg != "runtime":
		return false
	case strings.Contains(rest, "govgrind"), strings.HasPrefix(rest, "Govgrind"):
		return true
	default:
		return slices.Contains([]string{
			"(*B).StartTimer", "(*B).StopTimer", "(*B).ResetTimer", "(*B).loopSlowPath", "(*B).runN",
		}, rest)
	}
}

// A profile is one dump of callgrind, instruction by instruction.
type profile struct {
	// header holds the lines that name the creator and the events. The first event is instructions.
	header []string
	events int
	// benchmark is the start of the function that was run.
	benchmark place
	records   []record
}

// A node is a function at one recursion level and with one chain of callers.
type node struct {
	callgrind.Function
	// context is callgrind's suffix, such as "'2".
	context string
}

// A record is the cost of one instruction, or of the calls that it made.
type record struct {
	node    node
	file    string
	line    int
	atEntry bool
	cost    callgrind.Cost

	callee node
	calls  int64
}

func (r record) isCall() bool { return r.callee != node{} }

func (p *profile) root() node { return node{Function: p.benchmark.function} }

// total returns the number of instructions.
func (p *profile) total() (n int64) {
	for _, r := range p.records {
		if !r.isCall() {
			n += r.cost[0]
		}
	}
	return n
}

func (p *profile) dropCalls() {
	p.records = slices.DeleteFunc(p.records, record.isCall)
	for i := range p.records {
		p.records[i].node.context = ""
	}
}

// dropHarness removes the instructions that start and stop the count, so that they cost the same,
// nothing, wherever a benchmark uses its timer. The benchmark function becomes the root.
func (p *profile) dropHarness() {
	hidden := func(n node) bool { return n.Function != p.benchmark.function && isHarness(n.Name) }
	for _, r := range p.records {
		if !hidden(r.node) && hidden(r.callee) {
			p.discount(r.cost, []node{r.node})
		}
	}
	p.records = slices.DeleteFunc(p.records, func(r record) bool {
		// A switch of goroutines during the setup leaves false callers of the benchmark function.
		return hidden(r.node) || hidden(r.callee) || r.isCall() && r.cost[0] == 0
	})
}

// discount takes a cost off the calls that lead to the last node of a path.
// Where there are several, each bears a share by its number of calls.
func (p *profile) discount(cost callgrind.Cost, path []node) {
	var callers []record
	var calls int64
	for _, r := range p.records {
		if r.callee == path[len(path)-1] && !slices.Contains(path, r.node) && !isHarness(r.node.Name) {
			callers, calls = append(callers, r), calls+max(r.calls, 1)
		}
	}
	rest := slices.Clone(cost)
	for _, caller := range callers {
		share := make(callgrind.Cost, len(rest))
		for i := range share {
			share[i] = int64(float64(rest[i]) * (float64(max(caller.calls, 1)) / float64(calls)))
			rest[i] -= share[i]
			caller.cost[i] -= share[i]
		}
		if calls -= max(caller.calls, 1); share[0] != 0 {
			p.discount(share, append(path, caller.node))
		}
	}
}

// balanced reports whether the calls of each node cost what it and its callees executed,
// and the whole hangs from the benchmark function.
func (p *profile) balanced() bool {
	excess := map[node]int64{p.root(): -p.total()}
	for _, r := range p.records {
		excess[r.node] += r.cost[0]
		if r.isCall() {
			excess[r.callee] -= r.cost[0]
		}
	}
	for _, n := range excess {
		if n != 0 {
			return false
		}
	}
	return true
}

// write writes the profile in callgrind's format, by line. Equal counts give equal bytes.
func (p *profile) write(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "# callgrind format\nversion: 1\ncmd: %s\npositions: line\n%s\n",
		p.benchmark.function.Object, strings.Join(p.header, "\n"))
	total := make(callgrind.Cost, p.events)
	var last record
	for _, r := range p.byLine() {
		if r.node != last.node {
			fmt.Fprintf(&out, "\nob=%s\nfl=%s\nfn=%s%s\n", r.node.Object, r.node.File, r.node.Name, r.node.context)
			last.file = r.node.File
		}
		if r.file != last.file {
			fmt.Fprintf(&out, "fi=%s\n", r.file)
		}
		if r.isCall() {
			fmt.Fprintf(&out, "cob=%s\ncfi=%s\ncfn=%s%s\ncalls=%d 0\n",
				r.callee.Object, r.callee.File, r.callee.Name, r.callee.context, r.calls)
		} else {
			add(total, r.cost)
		}
		fmt.Fprintf(&out, "%d %s\n", r.line, strings.Trim(fmt.Sprint(r.cost), "[]"))
		last = r
	}
	_, err := fmt.Fprintf(w, "%s\ntotals: %s\n", out.String(), strings.Trim(fmt.Sprint(total), "[]"))
	return err
}

// byLine returns the records in order, with those of one line and callee joined.
func (p *profile) byLine() (lines []record) {
	for _, r := range slices.SortedFunc(slices.Values(p.records), compareRecords) {
		if len(lines) == 0 || compareRecords(lines[len(lines)-1], r) != 0 {
			r.cost = slices.Clone(r.cost)
			lines = append(lines, r)
			continue
		}
		last := &lines[len(lines)-1]
		last.calls += r.calls
		add(last.cost, r.cost)
	}
	return lines
}

func compareRecords(a, b record) int {
	return cmp.Or(compareNodes(a.node, b.node), cmp.Compare(a.file, b.file), a.line-b.line, compareNodes(a.callee, b.callee))
}

func compareNodes(a, b node) int {
	return cmp.Or(a.Compare(b.Function), cmp.Compare(a.context, b.context))
}

func add(sum, cost callgrind.Cost) {
	for i := range sum {
		sum[i] += cost[i]
	}
}
