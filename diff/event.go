package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/result"
)

// chooseEvent returns the event that was asked for, else Ir, else the first that both sides have.
func chooseEvent(asked string, older, newer *result.Result) string {
	if asked != "" {
		return asked
	}
	for _, event := range slices.Concat([]string{"Ir"}, newer.Events) {
		if slices.Contains(older.Events, event) && slices.Contains(newer.Events, event) {
			return event
		}
	}
	if either := slices.Concat(older.Events, newer.Events); len(either) > 0 {
		return either[0]
	}
	return ""
}

func checkEvent(event string, results []*result.Result) error {
	explained := func(r *result.Result) bool { return r.Error != "" || slices.Contains(r.Events, event) }
	if event == "" || slices.ContainsFunc(results, explained) {
		return nil
	}
	return fmt.Errorf("the event %s was not counted: %s", event, measured(results))
}

// measured says which events the results have, as a limit names them.
func measured(results []*result.Result) string {
	var events []string
	for _, r := range results {
		names := r.Events
		if r.Time != nil {
			names = slices.Concat(names, []string{timeEvent})
		}
		for _, name := range names {
			if !slices.Contains(events, name) {
				events = append(events, name)
			}
		}
	}
	if len(events) == 0 {
		return "nothing was measured"
	}
	return "the events are " + strings.Join(events, ", ")
}
