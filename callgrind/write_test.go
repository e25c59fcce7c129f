package callgrind_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/govgrind/govgrind/callgrind"
)

// As in valgrind's files, the line after a call is no base for the relative positions that follow.
const withAddresses = `creator: callgrind-3.19.0
positions: instr line
events: Ir
fl=a.c
fn=main
0x1000 7 1
+4 * 2
cfn=f
calls=2 +252 20
+1 * 6
+8 +1 3
-8 -1 5
fn=f
0x1100 20 6
totals: 17
`

func TestAddressesSurviveReadingAndWriting(t *testing.T) {
	text := withAddresses
	for range 2 {
		p, err := callgrind.Read(strings.NewReader(text), "profile", callgrind.Options{Addresses: true})
		if err != nil {
			t.Fatal(err)
		}
		want := callgrind.Node{
			Level: 1, Self: callgrind.Cost{11},
			Lines: []callgrind.Line{
				{File: "a.c", Line: 7, Address: 0x1000, Cost: callgrind.Cost{1}},
				{File: "a.c", Line: 7, Address: 0x1004, Cost: callgrind.Cost{7}},
				{File: "a.c", Line: 8, Address: 0x100c, Cost: callgrind.Cost{3}},
			},
			Calls: []callgrind.Call{{Callee: 1, File: "a.c", Line: 7, Address: 0x1005, Target: 0x1100, Count: 2, Cost: callgrind.Cost{6}}},
		}
		if diff := cmp.Diff(want, p.Nodes[0]); diff != "" || len(p.Warnings) > 0 {
			t.Fatalf("%s%v in\n%s", diff, p.Warnings, text)
		}
		var written strings.Builder
		if err := callgrind.Write(&written, p); err != nil {
			t.Fatal(err)
		}
		text = written.String()
	}
}

func TestLinesAloneJoinTheirInstructions(t *testing.T) {
	p, err := callgrind.Read(strings.NewReader(withAddresses), "profile", callgrind.Options{Lines: true})
	if err != nil {
		t.Fatal(err)
	}
	want := []callgrind.Line{{File: "a.c", Line: 7, Cost: callgrind.Cost{8}}, {File: "a.c", Line: 8, Cost: callgrind.Cost{3}}}
	if diff := cmp.Diff(want, p.Nodes[0].Lines); diff != "" {
		t.Error(diff)
	}
}
