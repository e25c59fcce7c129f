package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/internal/hook"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

const defaultBuildTimeout = time.Hour

// A Runner measures suites. It keeps the profiles of finished cases on disk, so that memory does
// not grow with their number: close it once the results have been used.
type Runner struct {
	// Jobs is how many cases are checked and counted at once. A timing always runs alone.
	Jobs int
	// CheckOnly runs the checks and measures nothing.
	CheckOnly bool

	// Output receives what builds, checks and targets print.
	Output io.Writer
	// Progress is told about each step as it starts, and Log about each that has ended.
	Progress, Log func(step string)
	// Warn receives the warnings that belong to no result.
	Warn func(warnings ...string)

	// machine is held for writing by a timing, and for reading by all other work.
	machine sync.RWMutex
	// mu guards the callbacks and the fields below.
	mu     sync.Mutex
	temp   *proc.TempDir
	stored int
}

// Close removes the profiles of the results that the runner returned.
func (r *Runner) Close() error {
	if r.temp == nil {
		return nil
	}
	return r.temp.Close()
}

// Run builds and measures a suite in the user's tree. A case that fails has its Error set, and the
// others go on. If the context ends, Run returns the finished results with the context's cause.
func (r *Runner) Run(ctx context.Context, s *Suite) ([]*result.Result, error) {
	if err := r.checkTools(ctx, s); err != nil {
		return nil, err
	}
	if err := r.build(ctx, s.Build, nil, ""); err != nil {
		return nil, err
	}
	cases := make([]*Case, len(s.Cases))
	for i, c := range s.Cases {
		cases[i] = new(*c)
		cases[i].Timer.Dir = s.Dir
	}
	return slices.Concat(r.runAll(ctx, cases, "")...), context.Cause(ctx)
}

// checkTools finds a missing valgrind once, before any time is spent.
func (r *Runner) checkTools(ctx context.Context, s *Suite) error {
	found := make(map[string]bool)
	for _, c := range s.Cases {
		if path := c.Timer.Counting.Valgrind; c.Count && !r.CheckOnly && !found[path] {
			if _, err := valgrind.Find(ctx, valgrind.Options{Path: path}); err != nil {
				return err
			}
			found[path] = true
		}
	}
	return nil
}

// build runs a build command, with env on top of the user's variables. The prefix names the tree in messages.
func (r *Runner) build(ctx context.Context, b Build, env []string, prefix string) error {
	if len(b.Args) == 0 {
		return nil
	}
	r.tell(r.Progress, prefix+"building")
	err := runFor(ctx, command(b.Args, b.Dir, env, output{r}), cmp.Or(b.Timeout, defaultBuildTimeout), "build-timeout")
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%sthe build failed: %w", prefix, err)
	}
	return err
}

// runAll returns the results of each case. Cases start in order, and where the stage changes they
// wait for all before them. A case that the context's end cut short has none.
func (r *Runner) runAll(ctx context.Context, cases []*Case, prefix string) [][]*result.Result {
	results := make([][]*result.Result, len(cases))
	analysis := hook.NewAnalysis(".", output{r})
	var workers errgroup.Group
	workers.SetLimit(max(r.Jobs, 1))
	for i, c := range cases {
		if i > 0 && c.Stage != cases[i-1].Stage {
			_ = workers.Wait()
		}
		workers.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			position := prefix
			if len(cases) > 1 {
				position += fmt.Sprintf("[%d/%d] ", i+1, len(cases))
			}
			start := time.Now()
			results[i] = r.store(r.runCase(ctx, c, analysis, position))
			if len(results[i]) > 0 {
				r.tell(r.Log, fmt.Sprintf("%s%s (%.1fs)", position, cmp.Or(c.Name, "measured"), time.Since(start).Seconds()))
			}
			return nil
		})
	}
	_ = workers.Wait()
	return results
}

func (r *Runner) runCase(ctx context.Context, c *Case, analysis *hook.Analysis, position string) []*result.Result {
	measuring := *c
	t := &measuring.Timer
	t.Output, t.Progress = output{r}, func(step string) { r.tell(r.Progress, position+step) }

	var checked *result.Check
	var results []*result.Result
	var err error
	if len(c.check.args) > 0 {
		r.machine.RLock()
		t.Progress("checking " + c.Name)
		checked, err = c.check.run(ctx, *t)
		r.machine.RUnlock()
	}
	if err == nil && !r.CheckOnly {
		results, err = r.measure(ctx, &measuring, analysis)
	}
	if len(results) == 0 && (err != nil || checked != nil) {
		results = []*result.Result{{Labels: c.Labels, Threads: c.id().threads}}
		if err != nil {
			results[0].Error = err.Error()
		}
	}
	for _, each := range results {
		each.Stage, each.Params, each.Check = c.Stage, c.Params, checked
	}
	if ctx.Err() != nil {
		return slices.DeleteFunc(results, failed)
	}
	return results
}

// measure counts and times a case. Its error matters only if there are no results.
func (r *Runner) measure(ctx context.Context, c *Case, analysis *hook.Analysis) (results []*result.Result, err error) {
	if c.Count {
		r.machine.RLock()
		results, err = c.Timer.Count(ctx, c.Targets...)
		r.machine.RUnlock()
		if !c.Time || !slices.ContainsFunc(results, (*result.Result).Counted) {
			return results, err
		}
	}
	var timed []*result.Result
	if err = analysis.Install(&c.Timer.Timing, c.hooks, c.Timer.Dir); err == nil {
		r.machine.Lock()
		timed, err = c.Timer.Time(ctx, c.Targets...)
		r.machine.Unlock()
	}
	if !c.Count {
		results = timed
	}
	for _, pair := range diff.Pair(timed, results) {
		if pair[1] != nil && pair[1].Error == "" {
			addTiming(pair[1], pair[0], err, slices.ContainsFunc(timed, failed))
		}
	}
	return results, err
}

// addTiming gives a result what its timing measured, or the reason why that failed. The error is
// that of all the case's timings, and explained says that a result of theirs holds it.
func addTiming(r, timed *result.Result, err error, explained bool) {
	switch {
	case timed == nil:
		r.Error = "the timing failed: " + cmp.Or(err, errors.New("it gave no result")).Error()
	case failed(timed):
		r.Error = "the timing failed: " + timed.Error
	case err != nil && !explained:
		r.Error = err.Error()
	default:
		r.Time = timed.Time
		r.Warn(timed.Warnings...)
	}
}

func failed(r *result.Result) bool { return r.Error != "" && !r.Skipped }

// store moves the profiles of results to disk. If the disk is full, they stay in memory.
func (r *Runner) store(results []*result.Result) []*result.Result {
	if !slices.ContainsFunc(results, (*result.Result).Counted) {
		return results
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.temp == nil {
		temp, err := proc.NewTempDir()
		if err != nil {
			return results
		}
		r.temp = temp
	}
	r.stored++
	path := filepath.Join(r.temp.Path, fmt.Sprintf("%d.gvg", r.stored))
	if (&result.Run{Results: results}).Save(path) == nil {
		if run, err := result.Open(path); err == nil {
			return run.Results
		}
	}
	return results
}

func (r *Runner) tell(callback func(string), step string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	callback(step)
}

// An output is a runner's Output for any number of cases at once. It never fails, since a build
// must not die because nobody reads what it prints.
type output struct{ *Runner }

func (o output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.Output.Write(p)
	return len(p), nil
}
