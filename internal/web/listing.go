package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/cases"
	"github.com/govgrind/govgrind/internal/report"
)

// contextLines is how many lines surround those with counts. The rest of a file is not embedded.
const contextLines = 5

const mayDiffer = "is shown as it is today, and may differ from the copy that was measured"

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

// A recordedFile is what a profile says of one file.
type recordedFile struct {
	name  string
	self  map[int]callgrind.Cost
	calls map[int][]report.Link
	// size is the sum of the magnitudes of the lines' counts, or of their changes.
	size int64
}

func newSourceData(p *cases.Profile, event int, recorded time.Time, sources *Sources) (data sourceData, warnings []string) {
	size := func(cost callgrind.Cost) int64 { return abs(cost[event]) }
	if p.Compared {
		size = func(cost callgrind.Cost) int64 { return abs(cost[event] - cost[p.Base(event)]) }
	}
	var tally report.MissingSource
	listed := map[string]int{}
	files := recordedFiles(p.Profile, size)
	for _, f := range largestFirst(files) {
		text := sources.find(f.name)
		if tally.Add(f.name, f.size, text == nil); text != nil {
			listed[f.name], data.Files = len(data.Files), append(data.Files, f.list(text, recorded, len(p.Events)))
		}
	}
	data.Missing = len(files) - len(data.Files)

	// A function is shown at the line that counts most, or that changed most.
	data.Places = map[int][2]int{}
	best := make([]int64, len(p.Rows))
	for _, node := range p.Nodes {
		for _, line := range node.Lines {
			if i, ok := listed[line.File]; ok && line.Line > 0 {
				f := files[line.File]
				if score := size(f.self[line.Line]) + 1; score > best[node.Row] {
					best[node.Row], data.Places[node.Row] = score, [2]int{i, line.Line}
				}
			}
		}
	}
	return data, tally.Warnings(size(p.Total))
}

func recordedFiles(p *callgrind.Profile, size func(callgrind.Cost) int64) map[string]*recordedFile {
	files := map[string]*recordedFile{}
	file := func(name string) *recordedFile {
		if files[name] == nil {
			files[name] = &recordedFile{name: name, self: map[int]callgrind.Cost{}, calls: map[int][]report.Link{}}
		}
		return files[name]
	}
	for _, node := range p.Nodes {
		for _, line := range node.Lines {
			if line.Line <= 0 || line.File == "" {
				continue
			}
			f := file(line.File)
			if f.self[line.Line] == nil {
				f.self[line.Line] = make(callgrind.Cost, len(p.Events))
			}
			addCost(f.self[line.Line], line.Cost, 1)
		}
	}
	for site, links := range report.LinksBySite(p, 0) {
		if site.Line > 0 && site.File != "" {
			file(site.File).calls[site.Line] = links
		}
	}
	for _, f := range files {
		for _, cost := range f.self {
			f.size += size(cost)
		}
	}
	return files
}

func largestFirst(files map[string]*recordedFile) []*recordedFile {
	return slices.SortedFunc(maps.Values(files), func(a, b *recordedFile) int {
		return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.name, b.name))
	})
}

func (f *recordedFile) list(text *sourceFile, recorded time.Time, columns int) *listing {
	l, lines := &listing{Name: f.name}, text.lines()
	marked := slices.AppendSeq(slices.Collect(maps.Keys(f.self)), maps.Keys(f.calls))
	slices.Sort(marked)
	next := 1
	for _, number := range slices.Compact(marked) {
		if number > len(lines) {
			l.add(f, number, "", columns)
			continue
		}
		for next = max(next, number-contextLines); next <= min(number+contextLines, len(lines)); next++ {
			l.add(f, next, lines[next-1], columns)
		}
	}
	switch {
	case l.Numbers[len(l.Numbers)-1] > len(lines):
		l.Warning = "lines past the end of this file have counts, so it is not the file that was measured"
	case text.moved:
		l.Warning = "this file " + mayDiffer
	case !recorded.IsZero() && text.modified.After(recorded):
		l.Warning = "this file is newer than the run, so its lines may have moved"
	}
	return l
}

func (l *listing) add(f *recordedFile, number int, text string, columns int) {
	self, calls := make(callgrind.Cost, columns), make(callgrind.Cost, columns)
	copy(self, f.self[number])
	for _, link := range f.calls[number] {
		addCost(calls, link.Cost, 1)
	}
	if slices.ContainsFunc(f.calls[number], func(link report.Link) bool { return link.Bounded }) {
		l.Bounded = append(l.Bounded, len(l.Numbers))
	}
	l.Numbers, l.Texts = append(l.Numbers, number), append(l.Texts, text)
	l.Self.add(self)
	l.Calls.add(calls)
}
