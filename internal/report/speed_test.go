package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/result"
)

// BenchmarkShowAll does the work of `show --top 0` on 50,000 functions.
func BenchmarkShowAll(b *testing.B) {
	for name, pattern := range map[string]string{
		"short": "function_%d",
		"long":  "space::Class<long, std::less<long> >::method_%d(int, std::vector<int, std::allocator<int> > const&)",
	} {
		var profile strings.Builder
		profile.WriteString("events: Ir\n")
		for i := range 50_000 {
			fmt.Fprintf(&profile, "fl=src/file%d.cpp\nfn="+pattern+"\n1 %d\n", i%500, i, 37*i+1)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run, err := result.Read(strings.NewReader(profile.String()), "profile")
				if err == nil {
					err = Results(io.Discard, run.Results, View{All: true})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
