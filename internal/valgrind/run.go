package valgrind

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/proc"
)

// A Program is what callgrind runs.
type Program struct {
	// Args starts with the path of the executable.
	Args []string
	Env  []string
	Dir  string
	// Flags are callgrind's flags for this kind of target.
	Flags []string
}

// A Run is one process tree under callgrind.
type Run struct {
	// Cmd is not started yet. The caller connects its input and output.
	Cmd *exec.Cmd
	// Dir receives the dumps and the logs.
	Dir string
}

// NewRun prepares a run whose files go to a new folder in temp.
func (t *Tool) NewRun(temp string, program Program) (*Run, error) {
	dir, err := os.MkdirTemp(temp, "run")
	if err != nil {
		return nil, err
	}
	pattern := strings.ReplaceAll(dir, "%", "%%")
	files := []string{
		"--dump-instr=yes", // package work needs the addresses
		"--callgrind-out-file=" + filepath.Join(pattern, dumpPrefix+"%p"),
		"--log-file=" + filepath.Join(pattern, logPrefix+"%p"),
		"--quiet",
	}
	cmd := exec.Command(t.Path, slices.Concat(t.Flags[:1], program.Flags, t.Flags[1:], files, program.Args)...)
	cmd.Env, cmd.Dir = padded(program), program.Dir
	return &Run{Cmd: cmd, Dir: dir}, nil
}

// padded gives the arguments and the environment together a constant size, since their size
// decides where the stack starts, and alignment decides which paths libc's string functions take.
func padded(program Program) []string {
	const name, block = "GOVGRIND_PAD=", 4096
	size := len(name) + len(program.Args[0]) // the executable's path is on the stack twice
	for _, s := range slices.Concat(program.Args, program.Env) {
		size += len(s) + 1
	}
	return append(slices.Clone(program.Env), name+strings.Repeat(".", block-size%block))
}

// Start starts the run in a group, without address randomisation where the system allows that.
func (r *Run) Start(group *proc.Group) error {
	return withoutRandomAddresses(func() error { return group.Start(r.Cmd) })
}

// Complete starts the run and waits for it. An error includes valgrind's diagnosis.
func (r *Run) Complete(ctx context.Context) error {
	group, err := proc.NewGroup(ctx)
	if err != nil {
		return err
	}
	defer group.Close()
	if err := r.Start(group); err != nil {
		return fmt.Errorf("cannot start valgrind: %w", err)
	}
	if err = group.Wait(r.Cmd); err != nil && ctx.Err() == nil {
		return r.Explain(err)
	}
	return err
}

// Remove deletes the run's files.
func (r *Run) Remove() { os.RemoveAll(r.Dir) }
