package suite

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/internal/testenv"
)

func quietRunner(t testing.TB, jobs int) *Runner {
	r := &Runner{Jobs: jobs, Output: io.Discard, Progress: func(string) {}, Log: func(string) {}, Warn: func(...string) {}}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestAStageWaitsForThoseBeforeIt(t *testing.T) {
	s := mustLoad(t, `
		[[case]]
		stage = "fit"
		command = "true"
		check = "sleep 0.3; touch model"
		[[case]]
		stage = "predict"
		command = "true"
		check = "test -e model"`)
	r := quietRunner(t, 2)
	r.CheckOnly = true
	results, err := r.Run(t.Context(), s)
	if err != nil || len(results) != 2 || !results[1].Check.Passed {
		t.Errorf("got %+v, %v", results, err)
	}
}

// BenchmarkSuiteMemory reports the heap that is live after a suite, and the most that the runtime
// took from the system. Both should hardly grow with the number of cases.
func BenchmarkSuiteMemory(b *testing.B) {
	testenv.Need(b, "valgrind", "valgrind")
	testenv.Isolate(b)
	for _, cases := range []int{20, 200} {
		b.Run(fmt.Sprintf("cases=%d", cases), func(b *testing.B) {
			var text strings.Builder
			for i := range cases {
				fmt.Fprintf(&text, "[[case]]\ncommand = 'seq %d'\n", i)
			}
			s := mustLoad(b, text.String())
			for b.Loop() {
				results, err := quietRunner(b, runtime.NumCPU()).Run(b.Context(), s)
				if err != nil || !results[cases-1].Counted() {
					b.Fatal(err, results)
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				runtime.KeepAlive(results)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
				b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			}
		})
	}
}
