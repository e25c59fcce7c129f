package suite

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/internal/hook"
	"github.com/govgrind/govgrind/internal/testenv"
	"github.com/govgrind/govgrind/result"
	"github.com/govgrind/govgrind/timer"
)

func load(t testing.TB, text string) (*Suite, error) {
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func mustLoad(t testing.TB, text string) *Suite {
	t.Helper()
	s, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func names(cases []*Case) (names []string) {
	for _, c := range cases {
		names = append(names, c.Name)
	}
	return names
}

func TestFormatV1(t *testing.T) {
	s, err := Load("../../testdata/formats/v1/govgrind.toml")
	if err != nil {
		t.Fatal(err)
	}
	named := func(name string) result.Labels { return result.Labels{Name: name} }
	parse := func(size string) timer.Target {
		args := []string{"./parser", "--size", size, "${HOME}"}
		return timer.Command{Labels: named("parse/" + size), Args: args, Stdin: "input-" + size + ".txt", Only: "parse*"}
	}
	var targets []timer.Target
	for _, c := range s.Cases {
		targets = append(targets, c.Targets...)
	}
	first, sort, start := s.Cases[0], s.Cases[2], s.Cases[7]
	for what, pair := range map[string][2]any{
		"targets": {targets, []timer.Target{
			parse("10"), parse("1000"),
			timer.Python{
				Labels: result.Labels{Name: "sort", Label: "sorting", SubLabel: "list", Description: "ascending", Variant: "main"},
				Stmt:   "sorted(xs)", Setup: "xs = list(range(n))", Pickle: "data/globals.pickle",
				Globals:     map[string]json.RawMessage{"n": []byte("1000"), "scale": []byte("2.0"), "words": []byte(`["a"]`)},
				Interpreter: ".venv/bin/python", Frames: true,
			},
			timer.Python{Labels: named("train.py"), File: "train.py"},
			timer.CPP{
				Labels: named("keep(std::to_string(n))"), Stmt: "keep(std::to_string(n))", Setup: "int n = 12345;",
				GlobalSetup: "#include <string>", Compiler: "clang++", CFlags: []string{"-O3", "-DNAME=a b"}, LDFlags: []string{"-lm"},
			},
			timer.C{Labels: named("keep(1)"), Stmt: "keep(1)"},
			timer.Go{Package: "./...", Bench: "Parse", Flags: []string{"-tags", "fast"}, GC: true},
			timer.Command{Labels: named("start"), Args: []string{"./server", "--once"}},
		}},
		"build":  {s.Build, Build{Args: Shell("make -s"), Dir: s.Dir, Timeout: 10 * time.Minute}},
		"share":  {s.Share, []string{filepath.Join(s.Dir, "data")}},
		"limits": {fmt.Sprint(s.limitsOf(first), s.limitsOf(sort), s.limitsOf(start)), "[Ir=500] [2% time=10%] [time=10%]"},
		"check":  {first.check, check{[]string{"./parser", "--self-test"}, 3, new(1e-5), new(1.0), nil}},
		"case":   {[]any{first.Params["size"], sort.Stage, start.Count, start.Time}, []any{"10", "fit", false, true}},
		"command": {first.Timer, timer.Timer{
			Env: []string{"MODE=fast", "SIZE=10"}, InheritEnv: true, Timeout: 600 * time.Second,
			Counting: timer.CountOptions{Cycles: new(false)},
		}},
		"snippet": {sort.Timer, timer.Timer{
			Number: 100, Threads: 2, Warmup: new(0), Env: []string{"MODE=fast"}, Timeout: time.Minute,
			Counting: timer.CountOptions{
				NoBaseline: true, Repeats: 2, Stacks: true, CacheSim: true, BranchSim: true, Cycles: new(false),
				Valgrind: "/opt/valgrind/bin/valgrind", ValgrindArgs: []string{"--cacheuse=yes"},
			},
		}},
		"timing": {start.Timer.Timing, timer.TimeOptions{
			Clock: cycles.Wall, Runs: 5, Limit: 3 * time.Second, CPUs: []int{0, 1}, Prepare: "rm -f db", Cleanup: "sync",
		}},
		"hooks": {[]hook.Options{sort.hooks, start.hooks}, []hook.Options{
			{ITT: true}, {Before: "echo before", After: "echo after", RecordMemory: true, EMON: true},
		}},
	} {
		if difference := cmp.Diff(pair[1], pair[0], cmp.AllowUnexported(check{}), cmpopts.EquateEmpty()); difference != "" {
			t.Errorf("%s (-want +got):\n%s", what, difference)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const ok = "[[case]]\ncommand = ['true']\n"
	for text, want := range map[string]string{
		ok + "\n# why\ntimeuot = '1s'":                 `:5: unknown key "timeuot"; did you mean "timeout"?`,
		ok + "check_runs = 2":                          `:3: unknown key "check_runs"; did you mean "check-runs"?`,
		ok + "naem = 'x'":                              `:3: unknown key "naem"; did you mean "name"?`,
		"\nbiuld = 'make'\n" + ok:                      `:2: unknown key "biuld"; did you mean "build"?`,
		ok + "[[cases]]\nname = 'x'":                   `:3: unknown key "cases"; did you mean "case"?`,
		ok + "[case.parms]\nn = [1]":                   `:3: unknown key "parms"; did you mean "params"?`,
		"[[case]]\npython = '''\na\nb'''\nsetpu = 'x'": `:5: unknown key "setpu"; did you mean "setup"?`,
		ok + "build = 'make'":                          ":3: build belongs to the whole suite",
		"python = 'x'":                                 ":1: python belongs to a case",
		"[case]\nname = 'x'":                           ":1: write [[case]]",
		ok + "[[case]]\nname = 'x'":                    ":3: this case has nothing to measure",
		ok + "python = 'x'":                            ":3: a case has one target",
		ok + "setup = 'x'":                             ":3: setup goes with python or",
		ok + "before = 'x'":                            `:3: before goes with "time" in measure`,
		ok + "max-delta = 1":                           ":3: max-delta goes with check",
		ok + "measure = ['speed']":                     ":3: measure must list",
		ok + "timeout = 600":                           ":3: timeout must be a positive duration",
		ok + "threads = 0":                             ":3: threads must be a whole number, at least 1",
		ok + "limit = ['lots']":                        `:3: limit is wrong: "lots" is not a limit`,
		ok + "params = { n = [] }":                     ":3: the parameter n must list",
		ok + "params = { n = [1, '1'] }":               ":3: the parameter n must list distinct",
		ok + ok:                                        `:3: the case at line 1 is called "true" too`,
		ok + "name = 'x":                               ":3: ",
		ok + "command = ['false']":                     ":3: key command is already defined",
		"[[case]]\ncommand = []":                       ":2: command is empty",
		"[[case]]\ncommand = 'ls | wc'":                ":2: command runs without a shell",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: the error is %v, want %s", text, err, want)
		}
	}
}

func TestAFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	const text = "[[case]]\nname = 'é'\npython = '''\na\nb'''\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	want := timer.Python{Labels: result.Labels{Name: "é"}, Stmt: "a\nb"}
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		if got := mustLoad(t, saved).Cases[0].Targets[0]; !cmp.Equal(got, want) {
			t.Errorf("%q gave %+v", saved, got)
		}
	}
}

func TestParameters(t *testing.T) {
	s := mustLoad(t, `[[case]]
		name = "f/${n}"
		python = "f(${n}, ${x}, '${other}')"
		number = "${n}"
		[case.params]
		n = [1, 20]
		x = [2.0, "${n}"]
		fixed = true`)
	if got, want := names(s.Cases), []string{"f/1/x=2.0", "f/1/x=${n}", "f/20/x=2.0", "f/20/x=${n}"}; !slices.Equal(got, want) {
		t.Fatalf("the names are %q, want %q", got, want)
	}
	last := s.Cases[3]
	if stmt := last.Targets[0].(timer.Python).Stmt; stmt != "f(20, ${n}, '${other}')" || last.Timer.Number != 20 {
		t.Errorf("the last case runs %s %d times", stmt, last.Timer.Number)
	}
}

func TestAParameterStaysOneWordOfShell(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\$`*;\n{}"))).Draw(t, "value")
		line := decoder{params: map[string]any{"v": value}}.fillShell(`printf '[%s]' ${v} "<${v}>" '(${v})' \"${v}`)
		got, err := exec.Command("sh", "-c", line).Output()
		if want := fmt.Sprintf(`[%s][<%[1]s>][(%[1]s)]["%[1]s]`, value); err != nil || string(got) != want {
			t.Fatalf("%s printed %q, %v", line, got, err)
		}
	})
}

