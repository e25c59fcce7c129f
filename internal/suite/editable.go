package suite

import (
	"cmp"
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
	"time"

	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/timer"
)

//go:embed editable.py
var editableScript string

// An editable says how an interpreter's editable installs of the user's tree are led into another.
type editable struct {
	// folders go on PYTHONPATH, once translated. The warnings name what they do not cover.
	folders, warnings []string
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

// askPython runs a script that prints JSON. A failure leaves the answer as it was: the case that
// needs the interpreter reports that.
func askPython(ctx context.Context, ask *exec.Cmd, answer any) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if out, err := proc.Output(ctx, ask); err == nil {
		_ = json.Unmarshal(out, answer)
	}
}

// findEditable asks an interpreter what it imports from the user's tree.
func (m *relocator) findEditable(ctx context.Context, interpreter string) editable {
	found, known := m.editable[interpreter]
	if known || interpreter == "" {
		return found
	}
	// -E leaves PYTHONPATH out, and the script drops the current folder before it imports anything.
	ask := exec.Command(interpreter, "-B", "-E", "-c", editableScript)
	ask.Dir = m.tree.Translate(m.dir)
	var answer struct {
		Folders        []string
		Renamed, Fixed map[string]string
	}
	askPython(ctx, ask, &answer)
	elsewhere := func(text string) bool { return m.tree.Translate(text) == text }
	hidden := func(name string) {
		found.warnings = append(found.warnings, "the editable install "+name+
			" imports from your own tree, so a change there is hidden: let `build` make the virtual environment")
	}
	found.folders = slices.DeleteFunc(answer.Folders, elsewhere)
	links := m.tree.Scratch(fmt.Sprint("packages-", len(m.editable)))
	_ = os.RemoveAll(links) // an earlier state's
	for name, folder := range answer.Renamed {
		if !elsewhere(folder) &&
			worktree.Link(m.tree.Translate(folder), filepath.Join(links, strings.ReplaceAll(name, ".", "/"))) != nil {
			hidden(name)
		}
	}
	if _, err := os.Stat(links); err == nil {
		found.folders = append(found.folders, links)
	}
	for _, name := range slices.Sorted(maps.Keys(answer.Fixed)) {
		if !elsewhere(answer.Fixed[name]) {
			hidden(name)
		}
	}
	m.editable[interpreter] = found
	return found
}
