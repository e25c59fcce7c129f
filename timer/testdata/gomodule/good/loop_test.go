//go:build go1.24

package good

import "testing"

func BenchmarkEmptyLoop(b *testing.B) {
	for b.Loop() {
	}
}

func BenchmarkArithmeticLoop(b *testing.B) {
	sink = Mix(1, 1_000_000)
	for b.Loop() {
		sink = Mix(sink, 1000)
	}
	sink = Mix(1, 1_000_000)
}
