// Package toy is a whole kind of target in one folder: it runs an awk program.
package toy

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/govgrind/govgrind/internal/option"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

// Kind is the kind of an awk program.
var Kind = &target.Kind{Name: "awk", Title: "awk", New: func() target.Spec { return new(spec) }, Process: true}

type spec struct {
	file  string
	steps int
}

func (s *spec) Options() []option.Def {
	return []option.Def{
		option.Path(&s.file, "awk", "measure the awk program in `FILE`").Subject(),
		option.Positive(&s.steps, "awk-steps", "set the variable steps to `N`"),
	}
}

func (s *spec) Name() string { return s.file }

func (s *spec) Prepare(_ context.Context, ws *target.Workspace) ([]target.Case, error) {
	awk, err := ws.LookPath("awk")
	if err != nil {
		return nil, err
	}
	return []target.Case{program{ws, []string{awk, "-v", fmt.Sprint("steps=", s.steps), "-f", s.file}}}, nil
}

type program struct {
	ws   *target.Workspace
	args []string
}

func (program) Describe() target.Description { return target.Description{} }

func (p program) Native(context.Context) (*exec.Cmd, error) {
	return &exec.Cmd{Path: p.args[0], Args: p.args, Dir: p.ws.Dir}, nil
}

func (p program) Count(ctx context.Context, _ target.Job) (*target.Recording, error) {
	run, err := p.ws.Valgrind.NewRun(p.ws.Temp, valgrind.Program{Args: p.args, Dir: p.ws.Dir})
	if err != nil {
		return nil, err
	}
	defer run.Remove()
	if err := run.Complete(ctx); err != nil {
		return nil, err
	}
	dumps, err := run.Dumps()
	if err != nil {
		return nil, err
	}
	file, err := dumps[0].Load(nil)
	return &target.Recording{Files: []result.File{file}}, err
}
