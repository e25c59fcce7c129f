package timer

import "github.com/govgrind/govgrind/result"

// Go is the benchmarks of Go packages. It gives one result for each benchmark.
type Go struct {
	result.Labels
	Package string
	Bench   string
	Flags   []string
	GC      bool
}

func (g Go) plan() plan { return plan{nil, result.Go, g.Labels, g.Package} }
