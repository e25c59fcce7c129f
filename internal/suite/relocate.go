package suite

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	commandtarget "github.com/govgrind/govgrind/internal/target/command"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/timer"
)

// A relocator points cases at a temporary tree. Whatever still led to the user's tree would give
// both sides the same code, and hide every change.
type relocator struct {
	tree *worktree.Tree
	// dir is the folder of the cases in the user's tree.
	dir string
	// editable remembers what findEditable found for each interpreter, in the tree's present state.
	editable map[string]editable
}

// relocate returns the case as it runs in the tree, and warnings about what it could not lead there.
func (m *relocator) relocate(ctx context.Context, c *Case) (moved *Case, warnings []string) {
	moved = new(*c)
	moved.Timer.Dir = m.tree.Translate(m.dir)
	user := m.tree.Environ()
	moved.check.args, moved.check.env = m.translateAll(c.check.args), user
	moved.Targets = nil
	passed := runVariables
	var folders []string
	for _, target := range c.Targets {
		target = m.relocateTarget(target)
		moved.Targets = append(moved.Targets, target)
		found := m.findEditable(ctx, interpreterOf(target))
		folders, warnings = append(folders, found.folders...), append(warnings, found.warnings...)
		switch target.(type) {
		case timer.C, timer.CPP:
			passed += " " + compilerVariables
		case timer.Go:
			for _, setting := range only(user, goVariables+" "+compilerVariables) {
				name, _, _ := strings.Cut(setting, "=")
				warnings = append(warnings, name+" leads go into your own tree, so a change there is hidden: unset it")
			}
		}
	}
	if !c.Timer.InheritEnv {
		user = only(user, passed)
	}
	moved.Timer.Env = slices.Concat(user, m.environment(c.Timer.Env, folders))
	return moved, warnings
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
		t.Globals = maps.Clone(t.Globals)
		for name, value := range t.Globals {
			t.Globals[name] = []byte(m.tree.Translate(string(value)))
		}
		return t
	case timer.CPP:
		t.CFlags, t.LDFlags = m.translateAll(t.CFlags), m.translateAll(t.LDFlags)
		translate(&t.Stmt, &t.Setup, &t.GlobalSetup, &t.Compiler)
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

// The variables by which a measured process, a C compiler and the go command find code.
const (
	runVariables      = "PATH LD_LIBRARY_PATH PYTHONPATH PERL5LIB NODE_PATH"
	compilerVariables = "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH"
	goVariables       = "GOWORK GOFLAGS CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS PKG_CONFIG_PATH"
)

// only returns the settings of env whose names are among the words of names.
func only(env []string, names string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return !slices.Contains(strings.Fields(names), name)
	})
}

// environment returns a case's settings, and then a PYTHONPATH that ends with the editable folders.
func (m *relocator) environment(settings, editable []string) []string {
	var env []string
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
