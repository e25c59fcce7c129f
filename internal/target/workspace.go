package target

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/govgrind/govgrind/internal/host"
	"github.com/govgrind/govgrind/internal/valgrind"
)

// A Workspace is what all the targets of one call share.
type Workspace struct {
	// Dir is the absolute path of the folder in which targets are built and run.
	Dir string
	// Temp is a folder that is removed when the call ends.
	Temp string
	// Cache is a folder that outlives the call. Other processes use it at the same time.
	Cache string
	// Env is the environment of measured processes. Build tools get the user's own.
	Env Environment
	// Threads is the size of the target's thread pools.
	Threads int
	// Warmup is how many iterations run before the counted ones; negative leaves it to the target.
	Warmup int
	// Timeout bounds one run of a case.
	Timeout time.Duration
	// Valgrind is nil when nothing will be counted.
	Valgrind *valgrind.Tool
	// ITT asks native harnesses to be able to mark ITT tasks.
	ITT bool
	// Output receives what targets print. It is safe for concurrent use, and never a file, so
	// that a process always writes to a pipe.
	Output io.Writer
	// Progress tells the user about a slow step.
	Progress func(step string)

	mu     sync.Mutex
	shared map[any]any
}

// Shared returns the workspace's value for key, which the first call creates.
// A value that is an io.Closer is closed with the workspace.
func Shared[T any](ws *Workspace, key any, create func() (T, error)) (T, error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if value, ok := ws.shared[key].(T); ok {
		return value, nil
	}
	value, err := create()
	if err != nil {
		return value, err
	}
	if ws.shared == nil {
		ws.shared = make(map[any]any)
	}
	ws.shared[key] = value
	return value, nil
}

// Close closes the shared values.
func (ws *Workspace) Close() error {
	var errs []error
	for _, value := range ws.shared {
		if closer, ok := value.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}

// Identity holds all of the workspace that a count depends on.
func (ws *Workspace) Identity() string {
	return fmt.Sprintf("%s %s %q\n%s\n%q\n%d\n", host.Stamp(ws.Valgrind.Path), ws.Valgrind.Version, ws.Valgrind.Flags,
		host.CPUFeatures(), ws.Env.With().List(), ws.Warmup)
}

// Path resolves a user's path against the workspace's folder.
func (ws *Workspace) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(ws.Dir, name)
}

// LookPath finds a program as a shell in the workspace's folder would.
func (ws *Workspace) LookPath(name string) (string, error) {
	if strings.ContainsRune(name, filepath.Separator) {
		path, err := exec.LookPath(ws.Path(name))
		if cause := errors.Unwrap(err); cause != nil {
			return "", fmt.Errorf("cannot run %s: %w", name, cmp.Or(errors.Unwrap(cause), cause))
		}
		return path, err
	}
	for _, dir := range filepath.SplitList(ws.Env.With()["PATH"]) {
		if path, err := exec.LookPath(ws.Path(filepath.Join(dir, name))); err == nil {
			return path, nil
		}
	}
	if _, err := exec.LookPath(ws.Path(name)); err == nil {
		return "", fmt.Errorf("%s was not found on PATH: for the one in this folder, write ./%[1]s", name)
	}
	return "", fmt.Errorf("%s was not found on PATH", name)
}

// EnvironmentHint follows the message of a target that failed.
const EnvironmentHint = "targets run in a small, fixed environment: add to it with --env or --inherit-env"
