package python

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/target/editable"
	"github.com/govgrind/govgrind/result"
)

//go:embed outside.py
var outsideScript string

// Follow implements target.Follower.
func (t *Spec) Follow(ctx context.Context, tree *target.Tree, env []string) ([]string, []result.Warning) {
	return editable.Follow(ctx, tree, cmp.Or(t.Interpreter, "python3"), env)
}

// Audit implements target.Auditor. It warns of each module that the tree holds, but that the code
// imports from elsewhere.
func (t *Spec) Audit(ctx context.Context, tree *target.Tree, env []string, _ *result.Result, _ []string) []result.Warning {
	question, _ := json.Marshal(map[string]any{ // strings cannot fail
		"code": []string{t.Setup, t.SetupEach, t.Stmt}, "script": t.File,
		"root": tree.Root, "folders": tree.ModuleFolders(),
	})
	python := exec.Command(cmp.Or(t.Interpreter, "python3"), "-B", "-c", outsideScript)
	python.Dir, python.Env, python.Stdin = tree.Dir, append(os.Environ(), env...), bytes.NewReader(question)
	var origins map[string]string
	editable.Ask(ctx, python, &origins)
	var warnings []result.Warning
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		warnings = append(warnings, target.ChangeHidden("%s is imported from %s, not from the repository, so a change to it "+
			"is hidden: install it with `pip install -e`, or put its folder on PYTHONPATH", name, origins[name]))
	}
	return warnings
}
