package timer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/govgrind/govgrind/internal/host"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// A session is one call of Count or Time.
type session struct {
	*Timer
	ws   *target.Workspace
	temp io.Closer
}

// A subject is a case with the result that it is filling. Its Case is nil if the target failed.
type subject struct {
	target.Case
	result *result.Result
}

func (t *Timer) open() (*session, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("measuring needs Linux; results recorded there can be read on any system")
	}
	if t.Number < 0 || t.Threads < 0 || t.Timeout < 0 || t.Warmup != nil && *t.Warmup < 0 {
		return nil, errors.New("the number, threads, warm-up and timeout cannot be negative")
	}
	ws := &target.Workspace{Threads: max(t.Threads, 1), Warmup: -1, Timeout: cmp.Or(t.Timeout, DefaultTimeout)}
	if t.Warmup != nil {
		ws.Warmup = *t.Warmup
	}
	var err error
	if ws.Env, err = target.NewEnvironment(t.Env, t.InheritEnv, ws.Threads); err != nil {
		return nil, err
	}
	if ws.Dir, err = filepath.Abs(t.Dir); err != nil {
		return nil, err
	}
	if _, err := os.Stat(ws.Dir); err != nil {
		return nil, err
	}
	temp, err := proc.NewTempDir()
	if err != nil {
		return nil, err
	}
	ws.Temp, ws.Cache = temp.Path, host.CacheDir(temp.Path)
	ws.Output, ws.Progress = t.serialized()
	return &session{t, ws, temp}, nil
}

func (s *session) close() {
	s.ws.Close()
	s.temp.Close()
}

// serialized returns the timer's Output and Progress in a form that any goroutine may use.
func (t *Timer) serialized() (io.Writer, func(string)) {
	output := &lockedWriter{w: cmp.Or(t.Output, io.Discard)}
	return output, func(step string) {
		output.mu.Lock()
		defer output.mu.Unlock()
		if t.Progress != nil {
			t.Progress(step)
		}
	}
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// Write never fails: a target must not die because nobody reads what it prints.
func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.w.Write(p)
	return len(p), nil
}

// bounded returns a context that ends after the timeout, with a cause that says so.
func (s *session) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.ws.Timeout, s.timedOut())
}

func (s *session) timedOut() error {
	return fmt.Errorf("timed out after %v: allow more with --timeout", s.ws.Timeout)
}

// prepare builds the targets and returns their cases in order. A target that cannot be built
// gives one subject, whose result holds the error.
func (s *session) prepare(ctx context.Context, targets []Target) []subject {
	var subjects []subject
	for _, t := range targets {
		plan := t.plan()
		blank := result.Result{Labels: plan.labels, Kind: plan.kind, Threads: s.ws.Threads}
		cases, err := s.build(ctx, plan)
		if err != nil {
			blank.Name, blank.Error = cmp.Or(blank.Name, plan.fallback), err.Error()
			subjects = append(subjects, subject{result: &blank})
			continue
		}
		for _, c := range cases {
			r, about := blank, c.Describe()
			r.Name, r.Package = caseName(plan, about), about.Package
			r.Toolchain = map[string]string{"cpu": host.CPUFeatures()}
			maps.Copy(r.Toolchain, about.Toolchain)
			r.AddWarnings(about.Warnings...)
			subjects = append(subjects, subject{c, &r})
		}
	}
	return subjects
}

func (s *session) build(ctx context.Context, p plan) ([]target.Case, error) {
	if p.kind == result.Go { // it bounds each benchmark itself, so that one that hangs loses no other
		return p.target.Prepare(ctx, s.ws)
	}
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	return p.target.Prepare(ctx, s.ws)
}

// caseName joins the user's name for a target with the name that the case has of its own, if any.
func caseName(p plan, about target.Description) string {
	if p.labels.Name != "" && about.Name != "" {
		return p.labels.Name + "/" + about.Name
	}
	return cmp.Or(p.labels.Name, about.Name, p.fallback)
}

// step describes the work on one of several items, for Progress.
func step(verb, name string, i, of int) string {
	if of == 1 {
		return verb + " " + name
	}
	return fmt.Sprintf("%s %d/%d: %s", verb, i+1, of, name)
}
