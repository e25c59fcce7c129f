package cases

import (
	"fmt"
	"slices"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

// RecordJudging notes in each result how it is compared. Renames are the texts of those in opts.
func RecordJudging(results []*result.Result, opts diff.Options, renames []string) {
	for _, r := range results {
		r.Judging = &result.Judging{
			Event: opts.Event, Renames: renames, Gross: opts.Gross, Denoise: opts.Denoise, AllowRemoved: opts.AllowRemoved,
		}
		for _, limit := range opts.Limits(r) {
			r.Judging.Limits = append(r.Judging.Limits, limit.String())
		}
	}
}

// RecordedJudging returns the options with which some results were compared when they were measured.
// The base gives the limits of the cases that they lack. Results that were not compared have no limits.
func RecordedJudging(results, base []*result.Result) (opts diff.Options, err error) {
	first := slices.IndexFunc(results, func(r *result.Result) bool { return r.Judging != nil })
	if first < 0 {
		return opts, nil
	}
	shared, limits := results[first].Judging, make(map[*result.Result][]diff.Limit)
	opts = diff.Options{
		Event: shared.Event, Gross: shared.Gross, Denoise: shared.Denoise, AllowRemoved: shared.AllowRemoved,
		Limits: func(r *result.Result) []diff.Limit { return limits[r] },
	}
	opts.Renames, err = parseEach(shared.Renames, diff.ParseRename)
	for _, r := range slices.Concat(results, base) {
		if r.Judging != nil && err == nil {
			limits[r], err = parseEach(r.Judging.Limits, diff.ParseLimit)
		}
	}
	return opts, err
}

func parseEach[T any](texts []string, parse func(string) (T, error)) (items []T, err error) {
	for _, text := range texts {
		item, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("the run is damaged where it says how it was judged: %w", err)
		}
		items = append(items, item)
	}
	return items, nil
}
