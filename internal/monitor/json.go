package monitor

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// A message is a row that stands on its own.
type message struct {
	Name      string      `json:"name"`
	Label     string      `json:"label"`
	PID       int         `json:"pid"`
	Interval  float64     `json:"interval"`
	Sequence  int64       `json:"sequence"`
	Timestamp time.Time   `json:"timestamp"`
	Time      json.Number `json:"time"`
}

// encode returns a row as one JSON object, with a key for each cell that is not empty.
func encode(w Workload, columns []Column, row Row) ([]byte, error) {
	data, err := json.Marshal(message{
		w.Name, w.Label, w.PID, w.Interval.Seconds(), row.Sequence, row.At.UTC(), json.Number(row.seconds()),
	})
	if err != nil {
		return nil, err
	}
	data = data[:len(data)-1]
	for i, cell := range row.Cells {
		if cell.Known { // a column's name is plain ASCII, which Go and JSON quote alike
			data = fmt.Appendf(data, ",%q:%s", columns[i].Name, cell.text(columns[i].Unit))
		}
	}
	return append(data, '}'), nil
}

// JSON writes one document, {"version": 1, "rows": […]}, with a line for each row as it comes.
type JSON struct {
	w         io.Writer
	workload  Workload
	columns   []Column
	separator string
}

// NewJSON starts the document.
func NewJSON(w io.Writer, workload Workload, columns []Column) (*JSON, error) {
	_, err := fmt.Fprintln(w, `{"version": 1, "rows": [`)
	return &JSON{w, workload, columns, " "}, err
}

// Write implements Sink.
func (j *JSON) Write(row Row) error {
	data, err := encode(j.workload, j.columns, row)
	if err == nil {
		_, err = fmt.Fprintf(j.w, "%s%s\n", j.separator, data)
	}
	j.separator = ","
	return err
}

// Close ends the document.
func (j *JSON) Close() error {
	_, err := fmt.Fprintln(j.w, "]}")
	return err
}
