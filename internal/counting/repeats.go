package counting

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// repeat counts a case again as often as was asked, and records how the runs differ from r.
func (c *Counter) repeat(ctx context.Context, measured target.Case, r *result.Result) error {
	if c.opts.Repeats < 2 {
		return nil
	}
	var seen spread
	if err := seen.add(r); err != nil {
		return err
	}
	for i := 1; i < c.opts.Repeats; i++ {
		c.ws.Progress(fmt.Sprintf("repeating %d/%d: %s", i+1, c.opts.Repeats, r.Name))
		recording, err := c.record(ctx, measured, target.Job{Number: r.Number})
		if err != nil {
			return err
		}
		var again result.Result
		if err := again.SetCounts(recording.Files, r.BaselineFiles()); err != nil {
			return err
		}
		if err := seen.add(&again); err != nil {
			return err
		}
	}
	r.Repeats = &result.Repeats{Totals: seen.totals, Varying: seen.varying()}
	if len(r.Repeats.Varying) > 0 {
		r.Inexact = true
		r.AddWarnings(result.Warningf("inexact", "the repeats differ, by up to %d instructions; the first is reported. "+
			"Look for clocks, random numbers, threads or files that change",
			slices.Max(seen.totals)-slices.Min(seen.totals)))
	}
	return nil
}

// A spread collects the exclusive counts of several runs.
type spread struct {
	totals []int64
	counts map[callgrind.Function][]int64
}

func (s *spread) add(r *result.Result) error {
	profile, err := r.Profile(callgrind.Options{})
	if err != nil {
		return err
	}
	if s.counts == nil {
		s.counts = make(map[callgrind.Function][]int64)
	}
	s.totals = append(s.totals, profile.Total[0])
	for _, row := range profile.Rows {
		s.counts[row.Function] = append(s.counts[row.Function], row.Exclusive[0])
	}
	return nil
}

func (s *spread) varying() []result.Range {
	var ranges []result.Range
	for function, counts := range s.counts {
		if len(counts) < len(s.totals) {
			counts = append(counts, 0) // some run did not call it
		}
		if low, high := slices.Min(counts), slices.Max(counts); low != high {
			ranges = append(ranges, result.Range{Function: function, Min: low, Max: high})
		}
	}
	slices.SortFunc(ranges, func(a, b result.Range) int {
		return cmp.Or(cmp.Compare(b.Max-b.Min, a.Max-a.Min), a.Compare(b.Function))
	})
	return ranges
}
