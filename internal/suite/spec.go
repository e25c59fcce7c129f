package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/timer"
)

// A spec is a case as its keys describe it.
type spec struct {
	Case
	measure []string
	// kind is the key that says what is measured.
	kind string

	command timer.Command
	python  timer.Python
	cpp     timer.CPP
	golang  timer.Go
	setup   string
}

// A key is one word of a suite file. Each is also a flag of count or time, where that has one.
type key struct {
	// field points at where its value goes; the type says what the value may be.
	field any
	// isTarget marks the keys that say what is measured.
	isTarget bool
	// needs lists the targets, or the measure, without which the key would be ignored.
	needs string
}

func (s *spec) keys() map[string]key {
	const python, cxx = "python python-file", "cpp c"
	t, counting, timing := &s.Timer, &s.Timer.Counting, &s.Timer.Timing
	target := func(field any) key { return key{field: field, isTarget: true} }
	with := func(needs string, field any) key { return key{field: field, needs: needs} }
	return map[string]key{
		"name": {field: &s.Name}, "stage": {field: &s.Stage}, "params": {},
		"label": {field: &s.Label}, "sub-label": {field: &s.SubLabel},
		"description": {field: &s.Description}, "variant": {field: &s.Variant},
		"measure": {field: &s.measure}, "limit": {field: &s.Limits},
		"threads": {field: &t.Threads}, "warmup": {field: &t.Warmup}, "timeout": {field: &t.Timeout},
		"env": {field: (*environment)(&t.Env)}, "inherit-env": {field: &t.InheritEnv},

		"check": {field: (*script)(&s.check.args)}, "check-runs": with("check", &s.check.runs),
		"max-delta": with("check", &s.check.maxDelta), "total-delta": with("check", &s.check.totalDelta),

		"command": target((*words)(&s.command.Args)),
		"stdin":   with("command", &s.command.Stdin), "only": with("command", &s.command.Only),

		"number": with(python+" "+cxx+" go", &t.Number), "setup": with(python+" "+cxx, &s.setup),

		"python": target(&s.python.Stmt), "python-file": target(&s.python.File),
		"global": with(python, &s.python.Globals), "globals": with(python, &s.python.Pickle),
		"interpreter": with(python, &s.python.Interpreter), "python-frames": with(python, &s.python.Frames),

		"cpp": target(&s.cpp.Stmt), "c": target(&s.cpp.Stmt),
		"global-setup": with(cxx, &s.cpp.GlobalSetup), "compiler": with(cxx, &s.cpp.Compiler),
		"cflags": with(cxx, (*words)(&s.cpp.CFlags)), "ldflags": with(cxx, (*words)(&s.cpp.LDFlags)),

		"go": target(&s.golang.Package), "bench": with("go", &s.golang.Bench),
		"go-flags": with("go", (*words)(&s.golang.Flags)), "go-gc": with("go", &s.golang.GC),

		"no-baseline": with("count", &counting.NoBaseline), "repeats": with("count", &counting.Repeats),
		"stacks": with("count", &counting.Stacks), "cache-sim": with("count", &counting.CacheSim),
		"branch-sim": with("count", &counting.BranchSim), "valgrind": with("count", &counting.Valgrind),
		"valgrind-arg": with("count", &counting.ValgrindArgs),

		"clock": with("time", &timing.Clock), "runs": with("time", &timing.Runs),
		"time-limit": with("time", &timing.Limit), "cpu": with("time", &timing.CPUs),
		"prepare": with("time", (*shellLine)(&timing.Prepare)), "cleanup": with("time", (*shellLine)(&timing.Cleanup)),
		"before": with("time", (*shellLine)(&s.hooks.Before)), "after": with("time", (*shellLine)(&s.hooks.After)),
		"record-memory": with("time", &s.hooks.RecordMemory), "itt": with("time", &s.hooks.ITT),
		"emon": with("time", &s.hooks.EMON),
	}
}

