package diff_test

import (
	"fmt"
	"io"
	"strings"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

// A cost is a function with its count of instructions.
type cost struct {
	object, file, name string
	count              int64
}

// counted returns a result whose profile holds the costs.
func counted(name string, number int64, costs ...cost) *result.Result {
	var text strings.Builder
	text.WriteString("events: Ir\n")
	for _, c := range costs {
		fmt.Fprintf(&text, "ob=%s\nfl=%s\nfn=%s\n1 %d\n", c.object, c.file, c.name, c.count)
	}
	return recorded(name, number, text.String())
}

func recorded(name string, number int64, profile string) *result.Result {
	r := &result.Result{Labels: result.Labels{Name: name}, Number: number}
	file, err := result.NewFile(func(w io.Writer) error {
		_, err := io.WriteString(w, profile)
		return err
	})
	if err == nil {
		err = r.SetCounts([]result.File{file}, nil)
	}
	if err != nil {
		panic(err)
	}
	return r
}

// total returns a result of one iteration and one function.
func total(name string, count int64) *result.Result {
	return counted(name, 1, cost{"app", "a.c", "f", count})
}

func results(list ...*result.Result) []*result.Result { return list }

func limited(texts ...string) diff.Options {
	var limits []diff.Limit
	for _, text := range texts {
		limit, err := diff.ParseLimit(text)
		if err != nil {
			panic(err)
		}
		limits = append(limits, limit)
	}
	return diff.Options{Limits: func(*result.Result) []diff.Limit { return limits }}
}

// fatal is what testing.TB and rapid.T share.
type fatal interface {
	Helper()
	Fatal(...any)
}

func compareOne(t fatal, older, newer *result.Result, opts diff.Options) *diff.Comparison {
	t.Helper()
	comparisons, err := diff.Compare(results(older), results(newer), opts)
	if err != nil {
		t.Fatal(err)
	}
	return comparisons[0]
}

func describe(rows []diff.Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %d>%d %s", row.Name, row.File, row.Old, row.New, row.Status)))
	}
	return strings.Join(lines, "; ")
}
