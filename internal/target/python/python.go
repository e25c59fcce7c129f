// Package python measures statements and scripts in CPython.
package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
)

// A Spec is a statement or a script, with what it needs.
type Spec struct {
	Stmt        string
	File        string
	Setup       string
	Globals     map[string]json.RawMessage
	Pickle      string
	Interpreter string
	Frames      bool
}

type snippet struct {
	*interpreter
	request request
	frames  bool
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN\pM_]*$`)

// Prepare finds the interpreter, and checks what can be checked without running the code.
func (t Spec) Prepare(ctx context.Context, ws *target.Workspace) ([]target.Case, error) {
	request, err := t.request(ws)
	if err != nil {
		return nil, err
	}
	type key struct{ name string }
	python, err := target.Shared(ws, key{t.Interpreter}, func() (*interpreter, error) {
		return findInterpreter(ctx, ws, t.Interpreter)
	})
	if err != nil {
		return nil, err
	}
	if t.Frames && python.minor < 12 {
		return nil, fmt.Errorf("--python-frames needs CPython 3.12 or later, and this is %s: "+
			"choose another with --interpreter", python.version)
	}
	return []target.Case{&snippet{python, request, t.Frames}}, nil
}

func (t Spec) request(ws *target.Workspace) (r request, err error) {
	if t.File != "" && t.Stmt != "" {
		return r, errors.New("give a statement or a file, not both")
	}
	if strings.ContainsRune(t.Stmt+t.Setup, 0) {
		return r, errors.New("the code holds a NUL character: write it as \\0")
	}
	for name := range t.Globals {
		if !identifier.MatchString(name) {
			return r, fmt.Errorf("the global %q is not a Python name", name)
		}
	}
	for _, path := range []string{t.File, t.Pickle} {
		if _, err := os.Stat(ws.Path(path)); err != nil {
			return r, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
	}
	r = request{stmt: dedent(t.Stmt), setup: dedent(t.Setup), script: portable(ws, t.File), pickle: portable(ws, t.Pickle)}
	if len(t.Globals) > 0 {
		text, err := json.Marshal(t.Globals)
		if err != nil {
			return r, fmt.Errorf("a global is not JSON: %w", err)
		}
		r.globals = string(text)
	}
	return r, nil
}

func (s *snippet) Describe() target.Description {
	about := target.Description{
		Harness:   true,
		Toolchain: map[string]string{"python": "CPython " + s.version},
		Baseline:  fmt.Sprint(s.identity, s.frames, s.request.script != ""),
		Warnings:  s.warnings,
	}
	if s.frames {
		about.Toolchain["python_frames"] = "yes"
	}
	return about
}

func (s *snippet) Native(context.Context) (*exec.Cmd, error) {
	name, err := s.submit(s.request)
	if err != nil {
		return nil, err
	}
	return s.command("govgrind_native", name), nil
}

// dedent removes the blank lines around code, and the indentation that all its lines share.
func dedent(code string) string {
	code = strings.ReplaceAll(strings.TrimPrefix(code, "\ufeff"), "\r\n", "\n")
	lines := strings.Split(strings.TrimRight(code, " \t\n"), "\n")
	for len(lines) > 1 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	margin := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return strings.Join(lines, "\n")
}