// readCase makes the case of one table and one choice of its parameters.
func readCase(own, defaults table, d decoder) (*Case, error) {
	s := &spec{measure: []string{"count"}}
	keys := s.keys()
	if err := s.findKind(own, keys); err != nil {
		return nil, err
	}
	// A key that needs another is read after it. A default that does not fit this case is left out.
	for _, dependent := range []bool{false, true} {
		for i, t := range []table{defaults, own} {
			for _, name := range t.keys() {
				k := keys[name]
				if k.field == nil || dependent != (k.needs != "") {
					continue
				}
				if s.has(k.needs) {
					if err := d.assign(k.field, t.values[name]); err != nil {
						return nil, errorAt(t.lineOf(name), "%s %w", name, err)
					}
				} else if i > 0 {
					return nil, errorAt(t.lineOf(name), "%s goes with %s", name, describeNeeds(k.needs))
				}
			}
		}
		if err := s.readMeasure(); err != nil {
			return nil, errorAt(cmp.Or(own.lines["measure"], defaults.lines["measure"], own.line), "%w", err)
		}
	}
	if err := s.finish(d); err != nil {
		return nil, errorAt(own.lineOf(s.kind), "%w", err)
	}
	s.definition = fmt.Sprint(defaults.values, own.values)
	c := s.Case
	return &c, nil
}

// findKind checks the names of a case's keys, and finds the one that says what is measured.
func (s *spec) findKind(t table, keys map[string]key) error {
	for _, name := range t.keys() {
		k, known := keys[name]
		switch {
		case slices.Contains([]string{"build", "build-timeout", "share"}, name):
			return errorAt(t.lineOf(name), "%s belongs to the whole suite: move it above the first [[case]]", name)
		case !known:
			return unknownKey(t, name, slices.Collect(maps.Keys(keys)))
		case k.isTarget && s.kind != "":
			return errorAt(t.lineOf(name), "a case has one target, and this has %s and %s", s.kind, name)
		case k.isTarget:
			s.kind = name
		}
	}
	if s.kind == "" {
		return errorAt(t.line, "this case has nothing to measure: give it command, python, python-file, cpp, c or go")
	}
	return nil
}

func (s *spec) has(needs string) bool {
	if needs == "check" {
		return len(s.check.args) > 0
	}
	return needs == "" || slices.Contains(strings.Fields(needs), s.kind) || slices.Contains(s.measure, needs)
}

func describeNeeds(needs string) string {
	if needs == "count" || needs == "time" {
		return fmt.Sprintf("%q in measure", needs)
	}
	return strings.ReplaceAll(needs, " ", " or ")
}

func (s *spec) readMeasure() error {
	s.Count, s.Time = slices.Contains(s.measure, "count"), slices.Contains(s.measure, "time")
	if len(s.measure) == 0 || slices.ContainsFunc(s.measure, func(m string) bool { return m != "count" && m != "time" }) {
		return errors.New(`measure must list "count", "time" or both`)
	}
	return nil
}

// finish names the case and makes its target.
func (s *spec) finish(d decoder) error {
	subject := strings.Join(s.command.Args, " ") + s.python.Stmt + s.python.File + s.cpp.Stmt + s.golang.Package
	if strings.TrimSpace(subject) == "" {
		return fmt.Errorf("%s is empty", s.kind)
	}
	named := s.Name != "" || d.suffix != ""
	s.Name = cmp.Or(s.Name, strings.Join(strings.Fields(subject), " ")) + d.suffix
	s.Params = d.texts()
	expandHome(&s.command.Stdin, &s.python.File, &s.python.Pickle, &s.python.Interpreter, &s.cpp.Compiler,
		&s.golang.Package, &s.Timer.Counting.Valgrind)
	expandHomeIn(s.command.Args, s.check.args, s.cpp.CFlags, s.cpp.LDFlags)
	s.Timer.Counting.Cycles = new(false) // a timing must run alone, so only measure asks for one

	s.command.Labels, s.python.Labels, s.cpp.Labels, s.golang.Labels = s.Labels, s.Labels, s.Labels, s.Labels
	s.python.Setup, s.cpp.Setup, s.golang.Bench = s.setup, s.setup, cmp.Or(s.golang.Bench, ".")
	if !named && len(s.Params) == 0 {
		s.golang.Name = "" // benchmarks have names of their own
	}
	s.Targets = []timer.Target{map[string]timer.Target{
		"command": s.command, "python": s.python, "python-file": s.python,
		"cpp": s.cpp, "c": timer.C(s.cpp), "go": s.golang,
	}[s.kind]}
	return nil
}

// globals are the variables of a Python case.
type globals = map[string]json.RawMessage
