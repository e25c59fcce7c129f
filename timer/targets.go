package timer

import (
	"encoding/json"
	"strings"

	"github.com/govgrind/govgrind/internal/target/command"
	"github.com/govgrind/govgrind/internal/target/cxx"
	"github.com/govgrind/govgrind/internal/target/python"
	"github.com/govgrind/govgrind/result"
)

// A Command is a program, with its threads and child processes. It has no baseline.
type Command struct {
	result.Labels
	// Args starts with the program.
	Args []string
	// Stdin is a file to read as standard input. The default is an empty input.
	Stdin string
	// Only restricts the count to what runs inside this function. It may hold * and ?.
	Only string
}

func (c Command) plan() plan {
	t := command.Target{Args: c.Args, Stdin: c.Stdin, Only: c.Only}
	name := command.Quote(c.Args)
	if c.Stdin != "" {
		name += " < " + command.Quote([]string{c.Stdin})
	}
	if c.Only != "" {
		name += " (only " + c.Only + ")"
	}
	return plan{t, result.Command, c.Labels, name}
}

// Python is a statement for CPython 3.8 or later.
type Python struct {
	result.Labels
	// Stmt is the code to measure. File names a script to measure in its place.
	Stmt string
	File string
	// Setup runs once before, and is not measured.
	Setup string
	// Globals are variables for the setup and the statement.
	Globals map[string]json.RawMessage
	// Pickle names a file with a pickled dict of more variables. It is loaded after the setup,
	// so that the classes defined there resolve.
	Pickle string
	// Interpreter defaults to python3 on PATH.
	Interpreter string
	// Frames names Python's own functions in the profile. It needs CPython 3.12 or later.
	Frames bool
}

func (p Python) plan() plan {
	t := python.Target{
		Stmt: p.Stmt, File: p.File, Setup: p.Setup, Globals: p.Globals, Pickle: p.Pickle,
		Interpreter: p.Interpreter, Frames: p.Frames,
	}
	return plan{t, result.Python, p.Labels, p.File + oneLine(p.Stmt)}
}

// CPP is a C++ statement. It may call keep(x) to stop the optimiser from removing x's computation.
type CPP struct {
	result.Labels
	// Stmt is the code to measure.
	Stmt string
	// Setup runs once before, in the same function, and is not measured.
	Setup string
	// GlobalSetup stands outside any function: includes, types and helpers.
	GlobalSetup string
	// Compiler defaults to c++, or cc for C.
	Compiler string
	// CFlags follow the default "-O2 -g", and LDFlags follow the source file.
	CFlags  []string
	LDFlags []string
}

// C is a C statement. Its fields are those of CPP.
type C CPP

func (c CPP) plan() plan { return c.planAs(result.CPP) }

func (c C) plan() plan { return CPP(c).planAs(result.C) }

func (c CPP) planAs(kind result.Kind) plan {
	t := cxx.Target{
		Kind: kind, Stmt: c.Stmt, Setup: c.Setup, GlobalSetup: c.GlobalSetup,
		Compiler: c.Compiler, CFlags: c.CFlags, LDFlags: c.LDFlags,
	}
	return plan{t, kind, c.Labels, oneLine(c.Stmt)}
}

// oneLine names a statement by joining its lines.
func oneLine(stmt string) string {
	var lines []string
	for line := range strings.Lines(stmt) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ⏎ ")
}
