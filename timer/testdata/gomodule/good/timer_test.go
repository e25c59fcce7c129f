package good

import (
	"os"
	"testing"
)

var (
	sink     uint64
	greeting []byte
)

func TestMain(m *testing.M) {
	greeting, _ = os.ReadFile("testdata/greeting.txt")
	os.Exit(m.Run())
}

func TestNeverRuns(t *testing.T) { panic("a test ran") }

func BenchmarkEmpty(b *testing.B) {
	for range b.N {
	}
}

func BenchmarkEmptyIndex(b *testing.B) {
	for i := 0; i < b.N; i++ {
	}
}

func BenchmarkEmptyPaused(b *testing.B) {
	for range b.N {
		b.StopTimer()
		b.StartTimer()
	}
}

func BenchmarkArithmetic(b *testing.B) {
	for range b.N {
		sink = Mix(sink, 1000)
	}
}

func BenchmarkReset(b *testing.B) {
	done := make(chan uint64)
	go func() { done <- Mix(1, 1_000_000) }()
	sink = <-done
	b.ResetTimer()
	for range b.N {
		sink = Mix(sink, 1000)
	}
}

func BenchmarkResetOnce(b *testing.B) {
	if b.N == 1 {
		b.ResetTimer()
	}
	for range b.N {
		sink = Mix(sink, 1000)
	}
}

func BenchmarkPaused(b *testing.B) {
	for range b.N {
		b.StopTimer()
		sink = Mix(sink, 3000)
		b.StartTimer()
		sink = Mix(sink, 1000)
	}
}

func BenchmarkStopped(b *testing.B) {
	b.StopTimer()
	done := make(chan uint64)
	go func() { done <- Mix(1, 100_000) }()
	sink = <-done
	b.StartTimer()
	for range b.N {
		sink = Mix(sink, 1000)
	}
}

func BenchmarkCalls(b *testing.B) { helper(b) }

//go:noinline
func helper(b *testing.B) {
	b.ResetTimer()
	for range b.N {
		sink = Outer(sink) + uint64(Fib(5))
	}
}

func BenchmarkNested(b *testing.B) {
	if string(greeting) != "hello" {
		b.Fatal("TestMain has not read testdata")
	}
	for _, name := range []string{"a b", "a b", "x/(y"} {
		b.Run(name, func(b *testing.B) {
			b.Run("leaf", BenchmarkArithmetic)
		})
	}
}

func BenchmarkSlow(b *testing.B) {
	for range b.N {
		sink = Mix(sink, 1_000_000)
	}
}

func BenchmarkFault(b *testing.B) {
	for range b.N {
		func() {
			defer func() { _ = recover() }()
			sink = *(*uint64)(nil)
		}()
	}
}
