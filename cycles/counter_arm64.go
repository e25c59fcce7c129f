package cycles

const counterName = "cntvct_el0"

func readCounter() int64

// The architecture requires the virtual counter to tick at a fixed rate.
func counterIsInvariant() bool { return true }
