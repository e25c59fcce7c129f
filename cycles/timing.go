// Package cycles reads the processor's cycle counter and other clocks, and summarises their samples.
package cycles

// A Clock names a source of time.
type Clock string

// The clocks.
const (
	TSC       Clock = "tsc"
	ThreadCPU Clock = "thread-cpu"
	Wall      Clock = "wall"
)

// A Timing summarises samples of one clock. Every figure is for one iteration.
type Timing struct {
	Clock   Clock     `json:"clock"`
	Unit    string    `json:"unit"`
	Samples []float64 `json:"samples"`
	Min     float64   `json:"min"`
	Median  float64   `json:"median"`
	Mean    float64   `json:"mean"`
	Max     float64   `json:"max"`
}
