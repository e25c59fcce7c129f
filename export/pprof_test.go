package export_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/govgrind/govgrind/export"
	"github.com/govgrind/govgrind/result"
)

// A top is what `go tool pprof -top` prints.
type top struct {
	Total     int64
	Flat, Cum map[string]int64
}

func pprof(t testing.TB, args ...string) string {
	t.Helper()
	return output(t, "go", append([]string{"tool", "pprof"}, args...)...)
}

func pprofTop(t testing.TB, args ...string) top {
	t.Helper()
	text := pprof(t, append([]string{"-top", "-nodefraction=0"}, args...)...)
	number := func(digits string) int64 {
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	got := top{Flat: map[string]int64{}, Cum: map[string]int64{}}
	got.Total = number(regexp.MustCompile(` of (\d+) total`).FindStringSubmatch(text)[1])
	for _, row := range regexp.MustCompile(`(?m)^ *(-?\d+) +\S+% +\S+% +(-?\d+) +\S+%  (.*)$`).FindAllStringSubmatch(text, -1) {
		if flat := number(row[1]); flat != 0 {
			got.Flat[row[3]] += flat
		}
		got.Cum[row[3]] += number(row[2])
	}
	return got
}

func TestPprofReadsEveryEventAndName(t *testing.T) {
	path := save(t, export.Pprof, export.Options{}, counted(t, "app", 1, awkward))
	const shift = "operator<<(std::ostream&, char const*)"
	want := top{
		4310,
		map[string]int64{"main": 10, shift: 100, "a;b": 200, "=1+1": 1000, "</script> 12": 3000},
		map[string]int64{"main": 4310, shift: 300, "a;b": 200, "=1+1": 4000, "</script> 12": 3000},
	}
	if diff := cmp.Diff(want, pprofTop(t, path)); diff != "" {
		t.Errorf("Ir (-want +got):\n%s", diff)
	}
	want = top{31, map[string]int64{"main": 1, shift: 10, "a;b": 20}, map[string]int64{"main": 31, shift: 30, "a;b": 20}}
	if diff := cmp.Diff(want, pprofTop(t, "-sample_index=Dr", path)); diff != "" {
		t.Errorf("Dr (-want +got):\n%s", diff)
	}
	wantParts(t, pprof(t, "-top", "-lines", path), "File: app", "a;b /src/inline.h:7", "4000 92.81% main /src/app.cc:5")
	wantParts(t, pprof(t, "-peek", "^=1", path), "4000 100% | main", "3000 75.00% | </script> 12")
}

func TestPprofKeepsNegativeFunctions(t *testing.T) {
	r := counted(t, "net", 1, gross, baseline)
	got := pprofTop(t, save(t, export.Pprof, export.Options{}, r))
	if diff := cmp.Diff(map[string]int64{"main": 35, "work": 800, "idle": -7}, got.Flat); diff != "" {
		t.Errorf("flat (-want +got):\n%s", diff)
	}
	_, warned := write(t, export.Pprof, export.Options{}, r)
	wantParts(t, warned, "1 with -7 Ir", "magnitudes")
}

func TestPprofComparison(t *testing.T) {
	// The old build stood in another folder, had a clone of work, and ran half as many iterations.
	before := counted(t, "old", 1, "events: Ir\nfl=/old/a.c\nfn=main\n1 10\ncfn=work.part.0\ncalls=1 0\n2 100\n"+
		"cfn=gone\ncalls=1 0\n3 40\nfn=work.part.0\n5 100\nfn=gone\n9 40\n")
	after := counted(t, "new", 2, "events: Ir\nfl=/new/a.c\nfn=main\n1 20\ncfn=work\ncalls=2 0\n2 500\nfn=work\n5 500\n")
	got := pprofTop(t, "-filefunctions", save(t, export.Pprof, export.Options{Base: []*result.Result{before}}, after))
	want := top{
		300,
		map[string]int64{"work /new/a.c": 300, "gone /old/a.c": -80},
		map[string]int64{"main /new/a.c": 220, "work /new/a.c": 300, "gone /old/a.c": -80},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPprofComparesTwoExportsItself(t *testing.T) {
	before := save(t, export.Pprof, export.Options{}, counted(t, "a", 1, gross))
	after := save(t, export.Pprof, export.Options{}, counted(t, "a", 1, strings.ReplaceAll(gross, "900", "990")))
	want := top{950, map[string]int64{"work": 90}, map[string]int64{"main": 90, "work": 90}}
	if diff := cmp.Diff(want, pprofTop(t, "-diff_base", before, after)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPprofOfAProfileWithoutCalls(t *testing.T) {
	r := counted(t, "flat", 1, gross)
	r.ExclusiveOnly = true
	flat := map[string]int64{"main": 50, "work": 900}
	if diff := cmp.Diff(top{950, flat, flat}, pprofTop(t, save(t, export.Pprof, export.Options{}, r))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
