package annotate

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/internal/report"
	"github.com/govgrind/govgrind/internal/textfmt"
)

const (
	// leastLabel is the room that a name keeps however many events are shown.
	leastLabel = 60
	// mostMissing is how many files that were not found are named.
	mostMissing = 10
)

// A row is a line of output: counts, then a label.
type row struct {
	counts  Counts
	bounded bool
	label   string
	// verbatim is set for source text, which is never shortened.
	verbatim bool
}

type printer struct {
	*Annotation
	*bufio.Writer
	shares, bounded bool
}

// WriteText prints the annotation, with each count's share of the total if shares is set.
func (a *Annotation) WriteText(w io.Writer, shares bool) error {
	p := &printer{Annotation: a, Writer: bufio.NewWriter(w), shares: shares}
	p.table(p.functionRows())
	for _, source := range a.Sources {
		title := source.Path
		if source.Measured {
			title += " (as it was measured)"
		} else if source.Path != source.File {
			title += " (recorded as " + source.File + ")"
		}
		fmt.Fprintf(p, "\n-- %s\n", textfmt.Clean(title))
		p.table(sourceRows(source))
	}
	if len(a.Missing) > 0 {
		fmt.Fprintf(p, "\n-- %s not found; -I DIR adds a folder to search\n", textfmt.Plural(int64(len(a.Missing)), "source file"))
		for _, name := range a.Missing[:min(len(a.Missing), mostMissing)] {
			fmt.Fprintf(p, "   %s\n", textfmt.Shorten(name, textfmt.Width-3))
		}
		if len(a.Missing) > mostMissing {
			fmt.Fprintf(p, "   … %d more\n", len(a.Missing)-mostMissing)
		}
	}
	if p.bounded {
		fmt.Fprint(p, "\n", report.BoundNote)
	}
	return p.Flush()
}

func (p *printer) functionRows() []row {
	rows := []row{{counts: p.Total, label: "total of " + p.Name}}
	isTree := slices.ContainsFunc(p.Functions, func(f Function) bool { return len(f.Callers)+len(f.Callees) > 0 })
	for i, f := range p.Functions {
		own := row{counts: f.Exclusive, label: describe(f)}
		if p.inclusive {
			own.counts, own.bounded = f.Inclusive, f.Bounded
		}
		if isTree {
			own.label = "* " + own.label
		}
		if isTree || i == 0 {
			rows = append(rows, row{})
		}
		rows = append(rows, slices.Concat(callRows("  < ", f.Callers), []row{own}, callRows("  > ", f.Callees))...)
	}
	if p.Unlisted > 0 {
		rows = append(rows, row{label: "… " + textfmt.Commas(int64(p.Unlisted)) + " more (--threshold=100)"})
	}
	return rows
}

func describe(f Function) string {
	return strings.TrimRight(f.Name+"  "+report.Where(f.Function), " ")
}

func callRows(mark string, functions []Function) (rows []row) {
	for _, f := range functions {
		label := mark + describe(f)
		if f.Calls != 0 {
			label += " (" + textfmt.Commas(f.Calls) + "×)"
		}
		rows = append(rows, row{counts: f.Inclusive, bounded: f.Bounded, label: label})
	}
	return rows
}

func sourceRows(source Source) []row {
	digits := len(strconv.Itoa(source.Lines[len(source.Lines)-1].Number))
	rows, previous := []row{{counts: source.Total, label: "total of this file"}, {}}, 0
	for _, line := range source.Lines {
		text := "(past the end of the file)"
		if line.Text != nil {
			text = expandTabs(*line.Text)
		} else if line.Number == 0 {
			text = "(no line is recorded)"
		}
		if line.Number > previous+1 && len(rows) > 2 {
			rows = append(rows, row{label: fmt.Sprintf("%*s", digits, "⋮")})
		}
		rows = append(rows, row{counts: line.Exclusive, label: fmt.Sprintf("%*d  %s", digits, line.Number, text), verbatim: true})
		rows, previous = append(rows, callRows(strings.Repeat(" ", digits)+"  => ", line.Callees)...), line.Number
	}
	return rows
}

// expandTabs keeps the source's own alignment, which the counts before it would upset.
func expandTabs(line string) string {
	const tabStop = 8
	var expanded strings.Builder
	for more := true; more; {
		var piece string
		piece, line, more = strings.Cut(line, "\t")
		piece = textfmt.Clean(piece)
		if expanded.WriteString(piece); more {
			expanded.WriteString(strings.Repeat(" ", tabStop-textfmt.Columns(piece)%tabStop))
		}
	}
	return expanded.String()
}

// table prints rows under the events' names, with each column as wide as it needs.
func (p *printer) table(rows []row) {
	var titles []string
	for _, event := range p.Events {
		if titles = append(titles, textfmt.Shorten(event, 30)); p.shares {
			titles = append(titles, "")
		}
	}
	cells, widths := [][]string{titles}, make([]int, len(titles))
	for _, r := range rows {
		cells, p.bounded = append(cells, p.cells(r)), p.bounded || r.bounded
	}
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], textfmt.Columns(cell))
		}
	}
	for i, r := range slices.Insert(rows, 0, row{}) {
		var line string
		for column, cell := range cells[i] {
			line += strings.Repeat(" ", widths[column]-textfmt.Columns(cell)) + cell + "  "
		}
		if !r.verbatim {
			r.label = textfmt.Shorten(r.label, max(textfmt.Width-textfmt.Columns(line), leastLabel))
		}
		fmt.Fprintln(p, strings.TrimRight(line+r.label, " "))
	}
}

func (p *printer) cells(r row) (cells []string) {
	for _, event := range p.Events {
		var count, share string
		n, ok := r.counts[event]
		if ok && r.bounded {
			count = "≤" + textfmt.Commas(n)
		} else if ok {
			count = textfmt.Commas(n)
		}
		if n != 0 {
			share = textfmt.Percent(n, p.Total[event])
		}
		if cells = append(cells, count); p.shares {
			cells = append(cells, share)
		}
	}
	return cells
}
