package command

import (
	"context"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// contextDepth is how many callers are recorded to tell whether code runs inside a function.
const contextDepth = 500

// countInside counts what runs inside the functions that Only names.
//
// Callgrind can toggle counting at a function, which is cheap. But where one match calls another,
// that turns counting off, and leaves no trace. So unless Only names one function, everything is
// counted with its callers, and what has no match among them is dropped.
func (c *command) countInside(ctx context.Context) (recording *target.Recording, err error) {
	if c.namesOneFunction() {
		recording, err = c.record(ctx, []string{"--toggle-collect=" + c.Only}, nil)
	} else {
		recording, err = c.countByContext(ctx)
	}
	if err != nil {
		return nil, err
	}
	var counted result.Result
	if err := counted.SetCounts(recording.Files, nil); err != nil {
		return nil, err
	}
	if counted.Total["Ir"] == 0 {
		return nil, fmt.Errorf("no function that matches %q ran. It may be inlined, or the program stripped: "+
			"count without --only to see the names", c.Only)
	}
	return recording, nil
}

// namesOneFunction reports whether Only is a function that the program defines, without namesake or clone.
func (c *command) namesOneFunction() bool {
	program, err := elf.Open(c.path)
	if err != nil {
		return false
	}
	defer program.Close()
	symbols, _ := program.Symbols()
	namesakes := slices.DeleteFunc(symbols, func(s elf.Symbol) bool {
		return s.Name != c.Only && !strings.HasPrefix(s.Name, c.Only+".")
	})
	return len(namesakes) == 1 && namesakes[0].Name == c.Only && !strings.ContainsAny(c.Only, "*?") &&
		namesakes[0].Section != elf.SHN_UNDEF && elf.ST_TYPE(namesakes[0].Info) == elf.STT_FUNC
}

func (c *command) countByContext(ctx context.Context) (*target.Recording, error) {
	filter := &contextFilter{matches: compileGlob(c.Only)}
	flags := []string{fmt.Sprintf("--separate-callers=%d", contextDepth), "--compress-pos=no"}
	recording, err := c.record(ctx, flags, filter.start)
	if err == nil && filter.tooDeep {
		err = fmt.Errorf("stacks of over %d calls hide whether code runs inside %q: "+
			"give --only the exact name of one of the program's symbols", contextDepth, c.Only)
	}
	return recording, err
}

// compileGlob matches a function's name, also where the toolchain has added to it.
func compileGlob(glob string) *regexp.Regexp {
	const (
		// C++ parameters, a symbol's version, a compiler's clone or Rust's hash.
		suffix = `($|[(@]|\[abi:|\.(constprop|isra|part|cold|llvm|lto_priv)\b|::h[0-9a-f]{16}$)`
		// glibc runs a copy that suits the processor, such as __strlen_avx2.
		processor = `_(sse|ssse|avx|evex|erms|fma|asimd|sve|generic)`
	)
	name := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?")))
	return regexp.MustCompile("^(" + name + suffix + "|__" + name + processor + ")")
}
