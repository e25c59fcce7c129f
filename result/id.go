package result

import (
	"cmp"
	"fmt"
	"strings"
)

// An ID is what a case has in common with itself in another run. It tells the cases of one run apart.
type ID struct {
	Labels
	Package string
	Stage   string
	Threads int
}

// ID returns the identity of the result's case.
func (r *Result) ID() ID { return ID{r.Labels, r.Package, r.Stage, r.Threads} }

// Title names a case on one line, by what stays the same from one run to the next.
func (id ID) Title() string {
	title := id.Name
	if id.Package != "" {
		title = id.Package + "." + title
	}
	var details []string
	for _, label := range []string{id.Label, id.SubLabel, id.Description} {
		if label != "" && label != id.Name {
			details = append(details, label)
		}
	}
	if id.Threads > 1 {
		details = append(details, fmt.Sprintf("%d threads", id.Threads))
	}
	if len(details) > 0 {
		title += " (" + strings.Join(details, ", ") + ")"
	}
	return cmp.Or(strings.Join(strings.Fields(title), " "), "unnamed")
}

// Failed reports whether the case failed. One that was skipped has an Error, but has not failed.
func (r *Result) Failed() bool { return r.Error != "" && !r.Skipped }
