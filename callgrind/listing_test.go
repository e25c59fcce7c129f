package callgrind_test

import (
	"strings"
	"testing"

	"github.com/govgrind/govgrind/callgrind"
)

// listing lays out the text of callgrind_annotate for one event.
func listing(threshold, total string, rows ...string) string {
	rule := strings.Repeat("-", 80) + "\n"
	return rule + "Profile data file 'p' (creator: callgrind-3.19.0)\n" + rule +
		"Profiled target:  ./demo (PID 1, part 1)\nEvents recorded:  Ir\nThresholds:       " + threshold + "\n\n" +
		rule + "Ir\n" + rule + total + "  PROGRAM TOTALS\n\n" +
		rule + "Ir  file:function\n" + rule + strings.Join(rows, "\n") + "\n\n"
}

func TestListingLabels(t *testing.T) {
	for label, want := range map[string]callgrind.Function{
		"???:0x10 [???]":                         {Name: "0x10"},
		":Array::each":                           {Name: "Array::each"},
		"a.cc:f(int) [clone .cold]":              {Name: "f(int) [clone .cold]", File: "a.cc"},
		"a.cc:f(int) [clone .cold]'2 [/b [1]/x]": {Name: "f(int) [clone .cold]", File: "a.cc", Object: "/b [1]/x"},
		"/b/10:30:00/a.c:main [x]":               {Name: "main", File: "/b/10:30:00/a.c", Object: "x"},
		"/c++/12/new:operator new[](long)":       {Name: "operator new[](long)", File: "/c++/12/new"},
		"/c++/12/tuple:std::get[abi:cxx11]()":    {Name: "std::get[abi:cxx11]()", File: "/c++/12/tuple"},
		`C:\tea\brew.py:serve C:\tea\brew.py:3`:  {Name: `serve C:\tea\brew.py:3`, File: `C:\tea\brew.py`},
		"php:internal:php::sleep":                {Name: "php::sleep", File: "php:internal"},
		"(jruby_runtime):Fixnum#<=>":             {Name: "Fixnum#<=>", File: "(jruby_runtime)"},
		"a.go:example.com/x.(*T).F [x]":          {Name: "example.com/x.(*T).F", File: "a.go", Object: "x"},
	} {
		equal(t, label, parse(t, listing("100", "5", "5  "+label)).Rows[0].Function, want)
	}
}

func TestListings(t *testing.T) {
	for _, test := range []struct {
		name, text string
		total      int64
		rows       []string
		warning    string
	}{
		{
			"a threshold leaves one named row", listing("99", "1,000", "995 a.c:f [x]"),
			1000, []string{callgrind.Unlisted + " 5 -", "f 995 -"}, "--threshold=100",
		},
		{
			"rows below the threshold's share were lost", listing("99", "1,000", "600 a.c:f [x]"),
			1000, []string{callgrind.Unlisted + " 400 -", "f 600 -"}, "cut short",
		},
		{
			"a row cut in the middle", listing("100", "1,000", "995 a.c:f [x]", "5 (0."),
			1000, []string{callgrind.Unlisted + " 5 -", "f 995 -"}, "cut short",
		},
		{"the summary runs ahead", listing("100", "1,002", "1,000 a.c:f [x]"), 1000, []string{"f 1000 -"}, ""},
		{
			"the summary lags", listing("100", "57", "30 a.py:f", "28 a.py:g"),
			58, []string{"f 30 -", "g 28 -"}, "more than its PROGRAM TOTALS",
		},
		{
			"a prompt below the table", listing("100", "7", "7 a.c:f [x]", "", "me@host:~$"),
			7, []string{"f 7 -"}, "",
		},
		{
			"inclusive: the outermost level in each context, without inlined rows",
			listing("100", "100", "900 a.c:f'2'main [x]", "100 a.c:main [x]", "60 a.c:f'main [x]", "30 a.c:f'g [x]", "20 a.h:f'main"),
			100, []string{"f - 90", "main - 100"}, "--inclusive=yes",
		},
		{
			"inclusive: one function under two paths",
			listing("100", "100", "100 /s/a.c:main", "96 a.c:main [x]", "50 /s/b.c:f", "30 b.c:f [x]", "4 a.h:main"),
			100, []string{"f - 80", "main - 100"}, "inferred",
		},
		{
			"inclusive: recursion without levels", listing("100", "100", "250 a.c:f [x]", "100 a.c:main [x]"),
			100, []string{"f - ≤100", "main - 100"}, "no exclusive counts",
		},
		{
			"a difference from cg_annotate --diff",
			"Ir_______ Dr___\n-30 (100.0%) 0 (n/a)  PROGRAM TOTALS\n-- Function:file summary\n  Ir______ Dr___  function:file\n" +
				"> -1,030 (3433.3%, 3433.3%) 5 (n/a, n/a)  f[abi:cxx11]():C:/a.c\n" +
				">  1,000 (-3333.3%, 100.0%) -5 (n/a, n/a)  g:\n 1,000 -5  b.c\n",
			-30, []string{"f[abi:cxx11]() -1030 -", "g 1000 -"}, "",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := parse(t, test.text)
			checkInvariants(t, p)
			equal(t, "total", p.Total[0], test.total)
			equal(t, "rows", table(p), test.rows)
			checkWarning(t, p, test.warning)
		})
	}
}

func checkWarning(t *testing.T, p *callgrind.Profile, want string) {
	t.Helper()
	if got := strings.Join(p.Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("the warnings are %q, want %q", got, want)
	}
}
