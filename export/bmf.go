package export

import "encoding/json"

type bmfMetric struct {
	Value json.Number `json:"value"`
	Lower json.Number `json:"lower_value,omitempty"`
	Upper json.Number `json:"upper_value,omitempty"`
}

func (e *exporter) bmf() error {
	measured, err := e.measured()
	if err != nil {
		return err
	}
	benchmarks := map[string]map[string]bmfMetric{}
	for _, c := range measured {
		metrics := map[string]bmfMetric{}
		for _, m := range measures(c.New) {
			metrics[bmfMeasure(m.unit)] = bmfMetric{m.value, m.low, m.high}
		}
		benchmarks[c.Series] = metrics
	}
	return e.json(benchmarks)
}

// bmfMeasure names what a unit measures, as Bencher's measures are not units.
func bmfMeasure(unit string) string {
	switch unit {
	case "ns":
		return "latency"
	case "B":
		return "allocated-bytes"
	case "allocs":
		return "allocations"
	}
	return unit
}
