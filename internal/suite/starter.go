package suite

import _ "embed"

// GoStarter is the suite file for a Go module that has benchmarks.
//
//go:embed starter_go.toml
var GoStarter string
