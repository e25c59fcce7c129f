package cycles_test

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/govgrind/govgrind/cycles"
)

const nap = 50 * time.Millisecond

// timeNap returns the ticks of a sleep, and the least and most time that can lie between the readings.
func timeNap(t *testing.T, clock cycles.Clock) (ticks float64, least, most time.Duration) {
	t.Helper()
	now, err := clock.Open()
	if err != nil {
		t.Skip(err)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	outer, start, inner := time.Now(), now(), time.Now()
	time.Sleep(nap)
	least, end, most := time.Since(inner), now(), time.Since(outer)
	return float64(end - start), least, most
}

func TestClockTSCAgreesWithTheMonotonicClock(t *testing.T) {
	ticks, least, most := timeNap(t, cycles.TSC)
	counter, err := cycles.Calibrate()
	if err != nil {
		t.Fatal(err)
	}
	if got := ticks / counter.Hz; got < 0.99*least.Seconds() || got > 1.01*most.Seconds() {
		t.Errorf("%+v measured %v s, want %v to %v", counter, got, least, most)
	}
}

func TestClockWallCountsASleep(t *testing.T) {
	if ticks, least, most := timeNap(t, cycles.Wall); ticks < float64(least) || ticks > float64(most) {
		t.Errorf("measured %v ns, want %v to %v", ticks, least, most)
	}
}

func TestClockThreadCPUSkipsASleep(t *testing.T) {
	if ticks, _, _ := timeNap(t, cycles.ThreadCPU); ticks <= 0 || ticks > float64(nap/2) {
		t.Errorf("measured %v ns, want a little more than 0", ticks)
	}
}

func TestInvarianceAgreesWithTheKernel(t *testing.T) {
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil || runtime.GOARCH != "amd64" {
		t.Skip("only Linux on x86-64 lists the flag")
	}
	counter, err := cycles.Calibrate()
	want := slices.Contains(strings.Fields(string(info)), "nonstop_tsc")
	if err != nil || counter.Invariant != want || math.IsNaN(counter.Hz) {
		t.Errorf("got %+v, %v; nonstop_tsc is %v", counter, err, want)
	}
}

func TestUnknownClock(t *testing.T) {
	var clock cycles.Clock
	_, openErr := cycles.Clock("sundial").Open()
	for _, err := range []error{openErr, clock.UnmarshalText([]byte("sundial"))} {
		if err == nil || !strings.Contains(err.Error(), "tsc, thread-cpu or wall") {
			t.Errorf("got %v, want the list of clocks", err)
		}
	}
}
