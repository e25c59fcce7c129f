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
	layout                               int
}

// submit writes a request to the shared folder, and returns its name, which has eight characters.
func (py *interpreter) submit(r request) (string, error) {
	name, frames := fmt.Sprintf("%08d", py.requests.Add(1)), ""
	if r.frames {
		frames = "yes"
	}
	layout := ""
	if r.layout > 0 {
		layout = strconv.Itoa(r.layout)
	}
	fields := []string{
		r.stmt, r.setup, r.script, r.globals, r.pickle, py.searchPath, strconv.Itoa(py.ws.Threads),
		fmt.Sprintf("%019d", r.number), fmt.Sprintf("%019d", r.warmup), frames, layout,
	}
	return name, os.WriteFile(filepath.Join(py.shared.Name(), name), []byte(strings.Join(fields, "\x00")), 0o600)
}

// reply returns what the harness wrote about a request under a heading such as "error", if anything.
func (py *interpreter) reply(name, kind string) string {
	text, _ := os.ReadFile(filepath.Join(py.shared.Name(), name+"."+kind))
	return strings.TrimSpace(string(text))
}

// failure explains why the process of a request ended as it did, given what it printed.
func (py *interpreter) failure(name string, ending error, output string) error {
	env := append(py.env.List(), py.ws.Env.With().List()...)
	if message := py.reply(name, "error"); message != "" {
		return errors.New(message + target.EnvironmentHint(message, env))
	}
	return fmt.Errorf("the interpreter exited or crashed: %w%s", ending, target.EnvironmentHint(output, env))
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
