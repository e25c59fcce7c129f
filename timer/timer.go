// Package timer measures commands, snippets and Go benchmarks: in instructions under valgrind's
// callgrind, and in cycles natively.
//
// A [Timer] holds the settings, and its zero value works. The targets are [Command], [Python],
// [C], [CPP] and [Go]. Measuring needs Linux.
package timer

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// DefaultTimeout is how long a case may take when Timer.Timeout is 0.
const DefaultTimeout = 600 * time.Second

// A Timer measures targets. A field left at zero has its default.
type Timer struct {
	// Number is how many iterations are measured together. Count's default is 100 for a snippet
	// and 1 for a command. Time, and Count for a Go benchmark, choose it.
	Number int64
	// Threads is the size of the OpenMP, MKL, OpenBLAS and torch thread pools. The default is 1.
	Threads int
	// Warmup is how many iterations (Count) or runs (Time) come first and are not measured.
	// Nil leaves that to the target.
	Warmup *int
	// Dir is the folder in which targets are built and run. The default is the current one.
	Dir string
	// Env adds to the target's small, fixed environment: "K=V", or "K" for this process's value.
	Env []string
	// InheritEnv gives the target all of this process's environment.
	InheritEnv bool
	// Timeout bounds each build and each run of a case.
	Timeout time.Duration

	// Counting holds the settings that only Count uses, and Timing those that only Time uses.
	Counting CountOptions
	Timing   TimeOptions

	// Output receives what targets print. Nil discards it.
	Output io.Writer
	// Progress, if not nil, is told about each step as it starts.
	Progress func(step string)
}

// A Target is something to measure: a Command, Python, C, CPP or Go.
type Target interface {
	plan() plan
}

// A plan is a Target in the terms of the internal packages.
type plan struct {
	target target.Target
	kind   result.Kind
	// labels are the user's. An empty name is filled from the case, or else from fallback.
	labels   result.Labels
	fallback string
}

// fail records why a case has no figures.
func fail(r *result.Result, err error) {
	r.Error, r.Skipped = err.Error(), errors.Is(err, target.ErrSkipped)
}

// failures joins the errors of the results that failed.
func failures(results []*result.Result) error {
	var errs []error
	for _, r := range results {
		if r.Error != "" && !r.Skipped {
			errs = append(errs, fmt.Errorf("%s: %s", r.Name, r.Error))
		}
	}
	return errors.Join(errs...)
}
