package monitor

import (
	"encoding/csv"
	"fmt"
	"io"
)

// CSV writes each row out as it comes, so that the file is whole however the monitor ends.
type CSV struct {
	w       *csv.Writer
	columns []Column
}

// NewCSV writes the header.
func NewCSV(w io.Writer, columns []Column) (*CSV, error) {
	c := &CSV{csv.NewWriter(w), columns}
	header := []string{"time"}
	for _, column := range columns {
		header = append(header, column.Name)
	}
	return c, c.flush(header)
}

// Write implements Sink.
func (c *CSV) Write(row Row) error {
	record := []string{row.seconds()}
	for i, cell := range row.Cells {
		record = append(record, cell.text(c.columns[i].Unit))
	}
	return c.flush(record)
}

func (c *CSV) flush(record []string) error {
	if err := c.w.WriteAll([][]string{record}); err != nil {
		return fmt.Errorf("cannot write the CSV: %w", err)
	}
	return nil
}
