package python

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

func (s *snippet) Count(ctx context.Context, job target.Job) (*target.Recording, error) {
	r := s.request
	r.number, r.warmup, r.layout = job.Number, s.warmup(job.Number), job.Layout
	if job.Baseline {
		r = request{stmt: "pass", number: r.number, warmup: r.warmup}
	}
	// The server starts first, so that valgrind loads while the case is rehearsed.
	if _, err := s.server(ctx, false); err != nil {
		return nil, err
	}
	if !job.Baseline {
		if err := s.rehearse(ctx, r); err != nil {
			return nil, err
		}
	}
	plain, err := s.count(ctx, r)
	if err != nil || !s.frames {
		return plain, err
	}
	r.frames = true
	framed, err := s.count(ctx, r)
	if err != nil {
		return nil, err
	}
	return withTotalOf(plain, framed)
}

// warmup returns how many iterations come before the counted ones: enough for the interpreter to
// specialise the code, but for a small number not many times more than are counted.
func (s *snippet) warmup(number int64) int64 {
	switch {
	case s.ws.Warmup >= 0:
		return int64(s.ws.Warmup)
	case s.request.script != "":
		return 1 // for its imports
	case s.minor < 11:
		return 11 * min(number, 100) // the opcode cache starts at a function's 1,024th call
	}
	return 10 * min(number, 10)
}

// rehearse runs the case once natively: see govgrind_rehearse.py.
func (s *snippet) rehearse(ctx context.Context, r request) error {
	r.number = 1
	name, err := s.submit(r)
	if err != nil {
		return err
	}
	// What it prints would come twice, so it is shown only if this is the last run.
	var output proc.Tail
	cmd := s.command("govgrind_rehearse", name)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, stopLimit
	if err = proc.Run(ctx, cmd); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	_, _ = s.ws.Output.Write(output.Bytes())
	return s.failure(name, err, string(output.Bytes()))
}

func (s *snippet) count(ctx context.Context, r request) (*target.Recording, error) {
	server, err := s.server(ctx, r.frames)
	if err != nil {
		return nil, err
	}
	name, err := s.submit(r)
	if err != nil {
		return nil, err
	}
	child, err := server.serve(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := child.err(); err != nil {
		return nil, s.failure(name, server.run.Explain(err), "")
	}
	dump, err := target.SnippetDump(server.run, child.pid)
	if err != nil {
		return nil, err
	} else if dump == nil {
		return nil, server.run.Explain(errors.New("the code exited the interpreter, so it cannot be measured"))
	}
	defer os.Remove(dump.Path)
	symbols := fmt.Sprintf("%x 1000 (harness)\n%s", child.harness, s.reply(name, "symbols"))
	rename := namer(symbols)
	recording, err := target.RecordSnippet(server.run, dump, s.reply(name, "children") != "", func(line []byte) []byte {
		if bytes.HasPrefix(line, []byte("cmd:")) { // it holds all of boot.py
			return fmt.Appendf(nil, "cmd: %s\n", filepath.Base(s.executable))
		}
		return rename(line)
	})
	if err == nil && s.reply(name, "threads") != "" {
		recording.Inexact = true
		recording.Warnings = append(recording.Warnings, result.Warningf("uncounted-thread",
			"the script left a thread running, whose later work is "+
				"not counted: join it, or count `-- python3 SCRIPT` as a command"))
	}
	return recording, err
}
