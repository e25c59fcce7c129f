package result

import (
	"slices"

	"github.com/govgrind/govgrind/callgrind"
)

// Layouts is what counting a case in several layouts of its heap and stack showed about the event
// Work. The result's own counts are those of the first layout, which is the usual one.
type Layouts struct {
	// Totals holds each layout's total.
	Totals []int64 `json:"totals"`
	// Overhead says that making the other layouts was counted too, as it is for a whole process.
	Overhead bool `json:"overhead,omitempty"`
	// Varying lists the functions whose count differed, the widest range first.
	Varying []Spread `json:"varying,omitempty"`
}

// A Spread is a function's exclusive count in each layout.
type Spread struct {
	callgrind.Function
	Counts []int64 `json:"counts"`
}

// Range returns the least and the most of some counts, one for each layout. Where the other layouts
// have an overhead, the first is left out, or the overhead would widen the range.
func (l *Layouts) Range(counts []int64) (least, most int64) {
	if l.Overhead && len(counts) > 2 {
		counts = counts[1:]
	}
	return slices.Min(counts), slices.Max(counts)
}
