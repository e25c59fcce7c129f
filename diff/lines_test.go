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
