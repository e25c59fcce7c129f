package cycles

const counterName = "rdtsc"

func readCounter() int64

func cpuid(leaf uint32) (eax, edx uint32)

func counterIsInvariant() bool {
	const (
		highestLeaf  = 0x80000000
		powerLeaf    = 0x80000007
		invariantBit = 1 << 8
	)
	if highest, _ := cpuid(highestLeaf); highest < powerLeaf {
		return false
	}
	_, features := cpuid(powerLeaf)
	return features&invariantBit != 0
}
