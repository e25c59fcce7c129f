package cases

import (
	"slices"
	"time"

	"github.com/govgrind/govgrind/result"
)

// Merge returns a run with the results of all runs, in order. It adds no counts up.
func Merge(runs []*result.Run) (_ *result.Run, warnings []string) {
	merged := *runs[0]
	merged.Created, merged.Results = time.Now().UTC(), nil
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Commit != merged.Commit }) {
		warnings = append(warnings, "the inputs measured different commits, so the merged run records none")
		merged.Commit, merged.Changes = "", ""
	}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Root != merged.Root }) {
		merged.Root = ""
	}
	seen := make(map[result.ID]bool)
	for _, run := range runs {
		for _, r := range run.Results {
			if seen[r.ID()] {
				warnings = append(warnings, r.ID().Title()+" is there more than once; all are kept, and diff pairs them in order")
			}
			seen[r.ID()], merged.Results = true, append(merged.Results, r)
		}
	}
	return &merged, warnings
}
