package callgrind_test

import (
	"strings"
	"testing"

	"github.com/govgrind/govgrind/callgrind"
)

func readRecords(t *testing.T, creator, body string) *callgrind.Profile {
	t.Helper()
	p, err := callgrind.Read(strings.NewReader("creator: "+creator+"\nevents: Ir\n"+body), "test", callgrind.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestToleranceAppliesToTheWholeOfASum(t *testing.T) {
	// In the child, the call to exit costs 500 more than exit spent.
	child := readRecords(t, "callgrind-3.19", "fn=main\n1 10\ncfn=exit\ncalls=1 1\n1 600\nfn=exit\n1 100\ntotals: 110\n")
	parent := readRecords(t, "callgrind-3.19", "fn=main\n1 10\ncfn=f\ncalls=1 1\n1 9000000\nfn=f\n1 9000000\ntotals: 9000010\n")
	if child.NoInclusive == "" {
		t.Fatal("the child passes by itself")
	}
	sum, err := callgrind.Sum(child, parent)
	if err != nil {
		t.Fatal(err)
	}
	if counts, err := sum.Inclusive("Ir"); err != nil || len(sum.Warnings) > 0 ||
		counts.Filter(func(f callgrind.Function) bool { return f.Name == "f" }).Sum() != 9000000 {
		t.Errorf("got %v, %v with the warnings %q", counts, err, sum.Warnings)
	}
	for _, parts := range [][]*callgrind.Profile{{child, child}, {child, parent.WithoutCalls()}} {
		if sum, _ := callgrind.Sum(parts...); sum.NoInclusive == "" || len(sum.Warnings) != 1 {
			t.Errorf("a sum that is unsound has the warnings %q", sum.Warnings)
		}
	}
}

func TestMisleadingCallRecordsGiveNoInclusiveCounts(t *testing.T) {
	for want, p := range map[string]*callgrind.Profile{
		"one hit": readRecords(t, "pprofile", "fn=main\n1 1\ncfn=f\ncalls=1 1\n1 1\nfn=f\n1 800\n"),
		"signal handler": readRecords(t, "callgrind-3.19",
			"fn=work\n1 10\nfn=handle\n1 90000\ncfn=siglongjmp\ncalls=1 1\n1 50\nfn=siglongjmp\n1 50\ntotals: 90060\n"),
	} {
		if _, err := p.Inclusive("Ir"); err == nil || !strings.Contains(p.NoInclusive, want) {
			t.Errorf("%s: got %q", want, p.NoInclusive)
		}
	}
}
