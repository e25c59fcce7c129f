// Package cycles reads the processor's cycle counter and other clocks, and summarises their samples.
//
// Take the difference of two readings of a [Clock] around a batch of iterations, do that several
// times, and give the results to [Summarize]. [Calibrate] says how long a cycle is.
package cycles

import (
	"fmt"
	"runtime"
	"time"
)

// A Clock names a source of time.
type Clock string

// The clocks.
const (
	// TSC is the time-stamp counter of x86-64, or the virtual counter of arm64. It ticks at a
	// fixed rate, whatever the core's own frequency, and also while the thread waits.
	TSC Clock = "tsc"
	// ThreadCPU is the time that the calling thread has spent on a CPU. A goroutine that reads it
	// must have called [runtime.LockOSThread].
	ThreadCPU Clock = "thread-cpu"
	// Wall is the monotonic clock.
	Wall Clock = "wall"
)

// UnmarshalText implements encoding.TextUnmarshaler. It accepts only the names of the clocks.
func (c *Clock) UnmarshalText(text []byte) error {
	switch clock := Clock(text); clock {
	case TSC, ThreadCPU, Wall:
		*c = clock
		return nil
	}
	return unknownClock(string(text))
}

func unknownClock(name string) error {
	return fmt.Errorf("unknown clock %q: use %s, %s or %s", name, TSC, ThreadCPU, Wall)
}

// Unit is what the clock counts: "cycles" or "ns".
func (c Clock) Unit() string {
	if c == TSC {
		return "cycles"
	}
	return "ns"
}

// Open returns a function that reads the clock, or says why this machine has no such clock.
// Only the difference between two readings has a meaning.
//
// A reading of TSC is serialised: earlier instructions finish before it, and later ones start
// after it. That costs some tens of cycles, so time batches, not single short statements.
func (c Clock) Open() (now func() int64, err error) {
	switch c {
	case TSC:
		if counterName == "" {
			return nil, fmt.Errorf("there is no cycle counter on %s: use the %s clock", runtime.GOARCH, Wall)
		}
		return readCounter, nil
	case ThreadCPU:
		return openThreadCPU()
	case Wall:
		start := time.Now()
		return func() int64 { return int64(time.Since(start)) }, nil
	}
	return nil, unknownClock(string(c))
}
