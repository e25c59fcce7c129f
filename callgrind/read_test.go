package callgrind_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/govgrind/govgrind/callgrind"
)

// A want is the right answer for the file of the same name in testdata/cases.
type want struct {
	Error, Event         string
	Total                int64
	Exclusive, Inclusive map[string]int64
}

func eachCase(t *testing.T, test func(t *testing.T, text string, w want)) {
	files, _ := filepath.Glob("testdata/cases/*.[ot][ux]t")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var w want
			if err := json.Unmarshal([]byte(load(t, strings.TrimSuffix(file, path.Ext(file))+".want")), &w); err != nil {
				t.Fatal(err)
			}
			test(t, load(t, file), w)
		})
	}
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, text string, w want) {
		if w.Error != "" {
			checkError(t, strings.NewReader(text), w.Error)
			return
		}
		p := parse(t, text)
		checkInvariants(t, p)
		column, err := p.Event(w.Event)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "total", p.Total[column], w.Total)
		for name, count := range w.Exclusive {
			equal(t, "exclusive of "+name, byName(p.Exclusive(w.Event))[name], count)
		}
		for name, count := range w.Inclusive {
			equal(t, "inclusive of "+name, byName(p.Inclusive(w.Event))[name], count)
		}
	})
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	eachLine := func(ending string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, "\n", ending) }
	}
	forms := map[string]func(string) string{
		"CRLF": eachLine("\r\n"), "blank lines": eachLine("\n\n"), "padded": eachLine(" \t\n "),
		"gzip": gzipped, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"gzipped UTF-16":   func(text string) string { return gzipped(utf16(unicode.LittleEndian)(text)) },
		"BOM":              func(text string) string { return "\ufeff" + text },
		"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
		"log above":        func(text string) string { return "$ cat profile\n2024-05-06 12:00 started\n==7== Events : Ir\n" + text },
	}
	eachCase(t, func(t *testing.T, text string, w want) {
		if w.Error != "" {
			return
		}
		clean := parse(t, text)
		for name, form := range forms {
			equal(t, name, parse(t, form(text)), clean)
		}
		trickled, err := callgrind.Read(iotest.OneByteReader(strings.NewReader(text)), "input", callgrind.Options{Lines: true})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "a byte at a time", trickled, clean)
	})
}

