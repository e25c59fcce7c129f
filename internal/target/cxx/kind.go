package cxx

import (
	"context"
	"slices"

	"github.com/govgrind/govgrind/internal/option"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// The kinds of a C++ statement and of a C statement.
var (
	CPP = newKind(result.CPP, "C++")
	C   = newKind(result.C, "C")
)

func newKind(name result.Kind, title string) *target.Kind {
	empty := func() target.Spec { return &Spec{Kind: name} }
	return &target.Kind{
		Name: name, Title: title, New: empty, Takes: []string{"itt"},
		Checkup: target.Checkup{Name: title, Tool: "compiler", Sample: empty},
	}
}

// Options implements target.Spec.
func (t *Spec) Options() []option.Def {
	help := "measure a C `STMT`"
	if t.Kind == result.CPP {
		help = "measure a C++ `STMT`; keep(x) stops the optimiser removing x"
	}
	return []option.Def{
		option.Code(&t.Stmt, string(t.Kind), help).Subject(),
		target.SetupOption(&t.Setup),
		target.SetupEachOption(&t.SetupEach),
		option.CodeLines(&t.GlobalSetup, "global-setup", "put `CODE` outside any function, such as includes"),
		option.Path(&t.Compiler, "compiler", "use the compiler at `PATH` (default cc or c++)"),
		option.Words(&t.CFlags, "cflags", "give the compiler `FLAGS`, which follow -O2 -g"),
		option.Words(&t.LDFlags, "ldflags", "give the linker `FLAGS`, objects and libraries"),
	}
}

// Name implements target.Spec.
func (t *Spec) Name() string { return target.OneLine(t.Stmt) }

// Follow implements target.Follower, for the compiler's search paths.
func (*Spec) Follow(_ context.Context, tree *target.Tree, env []string) ([]string, []result.Warning) {
	return slices.Concat(target.Among(tree.Environ(), target.CompilerVariables), env), nil
}
