package callgrind

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A FunctionCount is the count of one event in one function.
type FunctionCount struct {
	Function
	Count int64 `json:"count"`
}

// FunctionCounts lists functions by one count, largest first and ties by name. Each function
// appears once, and none with a count of zero. No method changes its receiver.
type FunctionCounts []FunctionCount

// Event returns the index of an event in Events and in every Cost. An empty name means Ir, or the
// first event of a profile that has no Ir.
func (p *Profile) Event(name string) (column int, err error) {
	if column = slices.Index(p.Events, cmp.Or(name, "Ir")); column >= 0 {
		return column, nil
	} else if name == "" && len(p.Events) > 0 {
		return 0, nil
	}
	return 0, fmt.Errorf("there is no event %q: the profile has %q", name, strings.Join(p.Events, " "))
}

// Exclusive returns what each function executed itself. For the event, see Event.
func (p *Profile) Exclusive(event string) (FunctionCounts, error) {
	if !p.has(exclusiveOf) {
		return nil, errors.New("the profile has inclusive counts only: run callgrind_annotate without --inclusive=yes")
	}
	return p.counts(event, exclusiveOf)
}

// Inclusive returns what executed while each function was on the stack. For the event, see Event.
// Rows says which of the counts are only upper bounds.
func (p *Profile) Inclusive(event string) (FunctionCounts, error) {
	if !p.has(inclusiveOf) {
		return nil, errors.New("the profile has no inclusive counts: it holds no call records, or inconsistent ones")
	}
	return p.counts(event, inclusiveOf)
}

func exclusiveOf(row Row) Cost { return row.Exclusive }
func inclusiveOf(row Row) Cost { return row.Inclusive }

func (p *Profile) has(cost func(Row) Cost) bool {
	return !slices.ContainsFunc(p.Rows, func(row Row) bool { return cost(row) == nil })
}

func (p *Profile) counts(event string, cost func(Row) Cost) (FunctionCounts, error) {
	column, err := p.Event(event)
	if err != nil {
		return nil, err
	}
	counts := make(FunctionCounts, len(p.Rows))
	for i, row := range p.Rows {
		counts[i] = FunctionCount{row.Function, cost(row)[column]}
	}
	return counts.tidy(), nil
}

// tidy folds, drops zeros and sorts, in place.
func (c FunctionCounts) tidy() FunctionCounts {
	index, folded := make(map[Function]int, len(c)), c[:0]
	for _, count := range c {
		i := slot(index, count.Function, (*[]FunctionCount)(&folded), FunctionCount{Function: count.Function})
		folded[i].Count = saturatedAdd(folded[i].Count, count.Count)
	}
	folded = slices.DeleteFunc(folded, func(count FunctionCount) bool { return count.Count == 0 })
	slices.SortFunc(folded, func(a, b FunctionCount) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return a.Compare(b.Function)
	})
	return folded
}

// checked tidies counts that can be added up in any grouping without overflow.
func (c FunctionCounts) checked() (FunctionCounts, error) {
	var size int64
	for _, count := range c {
		var fits bool
		if size, fits = checkedAdd(size, max(count.Count, -count.Count)); !fits {
			return nil, ErrOverflow
		}
	}
	return c.tidy(), nil
}

// Add returns the sum for each function. It fails only on overflow.
func (c FunctionCounts) Add(d FunctionCounts) (FunctionCounts, error) {
	return slices.Concat(c, d).checked()
}

// Sub returns c minus d for each function; what fell comes last. It fails only on overflow.
func (c FunctionCounts) Sub(d FunctionCounts) (FunctionCounts, error) {
	both := slices.Concat(c, d)
	for i := len(c); i < len(both); i++ {
		both[i].Count = -both[i].Count
	}
	return both.checked()
}

// Scale multiplies each count by a fraction, and rounds toward zero.
func (c FunctionCounts) Scale(numerator, denominator int64) (FunctionCounts, error) {
	if denominator == 0 {
		return nil, errors.New("cannot scale counts by a fraction whose denominator is 0")
	}
	scaled, times, by := slices.Clone(c), big.NewInt(numerator), big.NewInt(denominator)
	var n big.Int
	for i := range scaled {
		if n.SetInt64(scaled[i].Count).Mul(&n, times).Quo(&n, by); !n.IsInt64() {
			return nil, ErrOverflow
		}
		scaled[i].Count = n.Int64()
	}
	return scaled.checked()
}

// Transform renames each function, and adds up those that become the same. Inclusive counts may
// overlap, so for those use Profile.Rename, which knows the calls.
func (c FunctionCounts) Transform(rename func(Function) Function) FunctionCounts {
	renamed := slices.Clone(c)
	for i := range renamed {
		renamed[i].Function = rename(renamed[i].Function)
	}
	return renamed.tidy()
}

// Filter returns the counts of the functions that keep accepts.
func (c FunctionCounts) Filter(keep func(Function) bool) FunctionCounts {
	return slices.DeleteFunc(slices.Clone(c), func(count FunctionCount) bool { return !keep(count.Function) })
}

// Sum adds up the counts. For a profile's exclusive counts, that is its total.
func (c FunctionCounts) Sum() int64 {
	var sum int64
	for _, count := range c {
		sum = saturatedAdd(sum, count.Count)
	}
	return sum
}

// Top returns the n largest counts, or all if there are fewer.
func (c FunctionCounts) Top(n int) FunctionCounts {
	return slices.Clone(c[:min(max(n, 0), len(c))])
}

// Denoise sets apart the interpreter's dictionary lookups: see Function.IsNoise.
func (c FunctionCounts) Denoise() (kept, dropped FunctionCounts) {
	return c.Filter(func(f Function) bool { return !f.IsNoise() }), c.Filter(Function.IsNoise)
}

// Standardize makes the counts of different builds comparable: see Function.Standardize.
func (c FunctionCounts) Standardize() FunctionCounts {
	return c.Transform(Function.Standardize)
}
