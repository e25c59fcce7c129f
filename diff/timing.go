package diff

import (
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/govgrind/govgrind/cycles"
)

// A TimeChange compares two timings with the Mann-Whitney U test.
type TimeChange struct {
	Clock cycles.Clock `json:"clock"`
	Unit  string       `json:"unit"`
	// Old and New are the medians, for one iteration.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// P is the chance that samples of one distribution differ this much.
	P float64 `json:"p"`
	// Significant says that P is below 0.05.
	Significant bool `json:"significant"`

	// testable says that there are enough samples for P to get that low.
	testable bool
}

func (c *Comparison) compareTimes(older, newer *cycles.Timing) {
	if older == nil || newer == nil || len(older.Samples) == 0 || len(newer.Samples) == 0 {
		return
	}
	if older.Clock != newer.Clock {
		c.warn("different-clock", "the timings are not compared: their clocks are %s and %s", older.Clock, newer.Clock)
		return
	}
	thresholds := benchmath.DefaultThresholds
	test := benchmath.AssumeNothing.Compare(
		benchmath.NewSample(slices.Clone(older.Samples), &thresholds),
		benchmath.NewSample(slices.Clone(newer.Samples), &thresholds))
	c.Time = &TimeChange{
		Clock: newer.Clock, Unit: newer.Unit, Old: older.Median, New: newer.Median,
		P: test.P, Significant: test.P < test.Alpha,
		testable: leastP(test.N1, test.N2) < test.Alpha,
	}
}

// leastP is the P of two samples that do not overlap: two of all the ways to interleave them.
func leastP(n, m int) float64 {
	p := 2.0
	for i := 1; i <= n; i++ {
		p *= float64(i) / float64(m+i)
	}
	return p
}
