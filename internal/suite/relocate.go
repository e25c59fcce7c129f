package suite

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/govgrind/govgrind/internal/proc"
	commandtarget "github.com/govgrind/govgrind/internal/target/command"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/timer"
)

//go:embed editable.py
var editableScript string

// A relocator points cases at a temporary tree. Whatever still led to the user's tree would give
// both sides the same code, and hide every change.
type relocator struct {
	tree *worktree.Tree
	// dir is the folder of the cases in the user's tree.
	dir string
	// editable remembers what editableFolders found for each interpreter.
	editable map[string][]string
}

func (m *relocator) relocate(ctx context.Context, c *Case) *Case {
	moved := *c
	moved.Timer.Dir = m.tree.Translate(m.dir)
	moved.check.args = m.translateAll(c.check.args)
	moved.Targets = nil
	var editable []string
	for _, target := range c.Targets {
		moved.Targets = append(moved.Targets, m.relocateTarget(target))
		editable = append(editable, m.editableFolders(ctx, interpreterOf(target))...)
	}
	moved.Timer.Env = m.environment(c.Timer.Env, editable)
	return &moved
}

func (m *relocator) relocateTarget(target timer.Target) timer.Target {
	translate := func(fields ...*string) {
		for _, field := range fields {
			*field = m.tree.Translate(*field)
		}
	}
	switch t := target.(type) {
	case timer.Command:
		t.Name, t.Args = cmp.Or(t.Name, commandtarget.Quote(t.Args)), m.translateAll(t.Args)
		translate(&t.Stdin)
		return t
	case timer.Python:
		t.Name = cmp.Or(t.Name, t.File)
		translate(&t.Stmt, &t.File, &t.Setup, &t.Pickle)
		return t
	case timer.CPP:
		t.CFlags, t.LDFlags = m.translateAll(t.CFlags), m.translateAll(t.LDFlags)
		translate(&t.Setup, &t.GlobalSetup)
		return t
	case timer.C:
		cpp, _ := m.relocateTarget(timer.CPP(t)).(timer.CPP)
		return timer.C(cpp)
	case timer.Go:
		t.Flags = m.translateAll(t.Flags)
		translate(&t.Package)
		return t
	}
	return target
}

func (m *relocator) translateAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = m.tree.Translate(text)
	}
	return texts
}

// environment returns a case's variables, after those search paths of the user's that lead into
// their tree.
func (m *relocator) environment(settings, editable []string) []string {
	var env []string
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PERL5LIB", "NODE_PATH"} {
		if value := os.Getenv(name); m.tree.Translate(value) != value {
			env = append(env, name+"="+value)
		}
	}
	pythonPath := os.Getenv("PYTHONPATH")
	for _, setting := range settings {
		if value, set := os.LookupEnv(setting); set && m.tree.Translate(value) != value {
			setting += "=" + value
		}
		if value, ok := strings.CutPrefix(setting, "PYTHONPATH="); ok {
			pythonPath = value
		}
		env = append(env, setting)
	}
	if len(editable) > 0 {
		env = append(env, "PYTHONPATH="+strings.Join(slices.Concat(filepath.SplitList(pythonPath), editable), ":"))
	}
	return m.translateAll(env)
}

// interpreterOf returns the Python that a target may run, if it is likely to run one.
func interpreterOf(target timer.Target) string {
	switch t := target.(type) {
	case timer.Python:
		return cmp.Or(t.Interpreter, "python3")
	case timer.Command:
		if strings.HasPrefix(filepath.Base(t.Args[0]), "python") {
			return t.Args[0]
		} else if strings.HasSuffix(filepath.Dir(t.Args[0]), "bin") { // a script of a virtual environment
			return filepath.Join(filepath.Dir(t.Args[0]), "python3")
		}
		return "python3"
	}
	return ""
}

// editableFolders returns the folders of the user's tree from which an interpreter imports.
func (m *relocator) editableFolders(ctx context.Context, interpreter string) []string {
	folders, known := m.editable[interpreter]
	if known || interpreter == "" {
		return folders
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// -E leaves PYTHONPATH out, and the script drops the current folder before it imports anything.
	ask := exec.Command(interpreter, "-B", "-E", "-c", editableScript)
	ask.Dir = m.dir
	// An interpreter that is missing or broken is reported by the case that needs it.
	if out, err := proc.Output(ctx, ask); err == nil && json.Unmarshal(out, &folders) == nil {
		folders = slices.DeleteFunc(folders, func(folder string) bool { return m.tree.Translate(folder) == folder })
	}
	m.editable[interpreter] = folders
	return folders
}

// mentioned returns the paths in the user's tree that cases may mean by their arguments.
func mentioned(cases []*Case, dir string) []string {
	var words []string
	for _, c := range cases {
		words = append(words, c.check.args...)
		for _, target := range c.Targets {
			switch t := target.(type) {
			case timer.Command:
				words = append(append(words, t.Args...), t.Stdin)
			case timer.Python:
				words = append(words, t.File)
			}
		}
	}
	var paths []string
	for _, word := range words {
		for _, path := range append(strings.Fields(word), word) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			paths = append(paths, path)
		}
	}
	return paths
}
