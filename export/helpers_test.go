package export_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/export"
	"github.com/govgrind/govgrind/result"
)

// counted returns a result with the given callgrind text, and with a baseline if there is a second.
func counted(t testing.TB, name string, number int64, texts ...string) *result.Result {
	t.Helper()
	var files [2][]result.File
	for i, text := range texts {
		file, err := result.NewFile(func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		files[i] = []result.File{file}
	}
	r := &result.Result{Labels: result.Labels{Name: name}, Number: number}
	if err := r.SetCounts(files[0], files[1]); err != nil {
		t.Fatal(err)
	}
	return r
}

// write returns an export, and its warnings as one text.
func write(t testing.TB, format export.Format, opts export.Options, results ...*result.Result) (text, warned string) {
	t.Helper()
	var out bytes.Buffer
	warnings, err := export.Write(&out, format, results, opts)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), strings.Join(warnings, "\n")
}

// save returns the path of a new file that holds an export.
func save(t testing.TB, format export.Format, opts export.Options, results ...*result.Result) string {
	t.Helper()
	text, _ := write(t, format, opts, results...)
	path := filepath.Join(t.TempDir(), "export")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// output returns what a program prints on both of its streams.
func output(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	squeezed := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if !strings.Contains(squeezed, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// awkward has names that mean something in one format or another, and inlined code.
const awkward = `events: Ir Dr
ob=/bin/app
fl=/src/app.cc
fn=main
3 10 1
cfn=operator<<(std::ostream&, char const*)
calls=2 0
4 300 30
cfn==1+1
calls=1 0
5 4000 0
fn=operator<<(std::ostream&, char const*)
10 100 10
cfn=a;b
calls=4 0
11 200 20
fn=a;b
20 150 15
fi=/src/inline.h
7 50 5
fl=/src/app.cc
fn==1+1
30 1000 0
cfn=</script> 12
calls=1 0
31 3000 0
fn=</script> 12
40 3000 0
`

// The baseline cancels main's call count, and leaves idle negative and one line of main too.
const (
	gross    = "events: Ir\nfl=a.c\nfn=main\n1 50\ncfn=work\ncalls=1 0\n2 900\nfn=work\n5 900\n"
	baseline = "events: Ir\nfl=a.c\nfn=main\n1 10\n3 5\ncfn=work\ncalls=1 0\n2 100\ncfn=idle\ncalls=1 0\n3 7\n" +
		"fn=work\n5 100\nfn=idle\n9 7\n"
)
