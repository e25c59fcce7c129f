package timer

import (
	"cmp"

	"github.com/govgrind/govgrind/internal/target/gobench"
	"github.com/govgrind/govgrind/result"
)

// Go is the benchmarks of Go packages, as they are written for go test. It gives one result for each
// benchmark and sub-benchmark, with the name that go test gives it.
//
// Only what runs while the benchmark's timer runs is measured. The baseline is an empty benchmark
// with the same kind of loop. It needs linux/amd64, and Go 1.22 or later on PATH.
type Go struct {
	result.Labels
	// Package holds patterns as go test takes them, separated by spaces. The default is ".".
	Package string
	// Bench selects benchmarks as go test's -bench does. The default is all of them.
	Bench string
	// Flags are go's build flags, such as "-tags=purego".
	Flags []string
	// GC leaves the garbage collector on during Count, which makes the count inexact.
	// Native runs always have it on.
	GC bool
}

func (g Go) plan() plan {
	target := gobench.Target{Package: g.Package, Bench: g.Bench, Flags: g.Flags, GC: g.GC}
	return plan{target, result.Go, g.Labels, cmp.Or(g.Package, ".")}
}
