package cli

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/result"
	"github.com/govgrind/govgrind/timer"
)

// targetFlags are the flags that say what to measure. count, time and monitor share them.
type targetFlags struct {
	// subjects holds the statement flags, in the order given.
	subjects []subject

	stdin, only                 string
	setup, globalSetup, globals []string
	pickle, interpreter         string
	compiler, cflags, ldflags   string
	bench, goFlags              string
	goGC                        bool
	names, labels, subLabels    []string
	descriptions, variants      []string
	number                      int64
	threads                     int
	env                         []string
	inheritEnv                  bool
	timeout                     time.Duration

	// pythonFrames is count's own flag.
	pythonFrames bool
}

// A subject is the flag that gave a statement, file or package, and its value.
type subject struct{ flag, value string }

// A subjectFlag appends to a list that several flags share.
type subjectFlag struct {
	name string
	list *[]subject
}

func (f subjectFlag) String() string { return "" }
func (f subjectFlag) Type() string   { return "string" }
func (f subjectFlag) Set(value string) error {
	*f.list = append(*f.list, subject{f.name, value})
	return nil
}

func (t *targetFlags) register(flags *pflag.FlagSet) {
	subject := func(name, usage string) { flags.Var(subjectFlag{name, &t.subjects}, name, usage) }
	subject("python", "measure a Python `STMT`; repeat it to compare several")
	subject("python-file", "measure a whole Python `FILE`")
	subject("cpp", "measure a C++ `STMT`; keep(x) stops the optimiser removing x")
	subject("c", "measure a C `STMT`")
	subject("go", "measure the benchmarks of a Go `PACKAGE`, such as ./...")
	flags.StringArrayVar(&t.setup, "setup", nil, "run `CODE` once before the statement, unmeasured")
	flags.Int64VarP(&t.number, "number", "n", 0, "measure `N` iterations together")
	flags.StringVar(&t.stdin, "stdin", "", "command: read standard input from `FILE`")
	flags.StringVar(&t.only, "only", "", "command: count inside `FUNC` alone; * and ? match")
	flags.StringArrayVar(&t.globals, "global", nil, "Python: set a variable, as `NAME=JSON`")
	flags.StringVar(&t.pickle, "globals", "", "Python: load a pickled dict of variables from `FILE`")
	flags.StringVar(&t.interpreter, "interpreter", "", "Python: the interpreter's `PATH` (default python3)")
	flags.StringArrayVar(&t.globalSetup, "global-setup", nil, "C, C++: `CODE` outside any function, such as includes")
	flags.StringVar(&t.compiler, "compiler", "", "C, C++: the compiler's `PATH` (default cc or c++)")
	flags.StringVar(&t.cflags, "cflags", "", "C, C++: compiler `FLAGS`, which follow -O2 -g")
	flags.StringVar(&t.ldflags, "ldflags", "", "C, C++: linker `FLAGS`, objects and libraries")
	flags.StringVar(&t.bench, "bench", ".", "Go: the benchmarks that match `REGEXP`")
	flags.StringVar(&t.goFlags, "go-flags", "", "Go: build `FLAGS`, such as '-tags fast'")
	flags.BoolVar(&t.goGC, "go-gc", false, "Go: leave the garbage collector on")
	flags.IntVar(&t.threads, "threads", 1, "give OpenMP, MKL, OpenBLAS and torch `N` threads")
	flags.StringArrayVar(&t.names, "name", nil, "call the result `NAME`")
	flags.StringArrayVar(&t.labels, "label", nil, "put the result in the grid titled `TEXT`")
	flags.StringArrayVar(&t.subLabels, "sub-label", nil, "put the result in the grid's row `TEXT`")
	flags.StringArrayVar(&t.descriptions, "description", nil, "put the result in the grid's column `TEXT`")
	flags.StringArrayVar(&t.variants, "variant", nil, "label the branch or build as `TEXT`")
	flags.StringArrayVar(&t.env, "env", nil, "add `K=V` to the target's environment; K alone passes yours")
	flags.BoolVar(&t.inheritEnv, "inherit-env", false, "give the target all of your environment")
	flags.DurationVar(&t.timeout, "timeout", timer.DefaultTimeout, "give up on a case after `DURATION`")
}

// given reports whether the command line names a target.
func (t *targetFlags) given(args []string) bool { return len(t.subjects)+len(args) > 0 }

// timer returns the settings that all kinds of measuring share, and the targets.
func (a *app) timer(cmd *cobra.Command, t *targetFlags, args []string) (*timer.Timer, []timer.Target, error) {
	if err := t.check(cmd, args); err != nil {
		return nil, nil, err
	}
	targets, err := t.targets(args)
	a.noteSource(cmd.Context())
	return &timer.Timer{
		Number: t.number, Threads: t.threads, Env: t.env, InheritEnv: t.inheritEnv, Timeout: t.timeout,
		Output: a.stderr.forTargets(), Progress: a.stderr.progress,
	}, targets, err
}

func (t *targetFlags) targets(args []string) ([]timer.Target, error) {
	if len(args) > 0 {
		return []timer.Target{timer.Command{Labels: t.labelsOf(0), Args: args, Stdin: t.stdin, Only: t.only}}, nil
	}
	globals, err := parseGlobals(t.globals)
	if err != nil {
		return nil, err
	}
	var words [3][]string
	for i, text := range []string{t.cflags, t.ldflags, t.goFlags} {
		if words[i], err = shlex.Split(text); err != nil {
			return nil, usagef("cannot split the flags %q: %v", text, err)
		}
	}
	var targets []timer.Target
	for i, s := range t.subjects {
		python := timer.Python{
			Labels: t.labelsOf(i), Setup: nth(t.setup, i), Globals: globals, Pickle: t.pickle,
			Interpreter: t.interpreter, Frames: t.pythonFrames,
		}
		cpp := timer.CPP{
			Labels: t.labelsOf(i), Stmt: s.value, Setup: nth(t.setup, i), GlobalSetup: strings.Join(t.globalSetup, "\n"),
			Compiler: t.compiler, CFlags: words[0], LDFlags: words[1],
		}
		switch s.flag {
		case "python":
			python.Stmt = s.value
			targets = append(targets, python)
		case "python-file":
			python.File = s.value
			targets = append(targets, python)
		case "cpp":
			targets = append(targets, cpp)
		case "c":
			targets = append(targets, timer.C(cpp))
		case "go":
			targets = append(targets,
				timer.Go{Labels: t.labelsOf(i), Package: s.value, Bench: t.bench, Flags: words[2], GC: t.goGC})
		}
	}
	return targets, nil
}

func (t *targetFlags) labelsOf(i int) result.Labels {
	return result.Labels{
		Name: nth(t.names, i), Label: nth(t.labels, i), SubLabel: nth(t.subLabels, i),
		Description: nth(t.descriptions, i), Variant: nth(t.variants, i),
	}
}

// nth returns the value for the i-th target of a flag that is given once for all or once for each.
func nth(values []string, i int) string {
	if len(values) == 0 {
		return ""
	}
	return values[min(i, len(values)-1)]
}

func parseGlobals(settings []string) (map[string]json.RawMessage, error) {
	globals := make(map[string]json.RawMessage)
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if !json.Valid([]byte(value)) {
			return nil, usagef(`--global %s is not NAME=JSON; a string needs its quotes, as in --global 's="text"'`, setting)
		}
		if _, twice := globals[name]; twice {
			return nil, usagef("--global %s is given twice", name)
		}
		globals[name] = json.RawMessage(value)
	}
	return globals, nil
}
