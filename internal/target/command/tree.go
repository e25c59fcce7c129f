package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/target/editable"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/result"
)

// Follow implements target.Follower, since any command may turn out to run Python.
func (t *Spec) Follow(ctx context.Context, tree *target.Tree, env []string) ([]string, []result.Warning) {
	interpreter := "python3"
	if t.isPython() {
		interpreter = t.Args[0]
	} else if folder := filepath.Dir(t.Args[0]); strings.HasSuffix(folder, "bin") { // a script of a virtual environment
		interpreter = filepath.Join(folder, interpreter)
	}
	return editable.Follow(ctx, tree, interpreter, env)
}

func (t *Spec) isPython() bool { return strings.HasPrefix(filepath.Base(t.Args[0]), "python") }

// Audit implements target.Auditor. It warns of a command that has nothing to do with the tree.
func (t *Spec) Audit(_ context.Context, tree *target.Tree, env []string, r *result.Result, paths []string) []result.Warning {
	searchesTree := func(setting string) bool { return strings.Contains(setting, tree.Root) }
	if r.Error != "" || slices.ContainsFunc(paths, tree.Holds) || t.namesCode(tree) ||
		slices.ContainsFunc(target.Among(env, target.RunVariables), searchesTree) {
		return nil
	}
	return []result.Warning{target.ChangeHidden("the command names no program or source file of the repository, and " +
		"none was seen to run, so a change to the code is hidden: let the case run what `build` makes, by a relative path")}
}

// namesCode reports whether the command mentions a program, a source file, a folder or a Python
// module of the tree. A file of data does not count.
func (t *Spec) namesCode(tree *target.Tree) bool {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n=:;,'\"()<>|&", r) }
	words := append(slices.Clone(t.Args), t.Stdin)
	for _, word := range append(strings.FieldsFunc(strings.Join(words, " "), separates), words...) {
		paths := []string{word}
		if word != "" && !filepath.IsAbs(word) {
			paths = []string{filepath.Join(tree.Dir, word)}
			if module, _, _ := strings.Cut(word, "."); module != "" && t.isPython() {
				for _, folder := range tree.ModuleFolders() {
					paths = append(paths, filepath.Join(folder, module), filepath.Join(folder, module+".py"))
				}
			}
		}
		for _, path := range paths {
			info, err := os.Stat(path)
			if err == nil && tree.Holds(path) && (info.Mode()&0o111 != 0 || worktree.IsSource(path)) {
				return true
			}
		}
	}
	return false
}
