// Package command measures a whole program, with its threads and child processes.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
)

// A Spec is a command line.
type Spec struct {
	Args  []string
	Stdin string
	Only  string
}

type command struct {
	Spec
	ws        *target.Workspace
	path      string
	nativeEnv []string
	stdin     *os.File
	// used says that a run has had the input.
	used bool
}

// Prepare finds the program and opens its input.
func (t Spec) Prepare(_ context.Context, ws *target.Workspace) ([]target.Case, error) {
	if len(t.Args) == 0 {
		return nil, errors.New("the command is empty")
	}
	c := &command{Spec: t, ws: ws}
	c.nativeEnv = slices.Clip(c.env().List())
	var err error
	if c.path, err = ws.LookPath(t.Args[0]); err != nil {
		return nil, err
	}
	if t.Stdin != "" {
		if c.stdin, err = target.Shared(ws, c, c.openInput); err != nil {
			return nil, fmt.Errorf("standard input: %w", err)
		}
	}
	return []target.Case{c}, nil
}

func (c *command) openInput() (*os.File, error) {
	if info, err := os.Stat(c.ws.Path(c.Stdin)); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", c.Stdin)
	}
	return os.Open(c.ws.Path(c.Stdin))
}

func (c *command) Describe() target.Description {
	return target.Description{Toolchain: map[string]string{"only": c.Only}}
}

func (c *command) Native(context.Context) (*exec.Cmd, error) {
	cmd := &exec.Cmd{Path: c.path, Args: c.Args, Env: c.nativeEnv, Dir: c.ws.Dir}
	return cmd, c.connect(cmd)
}

// env has the pins for a command that turns out to be Python.
func (c *command) env() target.Variables {
	pins := []string{"PYTHONHASHSEED=0"} // the order of sets
	if c.ws.Valgrind != nil {
		pins = append(pins, "PYTHONDONTWRITEBYTECODE=1") // the next count would find bytecode that this one lacked
	}
	return c.ws.Env.With(pins...)
}

// connect gives a run its input, from the start, and its output.
func (c *command) connect(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = c.ws.Output, c.ws.Output
	if c.stdin == nil {
		return nil
	}
	if _, err := c.stdin.Seek(0, io.SeekStart); err != nil && c.used {
		return fmt.Errorf("%s can be read only once: save it to a file for more than one run", c.Stdin)
	}
	cmd.Stdin, c.used = c.stdin, true
	return nil
}

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// quote writes a command line as a shell would read it.
func quote(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; !plainWord.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
