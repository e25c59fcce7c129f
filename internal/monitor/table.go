package monitor

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// cellWidth holds the widest value that Unit.short writes, such as "1023MiB".
const cellWidth = 7

// A Table prints rows for a person, as they come. A cell without a value is blank.
type Table struct {
	w       io.Writer
	columns []Column
	// shown are the indexes of the columns that are printed.
	shown []int
}

// NewTable prints the header. It leaves out the columns that can have no values.
func NewTable(w io.Writer, columns []Column) (*Table, error) {
	t := &Table{w: w, columns: columns}
	header := []string{"time"}
	for i, column := range columns {
		if !column.Unavailable {
			t.shown, header = append(t.shown, i), append(header, column.Name)
		}
	}
	return t, t.print(header)
}

// Write implements Sink.
func (t *Table) Write(row Row) error {
	texts := []string{fmt.Sprintf("%.3f", row.Time.Seconds())}
	for _, i := range t.shown {
		var text string
		if cell := row.Cells[i]; cell.Known {
			text = t.columns[i].Unit.short(cell.Value)
		}
		texts = append(texts, text)
	}
	return t.print(texts)
}

func (t *Table) print(texts []string) error {
	line := fmt.Sprintf("%*s", cellWidth+1, texts[0])
	for i, text := range texts[1:] {
		line += fmt.Sprintf("  %*s", max(cellWidth, len(t.columns[t.shown[i]].Name)), text)
	}
	_, err := fmt.Fprintln(t.w, strings.TrimRight(line, " "))
	return err
}

// short writes a value to three or four digits, with its unit.
func (u Unit) short(value float64) string {
	step, suffixes := 1000.0, []string{"", "k", "M", "G", "T", "P"}
	switch u {
	case Percent:
		return strconv.FormatFloat(value, 'f', 1, 64)
	case Nanoseconds:
		suffixes = []string{"ns", "µs", "ms", "s"}
	case Bytes:
		step, suffixes = 1024, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	case Count:
	}
	scale, decimals := 0, 0
	for ; math.Abs(value) >= step-0.5 && scale < len(suffixes)-1; scale++ {
		value /= step
	}
	switch size := math.Abs(value); {
	case scale > 0 && size < 9.995:
		decimals = 2
	case scale > 0 && size < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + suffixes[scale]
}
