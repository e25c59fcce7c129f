//go:build !amd64 && !arm64

package cycles

// An empty name says that there is no counter, so the functions below are never called.
const counterName = ""

func readCounter() int64 { return 0 }

func counterIsInvariant() bool { return false }
