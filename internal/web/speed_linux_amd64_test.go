package web_test

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/internal/testenv"
	"github.com/govgrind/govgrind/internal/web"
	"github.com/govgrind/govgrind/result"
	"github.com/govgrind/govgrind/timer"
)

// BenchmarkCPythonReport times, in the browser, the report that compares two runs of a whole interpreter: from
// the start of the navigation until the page has been drawn, and from a key until the matches are laid out.
func BenchmarkCPythonReport(b *testing.B) {
	testenv.Need(b, "valgrind", "valgrind")
	python, err := exec.Command(testenv.Need(b, "python3", "python3"), "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		b.Fatal(err)
	}
	browser := newBrowser(b)
	testenv.Isolate(b)
	count := func(script string) []*result.Result {
		settings := timer.Timer{Output: io.Discard, Counting: timer.CountOptions{Cycles: new(false)}}
		results, err := settings.Count(b.Context(), timer.Command{Args: []string{strings.TrimSpace(string(python)), "-c", script}})
		if err != nil {
			b.Fatal(err)
		}
		return results
	}
	const imports = "import argparse, ast, decimal, json, pickle, sqlite3, zlib"
	var opts web.Options
	opts.Base = count(imports)
	page := report(b, opts, count(imports+"; ast.dump(ast.parse('f(x)')); sqlite3.connect(':memory:').execute('select 1')")...)
	var load, search float64
	for b.Loop() {
		browser.openReport(page)
		load += await[float64](browser, `document.querySelector('#detail h3') && document.body.offsetHeight && performance.now()`)
		search += await[float64](browser, `(start => {
			search.value = 'py';
			search.dispatchEvent(new Event('input'));
			return document.body.offsetHeight && performance.now() - start;
		})(performance.now())`)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(load/float64(b.N), "load-ms")
	b.ReportMetric(search/float64(b.N), "search-ms")
	b.ReportMetric(float64(len(page)), "file-bytes")
}
