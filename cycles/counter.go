package cycles

import (
	"math"
	"time"
)

// A Counter describes the hardware behind the TSC clock.
type Counter struct {
	// Name is the instruction or register that is read.
	Name string
	// Hz is the measured number of cycles in a second.
	Hz float64
	// Invariant says that the processor promises that rate in every power state.
	// Without it, cycles cannot be converted to seconds.
	Invariant bool
}

// calibrationSpan is long enough for an error of about one part in 10,000 at worst.
const calibrationSpan = 5 * time.Millisecond

// Calibrate measures the cycle counter against the monotonic clock. It takes a few milliseconds.
func Calibrate() (Counter, error) {
	now, err := TSC.Open()
	if err != nil {
		return Counter{}, err
	}
	firstCycle, start := readBoth(now)
	time.Sleep(calibrationSpan)
	lastCycle, end := readBoth(now)
	hz := float64(lastCycle-firstCycle) / end.Sub(start).Seconds()
	return Counter{Name: counterName, Hz: hz, Invariant: counterIsInvariant()}, nil
}

// readBoth reads the counter and the monotonic clock at one moment. Of several tries it keeps
// the quickest, which nothing interrupted.
func readBoth(now func() int64) (cycle int64, moment time.Time) {
	narrowest := int64(math.MaxInt64)
	for range 16 {
		before, between, after := now(), time.Now(), now()
		if width := after - before; width < narrowest {
			narrowest, cycle, moment = width, before+width/2, between
		}
	}
	return cycle, moment
}
