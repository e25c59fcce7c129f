package python

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/valgrind"
)

// stopLimit is how long a server may take to end by itself. Only a process that the user's code
// left running keeps it for so long.
const stopLimit = time.Second

// A server is an interpreter under callgrind that forks a child for each request. All children
// start from the same heap, and none pays for starting valgrind.
type server struct {
	run      *valgrind.Run
	group    *proc.Group
	requests *os.File
	// ended is closed once the server is gone, and err then says why.
	ended chan struct{}
	err   error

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
	if s := py.servers[frames]; s != nil {
		select {
		case <-s.ended:
		default:
			return s, nil
		}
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
	cmd := s.run.Cmd
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = py.ws.Output, py.ws.Output, []*os.File{nil, nil, py.shared}
	cmd.WaitDelay = stopLimit
	if s.group, err = proc.NewGroup(context.Background()); err != nil {
		return nil, err
	}
	var replies *os.File
	if s.requests, replies, err = s.run.StartWithPipes(s.group); err != nil {
		s.group.Close()
		return nil, err
	}
	go s.dispatch(replies)
	return s, nil
}

// dispatch hands each reply to the request that waits for it, until the server ends.
func (s *server) dispatch(replies *os.File) {
	defer close(s.ended)
	for lines := bufio.NewScanner(replies); lines.Scan(); {
		var name string
		var e exit
		if _, err := fmt.Sscan(lines.Text(), &name, &e.pid, &e.status, &e.harness); err != nil {
			continue
		}
		s.mu.Lock()
		if waiter := s.waiting[name]; waiter != nil {
			waiter <- e
			delete(s.waiting, name)
		}
		s.mu.Unlock()
	}
	replies.Close()
	s.requests.Close()
	s.err = cmp.Or(s.group.Wait(s.run.Cmd), errors.New("exit status 0"))
	s.group.Close()
}

// serve runs a request and waits for its child. If the context ends first, it kills the server.
func (s *server) serve(ctx context.Context, name string) (exit, error) {
	done := make(chan exit, 1)
	s.mu.Lock()
	s.waiting[name] = done
	s.mu.Unlock()
	_, _ = s.requests.WriteString(name) // this fails only if the server has ended
	select {
	case e := <-done:
		return e, nil
	case <-s.ended:
		return exit{}, s.run.Explain(fmt.Errorf("the interpreter ended under valgrind: %w", s.err))
	case <-ctx.Done():
		s.group.Close()
		<-s.ended
		return exit{}, context.Cause(ctx)
	}
}

// stop lets the server reap its children and pass on their last output.
func (s *server) stop() {
	s.requests.Close()
	select {
	case <-s.ended:
	case <-time.After(stopLimit):
		s.group.Close()
		<-s.ended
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
