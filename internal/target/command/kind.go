package command

import (
	"github.com/govgrind/govgrind/internal/option"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// Kind is the kind of a command.
var Kind = &target.Kind{
	Name: result.Command, Title: "a command", New: func() target.Spec { return new(Spec) },
	Process: true, Takes: []string{"prepare", "cleanup"},
	Checkup: target.Checkup{
		Name: "valgrind", Tool: "valgrind", Sample: func() target.Spec { return &Spec{Args: []string{"true"}} },
	},
}

// Options implements target.Spec.
func (t *Spec) Options() []option.Def {
	return []option.Def{
		option.Command(&t.Args, "command").Subject(),
		option.Path(&t.Stdin, "stdin", "read standard input from `FILE`"),
		option.Text(&t.Only, "only", "count inside `FUNC` alone; * and ? match").For(option.Count),
	}
}

// Name implements target.Spec.
func (t *Spec) Name() string {
	name := quote(t.Args)
	if t.Stdin != "" {
		name += " < " + quote([]string{t.Stdin})
	}
	if t.Only != "" {
		name += " (only " + t.Only + ")"
	}
	return name
}
