package command

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/valgrind"
	"github.com/govgrind/govgrind/result"
)

// contextDepth is how many callers are recorded to tell whether code runs inside a function.
const contextDepth = 500

// countInside counts what runs inside the functions that Only names.
func (c *command) countInside(ctx context.Context) (*target.Recording, error) {
	// A C++ function's name ends in its parameters, which the user need not spell out.
	globs := []string{c.Only, c.Only + "(*"}
	matches := compileGlobs(globs)
	recording, err := c.record(ctx, []string{"--toggle-collect=" + globs[0], "--toggle-collect=" + globs[1]}, nil)
	if err != nil {
		return nil, err
	}
	var counted result.Result
	if err := counted.SetCounts(recording.Files, nil); err != nil {
		return nil, err
	}
	profile, err := counted.GrossProfile(callgrind.Options{})
	if err != nil {
		return nil, err
	}
	if profile.Total[0] == 0 {
		return nil, fmt.Errorf("no function that matches %q ran. It may be inlined, or the program stripped: "+
			"count without --only to see the names", c.Only)
	}
	if inner := nested(profile, matches); inner != "" {
		return c.countByContext(ctx, matches, inner)
	}
	return recording, nil
}

func compileGlobs(globs []string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	var patterns []string
	for _, glob := range globs {
		patterns = append(patterns, wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))))
	}
	return regexp.MustCompile("^(?:" + strings.Join(patterns, "|") + ")$")
}

// nested returns a matching function that was entered while another was being counted.
// Callgrind toggles counting at each match, so there it turned counting off.
func nested(p *callgrind.Profile, matches *regexp.Regexp) string {
	for _, caller := range p.Nodes {
		for _, call := range caller.Calls {
			callee := p.Nodes[call.Callee]
			name := p.Rows[callee.Row].Name
			if caller.Self[0] > 0 && callee.Level == 1 && callee.Row != caller.Row && matches.MatchString(name) {
				return name
			}
		}
	}
	return ""
}

// countByContext counts everything with its callers, and keeps what has a match among them.
func (c *command) countByContext(ctx context.Context, matches *regexp.Regexp, inner string) (*target.Recording, error) {
	flags := []string{fmt.Sprintf("--separate-callers=%d", contextDepth), "--compress-strings=no", "--compress-pos=no"}
	filter := &contextFilter{matches: matches}
	recording, err := c.record(ctx, flags, func() valgrind.Editor {
		filter.outside = false
		return filter.edit
	})
	if err != nil {
		return nil, err
	}
	if filter.tooDeep {
		return nil, fmt.Errorf("%q matches %s, which runs inside another match, and the stacks are too deep "+
			"to sort that out: name the outer function alone", c.Only, inner)
	}
	recording.Warnings = append(recording.Warnings, fmt.Sprintf(
		"%q matches %s, which runs inside another match, so the command was run a second time to count both", c.Only, inner))
	return recording, nil
}

// A contextFilter drops the blocks of an uncompressed dump whose stacks hold no match.
type contextFilter struct {
	matches *regexp.Regexp
	outside bool
	tooDeep bool
}

func (f *contextFilter) edit(line []byte) []byte {
	if name, ok := bytes.CutPrefix(line, []byte("fn=")); ok {
		frames := bytes.Split(bytes.TrimSpace(name), []byte("'"))
		f.outside = !slices.ContainsFunc(frames, f.matches.Match)
		f.tooDeep = f.tooDeep || f.outside && len(frames) > contextDepth
	}
	switch {
	case bytes.HasPrefix(line, []byte("totals:")):
		return nil
	case bytes.HasPrefix(line, []byte("fi=")), bytes.HasPrefix(line, []byte("fe=")):
		if f.outside { // callgrind does not name a file again for the next function
			return append([]byte("fl="), line[3:]...)
		}
	case f.outside && !bytes.HasPrefix(line, []byte("ob=")) && !bytes.HasPrefix(line, []byte("fl=")):
		return nil
	}
	return line
}
