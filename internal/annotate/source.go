package annotate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/report"
)

// A Source is the annotated part of a source file.
type Source struct {
	// File is the name in the profile, and Path where the text was read.
	File string `json:"file"`
	Path string `json:"path"`
	// Measured says that the text comes from the run's commit and changes. Path is then within the project.
	Measured bool   `json:"as_measured,omitempty"`
	Total    Counts `json:"total"`
	Lines    []Line `json:"lines"`
}

// A Line is a source line with counts or calls, or one near it. Line 0 holds what has no line.
type Line struct {
	Number int `json:"line"`
	// Text is nil if the file has no such line.
	Text      *string    `json:"text,omitempty"`
	Exclusive Counts     `json:"exclusive,omitempty"`
	Callees   []Function `json:"callees,omitempty"`
}

// A recordedFile is what the profile says of one file.
type recordedFile struct {
	name  string
	total callgrind.Cost
	costs map[int]callgrind.Cost
	calls map[int][]report.Link
	// listed is set if a listed function has code in it.
	listed bool
}

func (a *annotator) recordedFiles(listed []callgrind.Row) []*recordedFile {
	files, isListed := map[string]*recordedFile{}, map[callgrind.Function]bool{}
	file := func(name string) *recordedFile {
		if files[name] == nil {
			files[name] = &recordedFile{name: name, total: a.zero(), costs: map[int]callgrind.Cost{}, calls: map[int][]report.Link{}}
		}
		return files[name]
	}
	for _, row := range listed {
		isListed[row.Function] = true
	}
	for _, node := range a.profile.Nodes {
		for _, line := range node.Lines {
			f := file(line.File)
			f.listed = f.listed || isListed[a.profile.Rows[node.Row].Function]
			if f.costs[line.Line] == nil {
				f.costs[line.Line] = a.zero()
			}
			for event, n := range line.Cost {
				f.costs[line.Line][event] += n
				f.total[event] += n
			}
		}
	}
	for site, links := range report.LinksBySite(a.profile, a.sortedBy[0]) {
		file(site.File).calls[site.Line] = links
	}
	delete(files, "")
	return slices.SortedFunc(maps.Values(files), func(x, y *recordedFile) int {
		return cmp.Or(cmp.Compare(abs(y.total[a.sortedBy[0]]), abs(x.total[a.sortedBy[0]])), cmp.Compare(x.name, y.name))
	})
}

func (a *annotator) zero() callgrind.Cost { return make(callgrind.Cost, len(a.profile.Events)) }

// addSources annotates the files that the user named, then those of the listed functions.
func (a *annotator) addSources(listed []callgrind.Row) error {
	a.Sources = []Source{}
	files := a.recordedFiles(listed)
	if len(files) == 0 && (a.Auto && len(listed) > 0 || len(a.Files) > 0) {
		a.warnf("the profile holds no source lines: they need a callgrind file, not a listing, of code built with -g")
	}
	done := map[*recordedFile]bool{}
	for _, name := range a.Files {
		if isPython(name) && !slices.ContainsFunc(files, func(f *recordedFile) bool { return isPython(f.name) }) {
			a.warnf("%s cannot be annotated: Python frames have no line counts. "+
				"`count --python-frames` counts each function, as a row called py::NAME:FILE", name)
			continue
		}
		text, matched, err := a.findNamed(name, files)
		if err != nil {
			return err
		} else if len(matched) == 0 && len(files) > 0 {
			a.warnf("the profile has no counts for %s", name)
		}
		for _, f := range matched {
			if !done[f] {
				done[f], a.Sources = true, append(a.Sources, a.source(f, text))
			}
		}
	}
	var tally report.MissingSource
	for _, f := range files {
		missing := false
		if a.Auto && f.listed && !done[f] {
			if text, err := a.find(f.name); err == nil {
				a.Sources = append(a.Sources, a.source(f, text))
			} else {
				a.Missing, missing = append(a.Missing, f.name), true
			}
		}
		tally.Add(f.name, abs(f.total[a.sortedBy[0]]), missing)
	}
	a.Warnings = append(a.Warnings, tally.Warnings(a.profile.Total[a.sortedBy[0]])...)
	return nil
}

func isPython(name string) bool { return path.Ext(name) == ".py" }

func (a *annotator) source(f *recordedFile, text *sourceText) Source {
	s := Source{File: f.name, Path: text.path, Measured: text.info == nil, Total: a.counts(f.total)}
	add := func(number int) {
		line := Line{Number: number, Exclusive: a.counts(f.costs[number]), Callees: a.linked(f.calls[number])}
		if number >= 1 && number <= len(text.lines) {
			line.Text = &text.lines[number-1]
		}
		s.Lines = append(s.Lines, line)
	}
	marked := slices.AppendSeq(slices.Collect(maps.Keys(f.costs)), maps.Keys(f.calls))
	slices.Sort(marked)
	marked = slices.Compact(marked)
	next, context := 1, min(a.Context, len(text.lines))
	for _, number := range marked {
		if number == 0 || number > len(text.lines) {
			add(number)
			continue
		}
		for next = max(next, number-context); next <= min(number+context, len(text.lines)); next++ {
			add(next)
		}
	}
	if last := marked[len(marked)-1]; last > len(text.lines) {
		a.warnf("%s is not the file that was measured: it has %d lines, but line %d has counts", text.path, len(text.lines), last)
	} else if text.moved {
		a.warnf("%s is shown as it is today, and may differ from the copy that was measured", text.path)
	} else if !s.Measured && !a.Recorded.IsZero() && text.info.ModTime().After(a.Recorded) {
		a.warnf("%s is newer than the profile, so its lines may have moved", text.path)
	}
	return s
}

func (a *annotator) warnf(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}
