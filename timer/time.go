package timer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// Time runs the targets natively, one after another, and returns one result for each case, in order.
//
// A case that fails has its Error set and does not stop the others; the returned error then joins
// the failures. If the context ends, Time returns the finished results with the context's cause.
func (t *Timer) Time(ctx context.Context, targets ...Target) ([]*result.Result, error) {
	s, err := t.open()
	if err != nil {
		return nil, err
	}
	defer s.close()
	opts := t.Timing
	opts.Clock = cmp.Or(opts.Clock, defaultClock())
	if err := cmp.Or(opts.check(), proc.OnCPUs(opts.CPUs, func() error { return nil })); err != nil {
		return nil, err
	}
	s.ws.ITT = opts.ITT
	subjects := s.prepare(ctx, targets)
	var results []*result.Result
	var aftermath error
	for i, sub := range subjects {
		trial := trial{session: s, subject: sub, opts: opts, pace: thorough(s, sub), output: s.ws.Output, cases: len(subjects)}
		if sub.Case != nil && ctx.Err() == nil {
			s.ws.Progress(step("timing", sub.result.Name, i, len(subjects)))
			if err := trial.run(ctx); err != nil {
				fail(sub.result, err)
			}
		}
		if !trial.reachedHooks && !sub.result.Skipped && ctx.Err() == nil {
			trial.failHooks(ctx)
		}
		if trial.aftermath != nil {
			sub.result.Warn(trial.aftermath.Error())
			aftermath = errors.Join(aftermath, trial.aftermath)
		}
		if ctx.Err() == nil || sub.result.Time != nil {
			results = append(results, sub.result)
		}
	}
	return results, cmp.Or(context.Cause(ctx), errors.Join(failures(results), aftermath))
}

// thorough is the pace of Time. A batch is short enough that most escape being interrupted.
func thorough(s *session, sub subject) pace {
	p := pace{number: s.Number, batch: 5 * time.Millisecond, leastRuns: 10, span: time.Second}
	switch {
	case s.Warmup != nil:
		p.warmup = *s.Warmup
	case sub.result.Kind != result.Command:
		p.warmup = 1
	}
	return p
}

// timeBriefly gives the cycles that stand beside a count. It must not be felt beside the count, and
// it runs a command only once more. What the target prints was shown while it was counted.
func (s *session) timeBriefly(ctx context.Context, measured target.Case) (*cycles.Timing, error) {
	trial := trial{
		session: s, subject: subject{measured, new(result.Result)},
		opts: TimeOptions{Clock: defaultClock(), Limit: 500 * time.Millisecond},
		pace: pace{batch: time.Millisecond, leastRuns: 5, span: 40 * time.Millisecond},
	}
	if !measured.Describe().Harness {
		trial.opts.Runs = 1
	}
	err := trial.run(ctx)
	return trial.result.Time, err
}

func defaultClock() cycles.Clock {
	if _, err := cycles.TSC.Open(); err != nil {
		return cycles.Wall
	}
	return cycles.TSC
}

// suit refuses options that a case would ignore.
func (o TimeOptions) suit(about target.Description) error {
	switch {
	case about.Harness && o.Prepare+o.Cleanup != "":
		return errors.New("--prepare and --cleanup go with a command: a statement has --setup")
	case o.ITT && (about.Kind == result.Command || about.Kind == result.Go):
		return fmt.Errorf("--itt marks Python, C and C++ statements, not a %s target", about.Kind)
	}
	return nil
}
