package pytest

import (
	"cmp"
	"context"

	"github.com/govgrind/govgrind/internal/option"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/target/editable"
	"github.com/govgrind/govgrind/internal/target/python"
	"github.com/govgrind/govgrind/result"
)

// Kind is the kind of pytest benchmarks.
var Kind = &target.Kind{
	Name: result.Pytest, Title: "pytest", New: func() target.Spec { return &Spec{Frames: true} }, Benchmarks: true, Detect: detect,
	Checkup: target.Checkup{
		Name: "pytest", Command: []string{"python3", "-B", "-c", "import pytest; print('pytest', pytest.__version__)"},
		Advice: "for --pytest, install pytest",
	},
}

// Options implements target.Spec.
func (t *Spec) Options() []option.Def {
	return []option.Def{
		option.Path(&t.Path, "pytest", "measure the pytest benchmarks at `PATH`: a folder, file or node id").Subject(),
		target.BenchOption(&t.Bench),
		option.Words(&t.Args, "pytest-args", "give pytest `ARGS`, such as '-k parse'"),
		python.InterpreterOption(&t.Interpreter),
		python.FramesOption(&t.Frames),
	}
}

// Name implements target.Spec.
func (t *Spec) Name() string { return cmp.Or(t.Path, ".") }

// Follow implements target.Follower.
func (t *Spec) Follow(ctx context.Context, tree *target.Tree, env []string) ([]string, []result.Warning) {
	t.Tree = tree
	return editable.Follow(ctx, tree, cmp.Or(t.Interpreter, "python3"), env)
}
