package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

func TestLinesThatExplainLittleOfARegressionAreNotNamed(t *testing.T) {
	counted := func(own, inlined int) []*result.Result {
		profile := fmt.Sprintf("events: Ir\nfl=a.c\nfn=f\n1 %d\nfi=/usr/include/lib.h\n7 %d\n", own, inlined)
		run, err := result.Read(strings.NewReader(profile), "profile")
		if err != nil {
			t.Fatal(err)
		}
		return run.Results
	}
	source := func(file string) (string, []byte, bool) { return file, []byte("f();\n"), file == "a.c" }
	for inlined, isNamed := range map[int]bool{105: true, 900: false} {
		all, err := diff.Compare(counted(100, 100), counted(110, inlined), diff.Options{OldSource: source, NewSource: source})
		if err != nil {
			t.Fatal(err)
		}
		if c := all[0]; (len(c.Causes) == 1) != isNamed || slices.Contains(c.WarningCodes, "no-causes") == isNamed {
			t.Errorf("with %d inlined, the causes are %v and the warnings %q", inlined, c.Causes, c.Warnings)
		}
	}
}

func TestALineThatReachesARegressionThroughALibraryIsNotNamed(t *testing.T) {
	counted := func(work int) []*result.Result {
		return results(recorded("case", 1, fmt.Sprintf("creator: callgrind-3.19.0\nevents: Ir\n"+
			"fl=a.c\nfn=main\n1 1\ncfi=/lib.c\ncfn=apply\ncalls=1 1\n1 %d\n"+
			"fl=/lib.c\nfn=apply\n1 1\ncfi=a.c\ncfn=work\ncalls=1 2\n1 %d\n"+
			"fl=a.c\nfn=work\n2 %[2]d\ntotals: %d\n", work+1, work, work+2)))
	}
	source := func(file string) (string, []byte, bool) { return file, []byte("apply(work);\nwork\n"), file == "a.c" }
	all, err := diff.Compare(counted(100), counted(200), diff.Options{OldSource: source, NewSource: source})
	if err != nil {
		t.Fatal(err)
	}
	if causes := all[0].Causes; len(causes) != 1 || causes[0].NewLine != 2 {
		t.Errorf("the causes are %v, and not line 2 alone", causes)
	}
}
