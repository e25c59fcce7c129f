package suite

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/result"
	"github.com/govgrind/govgrind/timer"
)

//go:embed outside.py
var outsideScript string

// outsideCode warns if a relocated case ran other code than the tree's, which is then the same in
// every state. The result is that of the target.
func (m *relocator) outsideCode(ctx context.Context, c *Case, target timer.Target, r *result.Result) []string {
	var paths []string
	// Without a profile, it was not counted, or the comparison will report why it cannot be read.
	if profile, err := r.GrossProfile(callgrind.Options{}); err == nil {
		for _, row := range profile.Rows {
			paths = append(paths, row.Object, row.File)
		}
	}
	for _, path := range paths {
		if filepath.IsAbs(path) && m.tree.Bypasses(path) {
			return []string{"code from your own " + path + " ran in the temporary tree, so a change to it is hidden: " +
				"let the case run what `build` makes, by a relative path"}
		}
	}
	switch t := target.(type) {
	case timer.Python:
		return m.outsideImports(ctx, c, t)
	case timer.Command:
		searches := func(setting string) bool { return strings.Contains(setting, m.tree.Root) }
		if r.Error == "" && !slices.ContainsFunc(paths, m.holds) && !m.namesCode(t) &&
			!slices.ContainsFunc(only(c.Timer.Env, runVariables), searches) {
			return []string{"the command names no program or source file of the repository, and none was seen to run, " +
				"so a change to the code is hidden: let the case run what `build` makes, by a relative path"}
		}
	}
	return nil
}

func (m *relocator) holds(path string) bool {
	return strings.HasPrefix(path+"/", m.tree.Root+"/")
}

// moduleFolders are where a Python project keeps its top-level modules.
func (m *relocator) moduleFolders() []string {
	dir := m.tree.Translate(m.dir)
	return []string{dir, filepath.Join(dir, "src"), m.tree.Root, filepath.Join(m.tree.Root, "src")}
}

// namesCode reports whether a command mentions a program, a source file, a folder or a Python
// module of the tree. Its data does not count.
func (m *relocator) namesCode(command timer.Command) bool {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n=:;,'\"()<>|&", r) }
	words := append(slices.Clone(command.Args), command.Stdin)
	for _, word := range append(strings.FieldsFunc(strings.Join(words, " "), separates), words...) {
		paths := []string{word}
		if dir := m.tree.Translate(m.dir); word != "" && !filepath.IsAbs(word) {
			paths = []string{filepath.Join(dir, word)}
			if module, _, _ := strings.Cut(word, "."); module != "" && strings.HasPrefix(filepath.Base(command.Args[0]), "python") {
				for _, folder := range m.moduleFolders() {
					paths = append(paths, filepath.Join(folder, module), filepath.Join(folder, module+".py"))
				}
			}
		}
		for _, path := range paths {
			info, err := os.Stat(path)
			if err == nil && m.holds(path) && (info.Mode()&0o111 != 0 || worktree.IsSource(path)) {
				return true
			}
		}
	}
	return false
}

// outsideImports warns of each module that the tree holds, and that a case imports from elsewhere.
func (m *relocator) outsideImports(ctx context.Context, c *Case, t timer.Python) (warnings []string) {
	question, _ := json.Marshal(map[string]any{
		"code": []string{t.Setup, t.Stmt}, "script": t.File, "root": m.tree.Root, "folders": m.moduleFolders(),
	})
	ask := exec.Command(interpreterOf(t), "-B", "-c", outsideScript)
	ask.Dir, ask.Env, ask.Stdin = c.Timer.Dir, append(os.Environ(), c.Timer.Env...), bytes.NewReader(question)
	var origins map[string]string
	askPython(ctx, ask, &origins)
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		warnings = append(warnings, fmt.Sprintf("%s is imported from %s, not from the repository, so a change to it is "+
			"hidden: install it with `pip install -e`, or put its folder on PYTHONPATH", name, origins[name]))
	}
	return warnings
}
