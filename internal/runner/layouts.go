package runner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/govgrind/govgrind/internal/counting"
	"github.com/govgrind/govgrind/internal/plan"
	"github.com/govgrind/govgrind/result"
)

// A Recount asks for results of a task to be counted in more layouts.
type Recount struct {
	Task *plan.Task
	// Layouts holds how many each result should have in all.
	Layouts map[*result.Result]int
}

// AddLayouts prepares the tasks again, and adds layouts to their results. A result that cannot get
// them has a warning that says why.
func (r *Runner) AddLayouts(ctx context.Context, recounts []Recount, prefix string) {
	if r.acquireJob(ctx) != nil {
		return
	}
	defer r.jobs.Release(1)
	r.divide(ctx, len(recounts), func(i int) {
		m := measurement{Runner: r, task: recounts[i].Task, prefix: prefix}
		results := slices.Collect(maps.Keys(recounts[i].Layouts))
		err := m.withCounter(ctx, func(counter *counting.Counter, subjects []subject) {
			m.divide(ctx, len(results), func(j int) {
				earlier := results[j]
				err := errors.New("the case could not be prepared again")
				if at := slices.IndexFunc(subjects, func(s subject) bool { return s.gave(earlier) }); at >= 0 {
					err = counter.AddLayouts(ctx, subjects[at].Case, earlier, recounts[i].Layouts[earlier])
				}
				warnOfNoLayouts(err, earlier)
			})
		})
		warnOfNoLayouts(err, results...)
	})
}

func warnOfNoLayouts(err error, results ...*result.Result) {
	for _, r := range results {
		if err != nil {
			r.AddWarnings(result.Warningf("no-layouts", "the case could not be counted in more layouts: %v", err))
		}
	}
}
