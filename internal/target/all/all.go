// Package all lists the kinds of target. A new kind is a folder beside this one, and a line here.
package all

import (
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/target/command"
	"github.com/govgrind/govgrind/internal/target/cxx"
	"github.com/govgrind/govgrind/internal/target/gbench"
	"github.com/govgrind/govgrind/internal/target/gobench"
	"github.com/govgrind/govgrind/internal/target/pytest"
	"github.com/govgrind/govgrind/internal/target/python"
	"github.com/govgrind/govgrind/internal/target/rust"
)

// Kinds returns every kind of target.
func Kinds() target.Kinds {
	return target.Kinds{
		command.Kind,
		python.Kind,
		pytest.Kind,
		cxx.CPP,
		cxx.C,
		gobench.Kind,
		gbench.Kind,
		rust.Kind,
	}
}
