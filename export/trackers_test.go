package export_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/export"
	"github.com/govgrind/govgrind/result"
)

func timed(name string) *result.Result {
	return &result.Result{Labels: result.Labels{Name: name}, Time: cycles.Summarize(cycles.Wall, []float64{40, 50, 90})}
}

// mixedRun has a Go benchmark, a snippet with repeats, one that was only timed, and one that failed.
func mixedRun(t *testing.T, instructions int) []*result.Result {
	benchmark := counted(t, "BenchmarkParse/small", 100, fmt.Sprintf("events: Ir\nfn=parse\n1 %d\n", instructions))
	benchmark.Package, benchmark.Allocations = "example.com/parser", &result.Allocations{Count: 200, Bytes: 6400}
	snippet := counted(t, "x = '</script>'\ny = 1", 4, gross)
	snippet.Repeats = &result.Repeats{Totals: []int64{950, 952}}
	return []*result.Result{benchmark, snippet, timed("=1+1"), {Labels: result.Labels{Name: "bad"}, Error: "it crashed"}}
}

func TestBenchstatTakesCountsAsExact(t *testing.T) {
	before := save(t, export.GoBench, export.Options{}, mixedRun(t, 1_000_000)[0])
	after := save(t, export.GoBench, export.Options{}, mixedRun(t, 1_001_000)[0])
	// With one sample on each side, only an exact unit gives a change in place of "~".
	text := output(t, "go", "run", "golang.org/x/perf/cmd/benchstat", before, after)
	wantParts(t, text, "pkg: example.com/parser", "instructions/op", "Parse/small 10.00k ± 0% 10.01k ± 0% +0.10%")
}

func TestGoBench(t *testing.T) {
	twin := timed("=1+1")
	text, warned := write(t, export.GoBench, export.Options{}, append(mixedRun(t, 12345), twin)...)
	var got []string
	for reader := benchfmt.NewReader(strings.NewReader(text), "export"); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			line := fmt.Sprint(record.GetConfig("pkg"), " ", record.Name, " ", record.Iters)
			for _, value := range record.Values {
				if value.OrigUnit != "" {
					value.Value, value.Unit = value.OrigValue, value.OrigUnit
				}
				line += fmt.Sprint(" ", value.Value, " ", value.Unit)
			}
			got = append(got, line)
		}
	}
	want := []string{
		"example.com/parser Parse/small 100 123.45 instructions/op 64 B/op 2 allocs/op",
		" X_=_'</script>'_y_=_1 4 237.5 instructions/op",
		" X_=_'</script>'_y_=_1 4 238 instructions/op",
		" =1+1 1 40 ns/op", " =1+1 1 50 ns/op", " =1+1 1 90 ns/op",
		" =1+1_#2 1 40 ns/op", " =1+1_#2 1 50 ns/op", " =1+1_#2 1 90 ns/op",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantParts(t, warned, "bad failed")
}

func TestJSONFormats(t *testing.T) {
	for format, wanted := range map[export.Format]string{
		export.BMF: `{
			"example.com/parser.BenchmarkParse/small":
				{"instructions": {"value": 123.45}, "allocated-bytes": {"value": 64}, "allocations": {"value": 2}},
			"x = '</script>' y = 1": {"instructions": {"value": 237.5, "lower_value": 237.5, "upper_value": 238}},
			"=1+1": {"latency": {"value": 50, "lower_value": 40, "upper_value": 90}}}`,
		export.GHA: `[
			{"name": "example.com/parser.BenchmarkParse/small", "unit": "instructions", "value": 123.45},
			{"name": "example.com/parser.BenchmarkParse/small - B", "unit": "B", "value": 64},
			{"name": "example.com/parser.BenchmarkParse/small - allocs", "unit": "allocs", "value": 2},
			{"name": "x = '</script>' y = 1", "unit": "instructions", "value": 237.5, "range": "237.5 to 238"},
			{"name": "=1+1 - ns", "unit": "ns", "value": 50, "range": "40 to 90"}]`,
	} {
		text, warned := write(t, format, export.Options{}, mixedRun(t, 12345)...)
		var want, got any
		if err := json.Unmarshal([]byte(wanted), &want); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(text), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
		wantParts(t, warned, "bad failed")
	}
}
