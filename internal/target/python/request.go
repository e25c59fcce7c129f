package python

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
)

// The harness reaches both folders through /proc, so that their names cannot move its heap.
const (
	sharedDir  = "/proc/self/fd/5"
	currentDir = "/proc/self/cwd"
)

// A request is what the harness's class Case reads.
type request struct {
	stmt, setup, script, globals, pickle string
	number, warmup                       int64
	frames                               bool
}

// submit writes a request to the shared folder, and returns its name, which has eight characters.
func (py *interpreter) submit(r request) (string, error) {
	name, frames := fmt.Sprintf("%08d", py.requests.Add(1)), ""
	if r.frames {
		frames = "yes"
	}
	fields := []string{
		r.stmt, r.setup, r.script, r.globals, r.pickle, py.searchPath, strconv.Itoa(py.ws.Threads),
		fmt.Sprintf("%019d", r.number), fmt.Sprintf("%019d", r.warmup), frames,
	}
	return name, os.WriteFile(filepath.Join(py.shared.Name(), name), []byte(strings.Join(fields, "\x00")), 0o600)
}

// outcome returns the harness's reply to a request. The process ended as ending says.
func (py *interpreter) outcome(name string, ending error) (string, error) {
	path := filepath.Join(py.shared.Name(), name)
	if text, err := os.ReadFile(path + ".error"); err == nil {
		message := strings.TrimSpace(string(text))
		if strings.Contains(message, "environ") || strings.Contains(message, "ImportError") {
			message += "\n(" + target.EnvironmentHint + ")"
		}
		return "", errors.New(message)
	}
	if ending != nil {
		return "", fmt.Errorf("the interpreter exited or crashed: %w\n(%s)", ending, target.EnvironmentHint)
	}
	reply, err := os.ReadFile(path + ".done")
	if err != nil {
		return "", errors.New("the code exited the interpreter, so it cannot be measured")
	}
	return string(reply), nil
}

// portable spells a user's path without the name of the workspace's folder.
func portable(ws *target.Workspace, path string) string {
	if path == "" {
		return ""
	}
	path = ws.Path(path)
	if relative, err := filepath.Rel(ws.Dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(currentDir, relative)
	}
	return path
}
