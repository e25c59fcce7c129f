package pytest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/target/python"
	"github.com/govgrind/govgrind/result"
)

// The limits within which Probe chooses. They are counts, so every machine chooses alike.
const (
	maxNumber       = 100
	maxInstructions = 5_000_000
)

// longTest is how long a test may take natively, and still run whole with instrumentation on.
// Turning that off and on again is faster for a longer one. Either way gives the same count.
const longTest = 25 * time.Millisecond

// A benchmark is a case: one test.
type benchmark struct {
	*session
	entry

	mu        sync.Mutex
	rehearsal *rehearsal
	// probed is Probe's count of one call, until a Job takes it.
	probed atomic.Pointer[target.Recording]
}

// A rehearsal is what running a test once, natively, has shown.
type rehearsal struct {
	long bool
	// calls is how often the test's author lets the function be called, or 0 if there is no limit.
	calls int64
}

func (b *benchmark) Describe() target.Description {
	about := b.py.Describe()
	about.Name, about.Group, about.PythonFrames = b.ID, b.Group, b.Frames
	about.Shaped, about.SlowToStart = true, true
	about.Baseline += target.HashHarness(modules)
	about.Toolchain["pytest"] = b.Version
	about.Warnings = append(about.Warnings, b.warnings...)
	return about
}

// unfit returns why the entry cannot run, if that is known from collecting it.
func (b *benchmark) unfit() error {
	switch {
	case b.Error != "":
		return errors.New(b.Error)
	case b.Skip != "":
		return fmt.Errorf("%w: %s", target.ErrSkipped, b.Skip)
	}
	return nil
}

// Native starts a pytest that collects only the benchmark's file.
func (b *benchmark) Native(context.Context) (*exec.Cmd, error) {
	name, err := b.py.Submit(python.Request{Fields: []string{"time", b.ID}})
	if err := errors.Join(b.unfit(), err); err != nil {
		return nil, err
	}
	return b.py.Command(append([]string{module, name}, b.arguments("--rootdir", b.Root, b.File)...)...), nil
}

// rehearse finds a failure or a skip at once, and compiles the modules that the test imports:
// whether bytecode exists would otherwise move the counts.
func (b *benchmark) rehearse(ctx context.Context) (*rehearsal, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.unfit(); err != nil || b.rehearsal != nil {
		return b.rehearsal, err
	}
	reply, err := b.run(ctx, python.Native, python.Request{}, "rehearse", b.ID)
	if err != nil {
		return nil, err
	}
	seconds, _ := strconv.ParseFloat(reply.Text("seconds"), 64)
	calls, _ := strconv.ParseInt(reply.Text("calls"), 10, 64)
	b.rehearsal = &rehearsal{long: seconds > longTest.Seconds(), calls: calls}
	return b.rehearsal, nil
}

// Probe counts one call, and returns the largest power of ten of calls that stays within the limits.
func (b *benchmark) Probe(ctx context.Context) (int64, error) {
	recording, err := b.Count(ctx, target.Job{Number: 1})
	if err != nil {
		return 0, err
	}
	var one result.Result
	if err := one.SetCounts(recording.Files, nil); err != nil {
		return 0, err
	}
	number, limit := int64(1), int64(maxNumber)
	if b.rehearsal.calls > 0 {
		limit = min(limit, b.rehearsal.calls/2) // the other half is for the warm-up
	}
	if sleeps(&one) { // then its instructions say nothing of its time
		limit = 1
	}
	for 10*number <= limit && 10*number*one.Total["Ir"] <= maxInstructions {
		number *= 10
	}
	if number == 1 {
		b.probed.Store(recording)
	}
	return number, nil
}

// sleeper matches the C functions in which time.sleep waits.
var sleeper = regexp.MustCompile(`^_*(clock_nanosleep|nanosleep|select)(@|$)`)

func sleeps(r *result.Result) bool {
	p, err := r.GrossProfile(callgrind.Options{})
	return err == nil && slices.ContainsFunc(p.Rows, func(row callgrind.Row) bool { return sleeper.MatchString(row.Name) })
}

func (b *benchmark) Count(ctx context.Context, job target.Job) (*target.Recording, error) {
	if job == (target.Job{Number: 1}) {
		if recording := b.probed.Swap(nil); recording != nil {
			return recording, nil
		}
	}
	request := python.Request{Number: job.Number, Warmup: b.warmup(job.Number), Layout: job.Layout}
	var reply *python.Reply
	var err error
	if job.Baseline {
		reply, err = b.run(ctx, python.Plain, request, "empty", job.Shape)
	} else {
		reply, err = b.count(ctx, python.Plain, request)
	}
	if err != nil {
		return nil, err
	}
	return reply.Recording()
}

// CountFrames implements target.Framer.
func (b *benchmark) CountFrames(ctx context.Context, number int64, events []string) (*target.Recording, error) {
	if err := b.py.CheckFrames(); err != nil {
		return nil, err
	}
	reply, err := b.count(ctx, python.Framed, python.Request{Number: number, Warmup: b.warmup(number), Frames: events})
	if err != nil {
		return nil, err
	}
	return reply.Frames(events)
}

func (b *benchmark) count(ctx context.Context, mode python.Mode, request python.Request) (*python.Reply, error) {
	rehearsal, err := b.rehearse(ctx)
	if err != nil {
		return nil, err
	}
	if rehearsal.calls > 0 && b.ws.Warmup < 0 {
		request.Warmup = max(0, min(request.Warmup, rehearsal.calls-request.Number))
	}
	return b.run(ctx, mode, request, "count", b.ID, map[bool]string{false: "0", true: "1"}[rehearsal.long])
}

// warmup returns how many calls come before the counted ones. It follows from the number alone, so
// that two revisions which are counted with one number are warmed up alike.
func (b *benchmark) warmup(number int64) int64 {
	switch {
	case b.ws.Warmup >= 0:
		return int64(b.ws.Warmup)
	case number >= maxNumber:
		return b.py.SettlesAfter()
	}
	return number
}