func checkError(t *testing.T, r io.Reader, want string) {
	t.Helper()
	if _, err := callgrind.Read(r, "input", callgrind.Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestBadInput(t *testing.T) {
	const start, most = "events: Ir\nfn=f\n", "9223372036854775807"
	packed := gzipped(start + strings.Repeat("1 1\n", 100))
	for text, want := range map[string]string{
		"":                                       "input: the file is empty",
		" \n\n":                                  "input: the file is empty",
		"version: 1\revents: Ir\r":               "carriage returns alone",
		"\x7fELF\x02\x01":                        "input: not a callgrind",
		packed[:len(packed)-9]:                   "gzip data is cut short",
		start + "1 2\nwhat \x1b[2J\n":            `input:4: malformed line "what \x1b[2J"`,
		"$ cat x\n" + start + "zz=1\n":           "input:4: malformed line",
		start + "1 2.5\n":                        `input:3: malformed count "2.5"`,
		start + "1 2 3\n":                        "input:3: more counts than the 1",
		start + "+ 2\n":                          "input:3: malformed position",
		"positions: instr line\n" + start + "5":  "input:4: fewer positions",
		"positions: column\n" + start:            "input:1: \"positions:\" must list",
		"version: 2\n" + start:                   "input:1: version \"2\"",
		"events: A A\n":                          "input:1: an event is named twice",
		start + "events: Dr\n":                   "input:3: this part has the events",
		start + "event: X = 2 *\n":               "input:3: malformed event formula",
		start + "calls=1 0\n1 1\n":               `input:4: no "cfn=" line`,
		start + "cfn=g\ncalls=x 0\n1 1\n":        "input:4: malformed count",
		start + "cfn=g\ncalls=1 0\nfn=g\n":       `input:5: the "calls=" line lacks`,
		start + "ob=(3)\n":                       "input:3: the object id (3) is used but never defined",
		start + "fn=(4294967296) g\n":            "input:3: the id \"4294967296\" is beyond the limit",
		start + "1 9223372036854775808\n":        "input:3: a count overflows",
		start + "1 " + most + "\n2 1\n":          "input:4: a count overflows",
		start + "1 " + most + "\nfn=g\n2 1\n":    "input:5: a count overflows",
		start + "1 " + most + "\nevent: X = 2Ir": "in an event formula, a count overflows",

		"creator: callgrind-3.19.0\n" + start + "1 2\n":                       `cut short: it lacks the "totals:" line`,
		"creator: callgrind-3.19.0\n" + start + "1 2\n" + start + "totals: 0": "input:5: the part before this one is cut short",
		"desc: I1 cache: 64 B\ncmd: ./x\n" + start + "1 2\n":                  `cut short: it lacks the "summary:" line`,

		"Events recorded:  Ir\n":                               "the listing is cut short",
		"Ir  file:function\n5 a.c:f\n":                         "input:1: there is no PROGRAM TOTALS",
		listing("100", "9", "5 a.c:f", "oops", "4 a.c:g"):      "input:17: malformed row",
		listing("100", "9", "99,999,999,999,999,999,999 a.c:"): "input:16: a count overflows",
		strings.Repeat(listing("100", "9", "9 a.c:f"), 2):      "a second listing",
	} {
		checkError(t, strings.NewReader(text), want)
	}
	checkError(t, io.MultiReader(strings.NewReader(start), iotest.ErrReader(errors.New("disk on fire"))), "input: disk on fire")
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, name := range []string{"recursion-levels.out", "cachegrind-ir-only.out"} {
		text := strings.TrimSpace(load(t, "testdata/cases/"+name))
		for end := strings.Index(text, "fn="); end < len(text); end++ {
			if p, err := callgrind.Read(strings.NewReader(text[:end]), name, callgrind.Options{}); err == nil {
				checkWarning(t, p, "cut short")
			}
		}
	}
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestLimits(t *testing.T) {
	const start = "events: Ir\nfn=(1) f\n"
	after := func(head, tail string) io.Reader {
		return io.MultiReader(strings.NewReader(head), &endless{text: tail})
	}
	letters := strings.Repeat("x", 1<<16)
	checkError(t, after("", letters), "input:1: the line is longer than the limit")
	checkError(t, after("", "a log line\n"), "not a callgrind")
	checkError(t, after(start+"fn=", letters), "input:3: the line is longer than the limit")
	checkError(t, after(listing("100", "1"), letters), "the line is longer than the limit")
	checkError(t, after(gzipped(start), gzipped(strings.Repeat("#"+letters+"\n", 16))), "beyond the limit; if it is a profile")
	checkError(t, after(start, "fn=(1) (1)'(1)\n"), "nested ids expand beyond the limit")

	name := strings.Repeat("std::pair<A, B>", 100_000)
	equal(t, "a long name", parse(t, "events: Ir\nfn="+name+"\n1 1\n").Rows[0].Name == name, true)
}

func TestMemoryFollowsTheGraph(t *testing.T) {
	allocated := func(blocks int) uint64 {
		const block = "fn=f\n1 1\n+1 1\ncfn=g\ncalls=1 0\n* 3\nfn=g\n9 3\n"
		r := io.MultiReader(strings.NewReader("events: Ir\n"),
			io.LimitReader(&endless{text: strings.Repeat(block, 1000)}, int64(blocks*len(block))))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p, err := callgrind.Read(r, "input", callgrind.Options{})
		if runtime.ReadMemStats(&after); err != nil {
			t.Fatal(err)
		}
		equal(t, "total", p.Total[0], int64(5*blocks))
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(40_000), allocated(400_000); large > 2*small {
		t.Errorf("ten times the lines took %d bytes, against %d", large, small)
	}
}
