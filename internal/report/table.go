package report

import (
	"io"
	"path"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/textfmt"
)

const (
	gap = "  "
	// narrowest is the least width to which a column of text is shortened.
	narrowest = 16
)

// A Table is rows of cells without borders, which fits Width.
type Table struct {
	titles []string
	rows   [][]string
}

// NewTable returns a table with the given column titles. A title that starts with ">" makes a
// column of numbers, aligned right and never shortened. Empty titles print no header.
func NewTable(titles ...string) *Table { return &Table{titles: titles} }

// Add appends a row. Its cells need not be clean.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// Write prints the table, shortening the widest columns of text as needed.
// A column that is empty in every row is left out.
func (t *Table) Write(w io.Writer) error {
	widths := t.widths()
	header := make([]string, len(t.titles))
	for i, title := range t.titles {
		header[i] = strings.TrimPrefix(title, ">")
	}
	var text strings.Builder
	if strings.Join(header, "") != "" && len(t.rows) > 0 {
		text.WriteString(t.line(header, widths))
	}
	for _, row := range t.rows {
		text.WriteString(t.line(row, widths))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (t *Table) numeric(column int) bool { return strings.HasPrefix(t.titles[column], ">") }

func (t *Table) widths() []int {
	widths, total := make([]int, len(t.titles)), -len(gap)
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], textfmt.Columns(textfmt.Shorten(cell, textfmt.Width)))
		}
	}
	for i, title := range t.titles {
		if widths[i] > 0 {
			widths[i] = max(widths[i], textfmt.Columns(textfmt.Shorten(strings.TrimPrefix(title, ">"), textfmt.Width)))
			total += widths[i] + len(gap)
		}
	}
	for ; total > textfmt.Width; total-- {
		widest := -1
		for i, width := range widths {
			if !t.numeric(i) && width > narrowest && (widest < 0 || width >= widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func (t *Table) line(cells []string, widths []int) string {
	var padded []string
	for i, cell := range cells {
		if widths[i] == 0 {
			continue
		}
		cell = textfmt.Shorten(cell, widths[i])
		if pad := strings.Repeat(" ", max(0, widths[i]-textfmt.Columns(cell))); t.numeric(i) {
			padded = append(padded, pad+cell)
		} else {
			padded = append(padded, cell+pad)
		}
	}
	return strings.TrimRight(strings.Join(padded, gap), " ") + "\n"
}

// Where names a function's place briefly: its source file, or else its object.
func Where(f callgrind.Function) string {
	for _, place := range []string{f.File, f.Object} {
		if place != "" {
			return textfmt.Shorten(path.Base(strings.ReplaceAll(place, `\`, "/")), 24)
		}
	}
	return ""
}
