package callgrind_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/govgrind/govgrind/callgrind"
)

// tester is what the helpers need of *testing.T and *rapid.T.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func parse(t tester, text string) *callgrind.Profile {
	t.Helper()
	p, err := callgrind.Read(strings.NewReader(text), "input", callgrind.Options{Lines: true})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return p
}

func load(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("%s (-want +got):\n%s", what, d)
	}
}

func byName(counts callgrind.FunctionCounts, err error) map[string]int64 {
	if err != nil {
		return nil
	}
	named := map[string]int64{}
	for _, count := range counts {
		named[count.Name] += count.Count
	}
	return named
}

// table describes each row as "name exclusive inclusive" in the first event, sorted. A dash is an
// absent count, and "≤" marks a bound.
func table(p *callgrind.Profile) []string {
	first := func(cost callgrind.Cost) string {
		if cost == nil {
			return "-"
		}
		return fmt.Sprint(cost[0])
	}
	var rows []string
	for _, row := range p.Rows {
		mark := ""
		if row.Bounded {
			mark = "≤"
		}
		rows = append(rows, fmt.Sprintf("%s %s %s%s", row.Name, first(row.Exclusive), mark, first(row.Inclusive)))
	}
	slices.Sort(rows)
	return rows
}

// checkInvariants checks what holds for every profile, whatever it was read from.
func checkInvariants(t tester, p *callgrind.Profile) {
	t.Helper()
	sum, selfs := make(callgrind.Cost, len(p.Events)), make([]callgrind.Cost, len(p.Rows))
	for _, node := range p.Nodes {
		if selfs[node.Row] == nil {
			selfs[node.Row] = make(callgrind.Cost, len(p.Events))
		}
		for event, n := range node.Self {
			selfs[node.Row][event] += n
			sum[event] += n
		}
		for _, call := range node.Calls {
			if call.Callee >= len(p.Nodes) || len(call.Cost) != len(p.Events) {
				t.Fatalf("a malformed call: %+v", call)
			}
		}
	}
	seen := map[callgrind.Function]bool{}
	for i, row := range p.Rows {
		if seen[row.Function] || !slices.Equal(row.Exclusive, selfs[i]) {
			t.Fatalf("%+v is listed twice, or is not the sum of its nodes, %v", row, selfs[i])
		}
		seen[row.Function] = true
	}
	exclusive, err := p.Exclusive(p.Events[0])
	if err != nil {
		return
	} else if !slices.Equal(sum, p.Total) {
		t.Fatalf("the rows add up to %v, not to the total %v", sum, p.Total)
	}
	inclusive, _ := p.Inclusive(p.Events[0])
	if len(inclusive) > 0 && len(exclusive) > 0 && exclusive[len(exclusive)-1].Count > 0 && inclusive[0].Count > p.Total[0] {
		t.Fatalf("%+v exceeds the total %d", inclusive[0], p.Total[0])
	}
}
