package callgrind_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/callgrind"
)

func FuzzProfile(f *testing.F) {
	f.Add("events: Ir\nfn=(1) f\nfn=(2) (1)'2'(1)\n0x10:0x12 0x1f\ncfn=g [1/2]\ncalls=1 0\n+1 5\nfl=b\nfn=g\n1 5\n")
	fuzzRead(f, "testdata/cases/*.out")
}

func FuzzListing(f *testing.F) {
	f.Add(listing("100", "10", "10 a.c:main [demo]", "10 /src/a.c:main", "9 a.c:f'2'main [demo]", "8 a.c:f [demo]"))
	f.Add("-1 PROGRAM TOTALS\nIr file:function")
	f.Add(listing("100", "2", "9 a.c:f'2"))
	fuzzRead(f, "testdata/cases/*.txt")
}

func fuzzRead(f *testing.F, seeds string) {
	paths, _ := filepath.Glob(seeds)
	for _, path := range paths {
		f.Add(load(f, path))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := callgrind.Read(strings.NewReader(text), "input", callgrind.Options{})
		if err != nil {
			if strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' }) {
				t.Fatalf("a control character in %q", err)
			}
			return
		}
		checkInvariants(t, p)
		checkInvariants(t, p.Rename(func(f callgrind.Function) callgrind.Function {
			return callgrind.Function{Name: f.Name[:min(len(f.Name), 1)]}
		}))
		if zero, err := p.Sub(p); err == nil && len(zero.Rows) > 0 {
			t.Fatalf("a profile minus itself leaves %+v", zero.Rows)
		}
		withLines, err := callgrind.Read(strings.NewReader(text), "input", callgrind.Options{Lines: true})
		if err == nil && !slices.Equal(withLines.Total, p.Total) || err != nil && !strings.Contains(err.Error(), "overflow") {
			t.Fatalf("keeping lines changes the result: %v", err)
		}
	})
}
