package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/callgraph"
	"github.com/govgrind/govgrind/internal/cases"
	"github.com/govgrind/govgrind/internal/source"
)

// contextLines is how many lines surround those with counts. The rest of a file is not embedded.
const contextLines = 5

// sourceData holds the annotated source of a profile.
type sourceData struct {
	// Files has the costliest first.
	Files []*listing `json:"files,omitempty"`
	// Places gives, by function, the index of a file and the number of the line to show.
	Places map[int][2]int `json:"places,omitempty"`
	// Missing counts the files that were not found.
	Missing int `json:"missing"`
}

// A listing is the lines of one file that have counts, and those near them.
type listing struct {
	Name    string   `json:"name"`
	Warning string   `json:"warning,omitempty"`
	Numbers []int    `json:"numbers"`
	Texts   []string `json:"texts"`
	// Self is what each line executed itself, and Calls what executed during its calls.
	Self  table `json:"self"`
	Calls table `json:"calls"`
	// Bounded lists the indexes of the lines whose Calls is an upper bound.
	Bounded []int `json:"bounded,omitempty"`
}

func newSourceData(p *cases.Profile, event int, recorded time.Time, sources *source.Finder) (data sourceData, warnings []string) {
	size := func(cost callgrind.Cost) int64 { return abs(cost[event]) }
	if p.Compared {
		size = func(cost callgrind.Cost) int64 { return abs(cost[event] - cost[p.Base(event)]) }
	}
	files, sizes := source.Files(p.Profile, 0), map[*source.File]int64{}
	for name, f := range files {
		delete(f.Costs, 0) // the page shows only real lines
		delete(f.Calls, 0)
		if len(f.Costs)+len(f.Calls) == 0 {
			delete(files, name)
		}
		for _, cost := range f.Costs {
			sizes[f] += size(cost)
		}
	}
	var tally source.Missing
	listed := map[string]int{}
	for _, f := range source.LargestFirst(files, func(f *source.File) int64 { return sizes[f] }) {
		text, err := sources.Find(f.Name)
		if tally.Add(f.Name, sizes[f], err != nil); err == nil {
			listed[f.Name], data.Files = len(data.Files), append(data.Files, newListing(f, text, recorded))
		}
	}
	for _, warning := range tally.Warnings(size(p.Total)) {
		warnings = append(warnings, warning.Text)
	}
	data.Missing = len(files) - len(data.Files)

	// A function is shown at the line that counts most, or that changed most.
	data.Places = map[int][2]int{}
	best := make([]int64, len(p.Rows))
	for _, node := range p.Nodes {
		for _, line := range node.Lines {
			if i, ok := listed[line.File]; ok && line.Line > 0 {
				f := files[line.File]
				if score := size(f.Costs[line.Line]) + 1; score > best[node.Row] {
					best[node.Row], data.Places[node.Row] = score, [2]int{i, line.Line}
				}
			}
		}
	}
	return data, warnings
}

func newListing(f *source.File, text *source.Text, recorded time.Time) *listing {
	lines, doubt := f.List(text, contextLines, "this file", recorded)
	l := &listing{Name: f.Name, Warning: doubt.Text}
	for i, line := range lines {
		self, calls := make(callgrind.Cost, len(f.Total)), make(callgrind.Cost, len(f.Total))
		copy(self, f.Costs[line.Number])
		for _, link := range f.Calls[line.Number] {
			addCost(calls, link.Cost, 1)
		}
		if slices.ContainsFunc(f.Calls[line.Number], func(link callgraph.Link) bool { return link.Bounded }) {
			l.Bounded = append(l.Bounded, i)
		}
		l.Numbers, l.Texts = append(l.Numbers, line.Number), append(l.Texts, *cmp.Or(line.Text, new("")))
		l.Self.add(self)
		l.Calls.add(calls)
	}
	return l
}
