package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/govgrind/govgrind/internal/harness"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/valgrind"
)

// stopLimit is how long a process that the user's code left running may hold the output open.
const stopLimit = time.Second

// A server is an interpreter under callgrind that forks a child for each request. All children
// start from the same heap, and none pays for starting valgrind.
type server struct {
	*harness.Client
	run *valgrind.Run
	// ended is closed once the last reply has been handed on.
	ended chan struct{}

	mu      sync.Mutex
	waiting map[string]chan<- exit
}

// An exit is how a child ended.
type exit struct {
	pid    int
	status syscall.WaitStatus
	// harness is the address of the machine code that ran the loop.
	harness uint64
}

// server returns a running server. One that a timeout killed is replaced.
func (py *interpreter) server(ctx context.Context, frames bool) (*server, error) {
	py.mu.Lock()
	defer py.mu.Unlock()
	if s := py.servers[frames]; s != nil && !s.Exited() {
		return s, nil
	}
	if runtime.GOARCH != "amd64" {
		return nil, errors.New("counting Python snippets needs x86-64: here, count `-- python3 SCRIPT` as a command")
	}
	// Natively and without requests, the server only compiles the modules that it needs.
	compile := py.command("govgrind_count")
	if _, err := proc.Output(ctx, compile); err != nil {
		return nil, fmt.Errorf("%s cannot run the harness, which needs its modules ctypes and mmap: %w", py.executable, err)
	}
	s, err := py.startServer(frames)
	if err != nil {
		return nil, fmt.Errorf("cannot start valgrind: %w", err)
	}
	py.servers[frames] = s
	return s, nil
}

func (py *interpreter) startServer(frames bool) (s *server, err error) {
	program := valgrind.Program{
		Args: py.args([]string{"-B"}, "govgrind_count"), Env: py.env.List(), Dir: py.ws.Dir,
		Flags: []string{"--instr-atstart=no"},
	}
	if frames { // the evaluator's cost goes to its caller, the trampoline of a Python function
		program.Flags = append(program.Flags, "--fn-skip=_PyEval_EvalFrameDefault*")
	}
	s = &server{ended: make(chan struct{}), waiting: map[string]chan<- exit{}}
	if s.run, err = py.ws.Valgrind.NewRun(py.ws.Temp, program); err != nil {
		return nil, err
	}
	s.run.Cmd.ExtraFiles = []*os.File{nil, nil, py.shared}
	if s.Client, err = harness.Start(context.Background(), s.run.Cmd, s.run.Start, py.ws.Output); err != nil {
		return nil, err
	}
	go s.dispatch()
	return s, nil
}

// dispatch hands each reply to the request that waits for it, until the server ends.
func (s *server) dispatch() {
	defer close(s.ended)
	defer s.Stop()
	for line, err := s.Receive(); err == nil; line, err = s.Receive() {
		var name string
		var e exit
		if _, err := fmt.Sscan(line, &name, &e.pid, &e.status, &e.harness); err != nil {
			continue
		}
		s.mu.Lock()
		if waiter := s.waiting[name]; waiter != nil {
			waiter <- e
			delete(s.waiting, name)
		}
		s.mu.Unlock()
	}
}

// serve runs a request and waits for its child. If the context ends first, it kills the server.
func (s *server) serve(ctx context.Context, name string) (exit, error) {
	done := make(chan exit, 1)
	s.mu.Lock()
	s.waiting[name] = done
	s.mu.Unlock()
	s.Send(name)
	select {
	case e := <-done:
		return e, nil
	case <-s.ended:
		_, err := s.Wait()
		return exit{}, s.run.Explain(fmt.Errorf("the interpreter ended under valgrind: %w", cmp.Or(err, errors.New("exit status 0"))))
	case <-ctx.Done():
		s.Close()
		return exit{}, context.Cause(ctx)
	}
}

func (e exit) err() error {
	switch {
	case e.status.Signaled():
		return fmt.Errorf("signal: %v", e.status.Signal())
	case e.status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", e.status.ExitStatus())
	}
	return nil
}
