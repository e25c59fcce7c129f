// Package good has benchmarks that pass.
package good

//go:noinline
func Mix(x uint64, rounds int) uint64 {
	for range rounds {
		x = x*6364136223846793005 + 1
	}
	return x
}

//go:noinline
func Outer(x uint64) uint64 { return Mix(x, 10) + uint64(len(Make())) }

//go:noinline
func Make() []byte { return make([]byte, 4096) }

//go:noinline
func Fib(n int) int {
	if n < 2 {
		return n
	}
	return Fib(n-1) + Fib(n-2)
}
