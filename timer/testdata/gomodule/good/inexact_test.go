package good

import (
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func BenchmarkSpin(b *testing.B) {
	for range b.N {
		var done atomic.Bool
		go done.Store(true)
		for !done.Load() {
		}
	}
}

func BenchmarkDeadline(b *testing.B) {
	for range b.N {
		for start := time.Now(); time.Since(start) < time.Millisecond; {
		}
	}
}

func BenchmarkSleep(b *testing.B) {
	for range b.N {
		time.Sleep(time.Millisecond)
	}
}

func BenchmarkProcess(b *testing.B) {
	for range b.N {
		if err := exec.Command("true").Run(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkChance(b *testing.B) {
	rounds := os.Getpid() % 10_000
	b.ResetTimer()
	for range b.N {
		sink = Mix(sink, rounds)
	}
}

func BenchmarkNap(b *testing.B) {
	time.Sleep(200 * time.Millisecond)
	b.ResetTimer()
	for range b.N {
		time.Sleep(20 * time.Millisecond)
	}
}

// Its setup holds the thread for longer than a spinning goroutine may, but keeps nobody waiting.
func BenchmarkLongSetup(b *testing.B) {
	syscall.Nanosleep(&syscall.Timespec{Sec: 1, Nsec: 2e8}, nil)
	b.ResetTimer()
}
