// Package cases prepares results for export and for the report: it gives each a title of its own,
// pairs it with its base, and loads the two as one profile.
package cases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

// A Case is a result and its base. In a comparison either may be nil; otherwise Old is.
type Case struct {
	// Title tells the case from the others of its run.
	Title    string
	Old, New *result.Result
}

// List returns the cases of some results, compared with base if that is not nil.
// If name is not empty, it keeps those with that title, or else those with that name.
func List(results, base []*result.Result, name string) ([]Case, error) {
	var all []Case
	namesakes := map[string]int{}
	for _, pair := range diff.Pair(base, results) {
		c := Case{Old: pair[0], New: pair[1]}
		c.Title = Title(c.Subject())
		all = append(all, c)
		namesakes[c.Title]++
	}
	taken := map[string]bool{}
	for i, c := range all {
		if variant := c.Subject().Variant; namesakes[c.Title] > 1 && variant != "" {
			c.Title += " [" + variant + "]"
		}
		all[i].Title = Unique(c.Title, " #", taken)
	}
	if len(all) == 0 {
		return nil, errors.New("the run holds no results")
	}
	if name == "" {
		return all, nil
	}
	if i := slices.IndexFunc(all, func(c Case) bool { return c.Title == name }); i >= 0 {
		return all[i : i+1], nil
	}
	named := slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return c.Subject().Name != name })
	if len(named) == 0 {
		return nil, fmt.Errorf("no result is called %q; there are:%s", name, Titles(all))
	}
	return named, nil
}

// Title names a result on one line, by what stays the same from one run to the next.
func Title(r *result.Result) string {
	title := r.Name
	if r.Package != "" {
		title = r.Package + "." + title
	}
	var details []string
	for _, label := range []string{r.Label, r.SubLabel, r.Description} {
		if label != "" && label != r.Name {
			details = append(details, label)
		}
	}
	if r.Threads > 1 {
		details = append(details, fmt.Sprintf("%d threads", r.Threads))
	}
	if len(details) > 0 {
		title += " (" + strings.Join(details, ", ") + ")"
	}
	return cmp.Or(strings.Join(strings.Fields(title), " "), "unnamed")
}

// Unique returns name, with a separator and a number if it is taken, and marks it as taken.
func Unique(name, separator string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = fmt.Sprint(name, separator, n)
	}
	taken[unique] = true
	return unique
}

// Titles lists cases for a message, each on a line of its own.
func Titles(list []Case) string {
	var titles strings.Builder
	for _, c := range list {
		titles.WriteString("\n  " + c.Title)
	}
	return titles.String()
}

// Subject returns the new result, or the old one of a case that was removed.
func (c Case) Subject() *result.Result { return cmp.Or(c.New, c.Old) }

// Uncounted says why a case has no profile, or none for each side if compared is set.
// It returns nil if it has.
func (c Case) Uncounted(compared bool) error {
	switch {
	case c.New == nil:
		return fmt.Errorf("%s is only in the base", c.Title)
	case compared && c.Old == nil:
		return fmt.Errorf("%s is not in the base", c.Title)
	case compared:
		return cmp.Or(uncounted(c.Title, c.New), uncounted("the base of "+c.Title, c.Old))
	}
	return uncounted(c.Title, c.New)
}

func uncounted(title string, r *result.Result) error {
	switch {
	case r.Skipped:
		return fmt.Errorf("%s did not run: %s", title, r.Error)
	case r.Error != "":
		return fmt.Errorf("%s failed: %s", title, r.Error)
	case !r.Counted():
		return fmt.Errorf("%s has no counts: measure it with `govgrind count`", title)
	}
	return nil
}
