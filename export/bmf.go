package export

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
)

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
		benchmarks[bmfName(c.Series)] = metrics
	}
	return e.json(benchmarks)
}

// bmfName shortens a name that is too long for Bencher. A hash of the whole keeps it distinct.
func bmfName(name string) string {
	const limit = 1024 // bytes
	if len(name) <= limit {
		return name
	}
	end := fmt.Sprintf("… %.8x", sha256.Sum256([]byte(name)))
	return strings.ToValidUTF8(name[:limit-len(end)], "") + end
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
