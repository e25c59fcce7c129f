package monitor

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// cellWidth holds the widest value that unit.short writes, such as "1023MiB".
const cellWidth = 7

// startTable prints the header of a table for a person, without the columns that can have no values.
func startTable(w io.Writer, columns []column) (sink, error) {
	printLine := func(first string, text func(i int) string) error {
		line := fmt.Sprintf("%*s", cellWidth+1, first)
		for i, column := range columns {
			if !column.unavailable {
				line += fmt.Sprintf("  %*s", max(cellWidth, len(column.name)), text(i))
			}
		}
		_, err := fmt.Fprintln(w, strings.TrimRight(line, " "))
		return err
	}
	return func(r row) error {
		return printLine(fmt.Sprintf("%.3f", r.elapsed.Seconds()), func(i int) string {
			if !r.cells[i].known {
				return ""
			}
			return columns[i].unit.short(r.cells[i].value)
		})
	}, printLine("time", func(i int) string { return columns[i].name })
}

// short writes a value to three or four digits, with its unit.
func (u unit) short(value float64) string {
	step, suffixes := 1000.0, []string{"", "k", "M", "G", "T", "P"}
	switch u {
	case percentUnit:
		return strconv.FormatFloat(value, 'f', 1, 64)
	case timeUnit:
		suffixes = []string{"ns", "µs", "ms", "s"}
	case byteUnit:
		step, suffixes = 1024, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	case countUnit:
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
