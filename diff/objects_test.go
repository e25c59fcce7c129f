package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/diff"
)

// plugins returns a profile of libraries that all have _init, and each a function of its own.
func plugins(t testing.TB, prefix string, n int) *callgrind.Profile {
	text := new(strings.Builder)
	text.WriteString("events: Ir\n")
	for i := range n {
		fmt.Fprintf(text, "ob=/%s%d.so\nfn=_init\n0 1\nfn=_fini\n0 1\nfn=own%d\n0 1\n", prefix, i, n-i)
	}
	p, err := callgrind.Read(strings.NewReader(text.String()), prefix, callgrind.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestManyRenamedObjectsMatchByTheirOwnFunctions(t *testing.T) {
	older, newer := diff.Match(plugins(t, "old", 100), plugins(t, "new", 100))
	if change, err := newer.Sub(older); err != nil || len(change.Rows) > 0 {
		t.Errorf("got %v, %v", change.Rows, err)
	}
}

func BenchmarkMatchRenamedObjects(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		older, newer := plugins(b, "old", n), plugins(b, "new", n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				diff.Match(older, newer)
			}
		})
	}
}
