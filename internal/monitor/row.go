package monitor

import (
	"strconv"
	"time"
)

// A Unit says what a column holds.
type Unit string

// The units.
const (
	Count       Unit = "count"
	Nanoseconds Unit = "ns"
	Bytes       Unit = "bytes"
	Percent     Unit = "%"
)

// A Column describes one cell of each row.
type Column struct {
	Name string
	Unit Unit
	// Unavailable says that every cell will be empty. A warning has said why.
	Unavailable bool
}

// A Cell is one value. The zero Cell is empty: nothing was measured.
type Cell struct {
	Value float64
	Known bool
}

func known[N int64 | uint64 | float64](value N) Cell { return Cell{float64(value), true} }

// text writes the cell for a program to read.
func (c Cell) text(unit Unit) string {
	switch {
	case !c.Known:
		return ""
	case unit == Percent:
		return strconv.FormatFloat(c.Value, 'f', 2, 64)
	}
	return strconv.FormatFloat(c.Value, 'f', 0, 64)
}

// A Row is what one interval measured.
type Row struct {
	// Sequence numbers the rows from 1.
	Sequence int64
	// At is when the interval ended, and Time how long after the start that was.
	At    time.Time
	Time  time.Duration
	Cells []Cell
}

func (r Row) seconds() string { return strconv.FormatFloat(r.Time.Seconds(), 'f', 6, 64) }

// A Sink receives rows. A sink may keep a row, but must not change it.
type Sink interface {
	Write(Row) error
}

// A Workload says whose rows these are.
type Workload struct {
	Name     string
	Label    string
	PID      int
	Interval time.Duration
}
