package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/govgrind/govgrind/result"
)

// SamplesCSV writes a row for each run of each timed result, warm-up runs first.
func SamplesCSV(w io.Writer, results []*result.Result) error {
	records := [][]string{{
		"name", "package", "label", "sub_label", "description", "variant", "threads",
		"clock", "number", "phase", "run", "value", "unit", "seconds",
	}}
	for _, r := range results {
		if r.Time == nil {
			continue
		}
		var identity []string
		for _, text := range []string{r.Name, r.Package, r.Label, r.SubLabel, r.Description, r.Variant} {
			identity = append(identity, noFormula(text))
		}
		identity = append(identity, strconv.Itoa(r.Threads), string(r.Time.Clock), strconv.FormatInt(r.Time.Number, 10))
		add := func(phase string, samples []float64) {
			for i, sample := range samples {
				var seconds string
				if s, ok := r.Time.Seconds(sample); ok {
					seconds = strconv.FormatFloat(s, 'g', 9, 64)
				}
				value := strconv.FormatFloat(sample, 'f', -1, 64)
				records = append(records, slices.Concat(identity, []string{phase, strconv.Itoa(i + 1), value, r.Time.Unit, seconds}))
			}
		}
		add("warmup", r.Time.Warmup)
		add("measured", r.Time.Samples)
	}
	return csv.NewWriter(w).WriteAll(records)
}
