package callgrind_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/callgrind"
)

// lines turns "a; b" into two lines.
func lines(text string) string { return strings.ReplaceAll(text, "; ", "\n") }

const valgrindHeader = "creator: callgrind-3.19.0; events: Ir; "

func TestDialects(t *testing.T) {
	for _, test := range []struct {
		name, text string
		rows       []string
		warning    string
	}{
		{
			"statics of one name stay apart", "events: Ir; fl=a.c; fn=init; 1 1; fl=b.c; fn=init; 1 2",
			[]string{"init 1 1", "init 2 2"}, "",
		},
		{
			"cachegrind cannot tell them from inlined code", "cmd: x; events: Ir; fl=a.c; fn=init; 1 1; fl=b.c; fn=init; 1 2; summary: 3",
			[]string{"init 3 -"}, "",
		},
		{
			"apostrophes in a script's names", "events: ns; fn=<method 'pop' of 'list' objects>; 1 1; fn=require::o'neil.php; 1 2",
			[]string{"<method 'pop' of 'list' objects> 1 1", "require::o'neil.php 2 2"}, "",
		},
		{
			"Rust lifetimes before a context", "events: Ir; fn=<&'a T as for<'b, 'c> F + 'static>::f'2'(below main); 1 1",
			[]string{"<&'a T as for<'b, 'c> F + 'static>::f 1 1"}, "",
		},
		{
			"pprof names callees loosely", "events: ms; ob=a; fn=f; 1 1; cfn=g [1/2]; calls=0 0; 1 2; ob=b; fn=g; 1 2",
			[]string{"f 1 3", "g 2 2"}, "",
		},
		{
			"Xdebug appends runs and starts its ids again",
			"==== NEW ====; creator: xdebug 3; events: T; fn=(1) f; 1 1; summary: 1; ==== NEW ====; events: T; fn=(1) g; 1 2; summary: 2",
			[]string{"f 1 1", "g 2 2"}, "",
		},
		{"a command that quotes a listing", "cmd: grep PROGRAM TOTALS; events: T; fn=f; 1 1", []string{"f 1 1"}, ""},
		{"Xdebug was stopped", "creator: xdebug 3; events: T; fn=f; 1 1", []string{"f 1 1"}, "cut short"},
		{"the summary is far above the costs", "events: ns; summary: 900; fn=f; 1 1", []string{"f 1 1"}, "cut short"},
		{"the totals disagree", valgrindHeader + "fn=f; 1 1; totals: 2", []string{"f 1 1"}, "damaged"},
		{
			"an underflowed summary, ranges and undocumented keys",
			valgrindHeader + "summary: 18446744073709551610; rec=0; frfn=(7); fn=f; bb=0x10 1 1; 3-5 1; 0x10+4 0x2; totals: 3",
			[]string{"f 3 3"}, "",
		},
		{
			"a call to itself is not counted again", "events: T; fn=f; 1 30; cfn=f; calls=2 0; 1 45; cfn=g; calls=1 0; 1 5; fn=g; 1 5",
			[]string{"f 30 35", "g 5 5"}, "",
		},
		{
			"a cycle without levels is bounded by its own cost",
			"events: T; fn=main; 1 50; cfn=f; calls=1 0; 1 40; fn=f; 1 20; cfn=g; calls=2 0; 1 40; fn=g; 1 20; cfn=f; calls=1 0; 1 20",
			[]string{"f 20 ≤40", "g 20 ≤40", "main 50 90"}, "",
		},
		{
			"a call costs more than its callee spent", valgrindHeader + "fn=f; 1 100; cfn=g; calls=1 0; 1 900; fn=g; 1 100; totals: 200",
			[]string{"f 100 -", "g 100 -"}, "inconsistent",
		},
		{
			"Go's recover stays on its stack",
			valgrindHeader + "fn=runtime.recovery; 1 1; cfn=gogo; calls=1 0; 1 2; fn=gogo; 1 2; totals: 3",
			[]string{"gogo 2 2", "runtime.recovery 1 3"}, "",
		},
		{
			"balanced calls far above the total",
			valgrindHeader + "fn=f; 1 100; cfn=g'2; calls=1 0; 1 9100; fn=g'2; 1 100; cfn=f; calls=1 0; 1 9000; totals: 200",
			[]string{"f 100 -", "g 100 -"}, "inconsistent",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := parse(t, lines(test.text))
			checkInvariants(t, p)
			equal(t, "rows", table(p), test.rows)
			checkWarning(t, p, test.warning)
		})
	}
}

func TestFormulas(t *testing.T) {
	p := parse(t, lines("event: Twice = 2 Mem; event: Mem = Dr + 3 * Dw : Memory; event: Lost = Bc; events: Dr Dw; fn=f; 1 5 7"))
	equal(t, "events", p.Events, []string{"Dr", "Dw", "Mem", "Twice"})
	for _, cost := range []callgrind.Cost{p.Total, p.Rows[0].Exclusive, p.Rows[0].Inclusive, p.Nodes[0].Lines[0].Cost} {
		equal(t, "cost", cost, callgrind.Cost{5, 7, 26, 52})
	}
}

func TestBaseAfterACall(t *testing.T) {
	const body = "; events: Ir; fl=a.c; fn=f; 10 1; cfn=f; calls=0 99; +5 0; +1 2; fi=b.h; * 4; totals: 7"
	for creator, want := range map[string]string{
		"callgrind-3.19.0": "[{a.c 10 [1] 0} {a.c 11 [2] 0} {b.h 11 [4] 0}] 15",
		"another":          "[{a.c 10 [1] 0} {a.c 16 [2] 0} {b.h 16 [4] 0}] 15",
	} {
		node := parse(t, lines("creator: "+creator+body)).Nodes[0]
		equal(t, creator, fmt.Sprint(node.Lines, node.Calls[0].Line), want)
	}
}