func TestShardsCoverTheSelectionOnce(t *testing.T) {
	const text = "[[case]]\nname = '${n}'\ncommand = 'true'\nparams = { n = [1, 2, 3, 4, 5, 6, 7] }"
	for shards := 1; shards <= 8; shards++ {
		var all []string
		for shard := 1; shard <= shards; shard++ {
			s := mustLoad(t, text)
			if err := s.Select(Selection{regexp.MustCompile("[^3]"), shard, shards}); err != nil {
				t.Fatal(err)
			}
			all = append(all, names(s.Cases)...)
		}
		if slices.Sort(all); strings.Join(all, "") != "124567" {
			t.Errorf("%d shards ran %q", shards, all)
		}
	}
}

func TestTheStartersExamplesLoad(t *testing.T) {
	uncommented := regexp.MustCompile(`(?m)^# (\[\[|[\w-]+ = )`).ReplaceAllString(Starter, "$1")
	if s := mustLoad(t, uncommented); len(s.Cases) != 5 || s.Build.Args == nil {
		t.Errorf("the cases are %q", names(s.Cases))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Starter)
	f.Add("case = [{command = 'a', params = {n = [1, 2]}}]\n[case.x]\n")
	f.Fuzz(func(t *testing.T, text string) {
		var s Suite
		if s.parse([]byte(text)) != nil {
			return
		}
		for _, c := range s.Cases {
			if len(c.Targets) != 1 || c.Targets[0] == nil || c.Name == "" {
				t.Errorf("the case %q has the targets %v", c.Name, c.Targets)
			}
		}
	})
}

func TestALeadingTildeIsTheHome(t *testing.T) {
	t.Setenv("HOME", "/my home")
	var s Suite
	if err := s.parse([]byte(`build = "~/make"
share = ["~/data"]
case = [{command = "~/app ~/in a~/b"}, {python = "~/x", interpreter = "~/python"}]`)); err != nil {
		t.Fatal(err)
	}
	command, python := s.Cases[0].Targets[0].(timer.Command), s.Cases[1].Targets[0].(timer.Python)
	texts := []string{command.Name, python.Stmt, python.Interpreter}
	got := fmt.Sprintf("%q", slices.Concat(s.Build.Args[2:], s.Share, command.Args, texts))
	if got != `["~/make" "/my home/data" "/my home/app" "/my home/in" "a~/b" "~/app ~/in a~/b" "~/x" "/my home/python"]` {
		t.Errorf("got %s", got)
	}
}
