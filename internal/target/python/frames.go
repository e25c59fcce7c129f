package python

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

// overheadName is the row that takes the cost of recording Python's frames back out.
const overheadName = "(overhead of --python-frames)"

var (
	functionLine = regexp.MustCompile(`^c?fn=`)
	address      = regexp.MustCompile(`\b0x[0-9a-f]{16}\b`)
)

// A symbol names a range of generated code.
type symbol struct {
	start, size uint64
	name        string
}

// namer returns an editor that replaces the addresses of generated code with its names.
// Each line of a perf map is "START SIZE NAME".
func namer(perfMap string) valgrind.Editor {
	// An apostrophe would read as the start of a caller's name.
	tidy := strings.NewReplacer(currentDir+"/", "", "'", "’")
	var symbols []symbol
	for line := range strings.Lines(perfMap) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			start, _ := strconv.ParseUint(fields[0], 16, 64)
			size, _ := strconv.ParseUint(fields[1], 16, 64)
			symbols = append(symbols, symbol{start, size, tidy.Replace(fields[2])})
		}
	}
	name := func(hex []byte) []byte {
		at, _ := strconv.ParseUint(string(hex), 0, 64)
		if i := slices.IndexFunc(symbols, func(s symbol) bool { return at-s.start < s.size }); i >= 0 {
			return []byte(symbols[i].name)
		}
		return hex
	}
	return func(line []byte) []byte {
		if functionLine.Match(line) {
			return address.ReplaceAllFunc(line, name)
		}
		return line
	}
}

// withTotalOf returns the functions of the run with frames, and the total of the plain run.
// Frames slow every call, so one negative row makes up the difference.
func withTotalOf(plain, framed *target.Recording) (*target.Recording, error) {
	var difference result.Result
	if err := difference.SetCounts(plain.Files, framed.Files); err != nil {
		return nil, err
	}
	var events, counts []string
	for _, event := range difference.Events {
		if event != valgrind.EstimatedCycles {
			events, counts = append(events, event), append(counts, strconv.FormatInt(difference.Total[event], 10))
		}
	}
	correction, err := result.NewFile(func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%sfn=%s\n0 %s\n", valgrind.EventLines(events), overheadName, strings.Join(counts, " "))
		return err
	})
	framed.Files = append(framed.Files, correction)
	framed.Warnings = append(framed.Warnings,
		result.Warningf("python-frames",
			"the functions are from a slower run with Python's frames; a negative row brings them to the plain total"))
	return framed, err
}
