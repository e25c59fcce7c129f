package command

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

// boundaries are the functions that make the system calls which copy or replace a process.
// A child starts with a copy of its parent's counts, and exec discards them, so callgrind
// must write them out just before.
func boundaries() []string {
	return []string{
		"fork", "__fork", "__libc_fork", "_Fork", "vfork", "__vfork", "clone", "__clone", "clone3", "__clone3",
		"execve", "__execve", "execveat", "fexecve", "syscall.rawVforkSyscall*", "syscall.Exec",
	}
}

// Count runs the command once for each iteration.
func (c *command) Count(ctx context.Context, job target.Job) (*target.Recording, error) {
	all := new(target.Recording)
	for range job.Number {
		one, err := c.countOnce(ctx)
		if err != nil {
			return nil, err
		}
		all.Files, all.Warnings = append(all.Files, one.Files...), append(all.Warnings, one.Warnings...)
		all.ExclusiveOnly, all.Inexact = all.ExclusiveOnly || one.ExclusiveOnly, all.Inexact || one.Inexact
	}
	return all, nil
}

func (c *command) countOnce(ctx context.Context) (*target.Recording, error) {
	if c.Only != "" {
		return c.countInside(ctx)
	}
	return c.record(ctx, nil, nil)
}

// record runs the command once. If newEditor is not nil, it gives the editor of each dump.
func (c *command) record(ctx context.Context, flags []string, newEditor func() valgrind.Editor) (*target.Recording, error) {
	flags = append(flags, "--trace-children=yes")
	for _, function := range boundaries() {
		flags = append(flags, "--dump-before="+function)
	}
	env := c.env()
	// The signals with which Go preempts goroutines abort callgrind.
	env["GODEBUG"] = strings.TrimPrefix(env["GODEBUG"]+",asyncpreemptoff=1", ",")
	run, err := c.ws.Valgrind.NewRun(c.ws.Temp, valgrind.Program{Args: c.Args, Env: env.List(), Dir: c.ws.Dir, Flags: flags})
	if err != nil {
		return nil, err
	}
	defer run.Remove()
	if err := c.connect(run.Cmd); err != nil {
		return nil, err
	}
	stop, err := run.KeepDumps()
	if err != nil {
		return nil, err
	}
	runErr, keepErr := run.Complete(ctx), stop()
	if exit := new(exec.ExitError); errors.As(runErr, &exit) {
		return nil, fmt.Errorf("the command failed: %w\n(%s)", runErr, target.EnvironmentHint)
	}
	if err := errors.Join(runErr, keepErr); err != nil {
		return nil, err
	}
	return c.collect(run, newEditor)
}

func (c *command) collect(run *valgrind.Run, newEditor func() valgrind.Editor) (*target.Recording, error) {
	dumps, err := run.Dumps()
	if err != nil {
		return nil, err
	}
	_, notGo := buildinfo.ReadFile(c.path)
	recording, isGo := &target.Recording{}, notGo == nil
	for _, dump := range dumps {
		if dump.Trigger == "" {
			continue
		}
		edit := func(line []byte) []byte { return line }
		if newEditor != nil {
			edit = newEditor()
		}
		file, err := dump.Load(func(line []byte) []byte {
			isGo = isGo || bytes.HasSuffix(line, []byte(" runtime.schedinit\n"))
			return edit(line)
		})
		if err != nil {
			return nil, err
		}
		recording.Files = append(recording.Files, file)
	}
	if len(recording.Files) == 0 {
		return nil, run.Explain(errors.New("callgrind wrote no profile"))
	}
	recording.Warnings = c.audit(run, dumps)
	if isGo {
		recording.ExclusiveOnly = true
		recording.Warnings = append(recording.Warnings, result.Warningf("go-program", "a whole Go program's count varies from run to run, and "+
			"goroutine switches leave it without inclusive counts; for exact ones, count its benchmarks with --go"))
	}
	recording.Inexact = len(recording.Warnings) > 0
	return recording, nil
}

// audit warns about processes that were not counted exactly once.
func (c *command) audit(run *valgrind.Run, dumps []valgrind.Dump) (warnings []result.Warning) {
	root, ended, unseen := run.Cmd.Process.Pid, make(map[int]bool), false
	for _, dump := range dumps {
		_, seen := ended[dump.PID]
		ended[dump.PID] = ended[dump.PID] || dump.Trigger == "Program termination"
		// A child's first dump goes on from its parent's last, and the root's is of the command itself.
		if !seen && dump.Trigger != "" {
			unseen = unseen || dump.PID != root && dump.FromStart || dump.PID == root && !c.isOwn(dump)
		}
	}
	if slices.ContainsFunc(run.Processes(), func(pid int) bool { return !ended[pid] }) {
		warnings = append(warnings, result.Warningf("uncounted-process", "a child process was killed, or still ran when the command ended, "+
			"so its work is missing from the count: make the command wait for its children"))
	}
	if unseen {
		warnings = append(warnings, result.Warningf("unseen-fork", "callgrind could not see a fork or an exec, so the work before it may be "+
			"counted twice or not at all: keep the symbols of a static program, or link libc dynamically"))
	}
	return warnings
}

// isOwn reports whether a dump is of the command's program, or of the interpreter that runs it.
func (c *command) isOwn(dump valgrind.Dump) bool {
	return strings.Contains(dump.Command, filepath.Base(c.Args[0]))
}
