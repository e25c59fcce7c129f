package timer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govgrind/govgrind/baseline"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

// defaultNumber is how many times Count runs a snippet.
const defaultNumber = 100

// CountOptions are the settings that only Count uses.
type CountOptions struct {
	// NoBaseline leaves the harness's own cost in the total.
	NoBaseline bool
	// Repeats counts each case this many times, and reports the spread.
	Repeats int
	// Stacks records whole call stacks, where otherwise only calls are recorded.
	Stacks bool
	// CacheSim and BranchSim add the events of a simulated cache and branch predictor.
	CacheSim  bool
	BranchSim bool
	// Cycles says whether each case also runs natively, for its cycles. Nil means yes for
	// snippets and benchmarks, and no for commands, which may have side effects.
	Cycles *bool
	// Like gives each case the number of the result that has its package and name, so that
	// two builds do the same work.
	Like []*result.Result
	// Valgrind is the valgrind to use. The default is the one on PATH.
	Valgrind     string
	ValgrindArgs []string
}

// Count runs the targets under callgrind, and returns one result for each case, in order.
//
// A case that fails has its Error set and does not stop the others; the returned error then joins
// the failures. If the context ends, Count returns the finished results with the context's cause.
func (t *Timer) Count(ctx context.Context, targets ...Target) ([]*result.Result, error) {
	s, err := t.open()
	if err != nil {
		return nil, err
	}
	defer s.close()
	opts := t.Counting
	s.ws.Valgrind, err = valgrind.Find(ctx, valgrind.Options{
		Path: opts.Valgrind, CacheSim: opts.CacheSim, BranchSim: opts.BranchSim, Stacks: opts.Stacks,
		Args: opts.ValgrindArgs,
	})
	if err != nil {
		return nil, err
	}
	subjects := s.prepare(ctx, targets)
	s.countAll(ctx, subjects)
	var results []*result.Result
	for _, sub := range subjects {
		if sub.result.Counted() {
			s.addCycles(ctx, sub) // only now, since timing needs the machine to itself
		}
		if ctx.Err() == nil || sub.result.Counted() {
			results = append(results, sub.result)
		}
	}
	return results, cmp.Or(context.Cause(ctx), failures(results))
}

// countAll counts one case after another, as they may share files or ports. Only baselines, which
// run none of the user's code, run beside them.
func (s *session) countAll(ctx context.Context, subjects []subject) {
	counter := counter{s, baseline.NewCache(s.ws.Cache)}
	for i, sub := range subjects {
		if sub.Case == nil || ctx.Err() != nil {
			continue
		}
		s.ws.Progress(step("counting", sub.result.Name, i, len(subjects)))
		filled := *sub.result
		if err := counter.count(ctx, sub.Case, &filled); err != nil {
			fail(sub.result, err)
		} else {
			*sub.result = filled
		}
	}
}

type counter struct {
	*session
	baselines *baseline.Cache
}

func (c counter) count(ctx context.Context, measured target.Case, r *result.Result) (err error) {
	if r.Number, err = c.number(ctx, measured, r); err != nil {
		return err
	}
	gross, empty, err := c.recordWithBaseline(ctx, measured, r.Number)
	if err != nil {
		return err
	}
	r.ExclusiveOnly, r.Inexact, r.Allocations = gross.ExclusiveOnly, gross.Inexact, gross.Allocations
	r.AddWarnings(gross.Warnings...)
	r.Toolchain["valgrind"] = c.ws.Valgrind.Version
	r.Toolchain["valgrind_flags"] = strings.Join(c.ws.Valgrind.Flags, " ")
	if err := r.SetCounts(gross.Files, empty); err != nil {
		return err
	}
	if err := review(r); err != nil {
		return err
	}
	return c.repeat(ctx, measured, r)
}

func (c counter) number(ctx context.Context, measured target.Case, r *result.Result) (int64, error) {
	prober, probes := measured.(target.Prober)
	like := slices.IndexFunc(c.Counting.Like, func(other *result.Result) bool {
		return other.Counted() && other.Package == r.Package && other.Name == r.Name
	})
	switch {
	case !measured.Describe().Harness:
		return max(c.Number, 1), nil
	case c.Number == 0 && like >= 0:
		return c.Counting.Like[like].Number, nil
	case c.Number == 0 && probes:
		ctx, cancel := c.bounded(ctx)
		defer cancel()
		return prober.Probe(ctx)
	}
	return cmp.Or(c.Number, defaultNumber), nil
}

func (c counter) record(ctx context.Context, measured target.Case, job target.Job) (*target.Recording, error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	return measured.Count(ctx, job)
}

// recordWithBaseline runs the case and its baseline, side by side where that is possible.
func (c counter) recordWithBaseline(ctx context.Context, measured target.Case, number int64) (
	gross *target.Recording, empty []result.File, err error,
) {
	if measured.Describe().Shaped {
		if gross, err = c.record(ctx, measured, target.Job{Number: number}); err == nil {
			empty, err = c.baseline(ctx, measured, target.Job{Number: number, Baseline: true, Shape: gross.Shape})
		}
		return gross, empty, err
	}
	var baselineErr error
	var beside sync.WaitGroup
	beside.Go(func() { empty, baselineErr = c.baseline(ctx, measured, target.Job{Number: number, Baseline: true}) })
	gross, err = c.record(ctx, measured, target.Job{Number: number})
	beside.Wait()
	return gross, empty, cmp.Or(err, baselineErr)
}

func (c counter) baseline(ctx context.Context, measured target.Case, job target.Job) ([]result.File, error) {
	harness := measured.Describe().Baseline
	if harness == "" || c.Counting.NoBaseline {
		return nil, nil
	}
	key := baseline.Key{Number: job.Number, Threads: c.ws.Threads, Toolchain: c.ws.Identity() + harness + job.Shape}
	return c.baselines.Get(key, func() ([]result.File, error) {
		recording, err := c.record(ctx, measured, job)
		if err != nil {
			return nil, fmt.Errorf("the baseline failed: %w", err)
		}
		return recording.Files, nil
	})
}

func (s *session) addCycles(ctx context.Context, sub subject) {
	wanted := sub.Describe().Harness
	if s.Counting.Cycles != nil {
		wanted = *s.Counting.Cycles
	}
	if !wanted || ctx.Err() != nil {
		return
	}
	s.ws.Progress("timing " + sub.result.Name)
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	timing, err := s.timeBriefly(ctx, sub.Case)
	if err != nil {
		sub.result.Warn("cycles were not measured: " + err.Error())
		return
	}
	sub.result.Time = timing
}
