package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/textfmt"
	"github.com/govgrind/govgrind/result"
)

// jsonVersion is the version of every JSON document on standard output.
const jsonVersion = 1

// outputFlags say where a verb that measures keeps its run.
type outputFlags struct {
	path    string
	message string
}

func (o *outputFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&o.path, "output", "o", "", "keep the run in `FILE.gvg`, not in the history")
	flags.StringVarP(&o.message, "message", "m", "", "describe the run; the history keeps such runs for good")
}

func (o *outputFlags) check() error { return checkWritable(o.path) }

// checkWritable finds a path that cannot be written, before any time is spent. It skips empty ones.
func checkWritable(paths ...string) error {
	for _, path := range paths {
		if path != "" {
			if err := atomicfile.Check(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// keep stores results in the output file or the history, even after Ctrl-C.
// If every case failed there is nothing to keep, and an existing file stays as it was.
func (a *app) keep(ctx context.Context, o outputFlags, results []*result.Result) error {
	for _, r := range results {
		if r.Error == "" {
			run := &result.Run{Created: time.Now().UTC(), Message: o.message, Results: results}
			return a.record(context.WithoutCancel(ctx), run, o.path)
		}
	}
	return nil
}

// announce prints the results' warnings and errors. It returns errFailed if any case failed.
func (a *app) announce(results []*result.Result) (err error) {
	a.stderr.clear()
	a.warn(warningsOf(results)...)
	for _, r := range results {
		if r.Skipped {
			a.complain("note", r.Name+": "+r.Error)
		} else if r.Error != "" {
			a.complain("govgrind", about(r)+r.Error)
			err = errFailed
		}
	}
	return err
}

// about returns what introduces a failure: the case's name, unless the message starts with it.
func about(r *result.Result) string {
	if r.Kind == result.Command && strings.HasPrefix(strings.TrimPrefix(r.Error, "cannot run "), r.Name) {
		return ""
	}
	return textfmt.Shorten(r.Name, 80) + ": "
}

// A caseID is what a case has in common with itself in another run.
type caseID struct {
	result.Labels
	pkg, stage string
	threads    int
}

func idOf(r *result.Result) caseID { return caseID{r.Labels, r.Package, r.Stage, r.Threads} }

// warningsOf returns each warning once, with the names of its cases unless it is about them all.
// The results may hold a case twice, as the two sides of a comparison do.
func warningsOf(results []*result.Result) (warnings []string) {
	type mention struct {
		caseID
		warning string
	}
	names, measured, seen := make(map[string][]string), make(map[caseID]bool), make(map[mention]bool)
	for _, r := range results {
		if r.Error == "" {
			measured[idOf(r)] = true
		}
		for _, warning := range r.Warnings {
			if seen[mention{idOf(r), warning}] {
				continue
			}
			seen[mention{idOf(r), warning}] = true
			if names[warning] = append(names[warning], textfmt.Shorten(r.Name, 60)); len(names[warning]) == 1 {
				warnings = append(warnings, warning)
			}
		}
	}
	for i, warning := range warnings {
		switch about := names[warning]; {
		case len(about) >= len(measured):
		case len(about) > 3:
			warnings[i] = fmt.Sprintf("%s and %d more: %s", strings.Join(about[:2], ", "), len(about)-2, warning)
		default:
			warnings[i] = strings.Join(about, ", ") + ": " + warning
		}
	}
	return warnings
}

func (a *app) printJSON(document any) error {
	a.stderr.clear()
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	if isTerminal(a.stdout) {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(document)
}
