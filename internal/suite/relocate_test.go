package suite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/internal/git/gittest"
	"github.com/govgrind/govgrind/internal/testenv"
)

// atHead returns a bench that holds the built HEAD of the repository at root.
func atHead(t *testing.T, root string) *bench {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	s, err := Load(filepath.Join(root, FileName))
	if err != nil {
		t.Fatal(err)
	}
	r := quietRunner(t, 1)
	r.CheckOnly = true
	b, commits, err := r.openBench(t.Context(), s, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.close)
	if _, err := b.visit(t.Context(), commits[0], "HEAD"); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestEditableInstallsFollowTheTree(t *testing.T) {
	testenv.Need(t, "python3", "python3")
	repo := gittest.New(t, `mkdir -p src/inner lib/plain plugin extra; echo .venv >.gitignore
		echo 'state = "old"' | tee src/__init__.py src/inner/__init__.py lib/plain/__init__.py >plugin/__init__.py
		printf '[[case]]\npython = "pass"\ninterpreter = ".venv/bin/python"' >govgrind.toml; commit
		sed -i s/old/new/ $(git ls-files '*.py'); python3 -m venv --without-pip .venv; root=$PWD; cd .venv/lib/*/site-packages
		echo "MAPPING = {'mine': '$root/src', 'mine.inner': '$root/src/inner', 'mine.extra': '$root/extra',
			'plain': '$root/lib/plain', 'space.plugin': '$root/plugin', 'other': '/elsewhere'}" >__editable___finder.py
		echo "paths = ['$root/src']" >_hook_editable.py; echo "paths = ['/elsewhere']" >_other_editable.py
		echo 'import __editable___finder, _hook_editable, _other_editable' >editable.pth`)
	b := atHead(t, repo.Root)
	moved, warnings := b.relocate(t.Context(), b.suite.Cases[0])
	got := gittest.Run(t, moved.Timer.Dir, moved.Timer.Env[len(moved.Timer.Env)-1]+` .venv/bin/python -c '
import mine.inner, plain, space.plugin
print(mine.state, mine.inner.state, plain.state, space.plugin.state)'`)
	if got != "old old old old" {
		t.Errorf("the packages are %s", got)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "_hook_editable") || !strings.Contains(warnings[1], "mine.extra") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestVariablesFollowTheTree(t *testing.T) {
	repo := gittest.New(t, `mkdir inc; echo old >inc/h; echo .venv >.gitignore; cat >govgrind.toml <<'END'
build = 'cat $CPATH/h >built; test -e $VIRTUAL_ENV/pyvenv.cfg; test -e $CARGO_HOME'
[[case]]
c = "f()"
check = 'grep old built; grep old $RUBYLIB/h'
[[case]]
command = "true"
[[case]]
command = "false"
inherit-env = true
[[case]]
go = "."
END
		commit; echo new >inc/h; mkdir .venv .cargo; echo >.venv/pyvenv.cfg`)
	for name, folder := range map[string]string{"CPATH": "inc", "RUBYLIB": "inc", "VIRTUAL_ENV": ".venv", "CARGO_HOME": ".cargo"} {
		t.Setenv(name, filepath.Join(repo.Root, folder))
	}
	b := atHead(t, repo.Root)
	if r := b.run(t.Context(), b.suite.Cases[:1], nil, "")[0][0]; !r.Check.Passed {
		t.Error(r.Error)
	}
	// For each case: whether it gets CPATH, whether it gets RUBYLIB, and how many warnings.
	for i, want := range []string{"true false 0", "false false 0", "true true 0", "false false 1"} {
		moved, warnings := b.relocate(t.Context(), b.suite.Cases[i])
		has := func(name string) bool { return slices.Contains(moved.Timer.Env, name+"="+b.tree.Root+"/inc") }
		if got := fmt.Sprint(has("CPATH"), has("RUBYLIB"), len(warnings)); got != want {
			t.Errorf("case %d has %q and the warnings %q", i, moved.Timer.Env, warnings)
		}
	}
}
