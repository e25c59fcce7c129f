package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/internal/cases"
	"github.com/govgrind/govgrind/internal/history"
	"github.com/govgrind/govgrind/result"
)

// An overview is what the page knows of every case without its profile.
type overview struct {
	Title    string     `json:"title"`
	Created  time.Time  `json:"created,omitzero"`
	Commit   string     `json:"commit,omitempty"`
	Modified bool       `json:"modified,omitempty"`
	Compared bool       `json:"compared,omitempty"`
	Events   []string   `json:"events"`
	Event    string     `json:"event"`
	Cases    []caseData `json:"cases"`
}

type caseData struct {
	Title string         `json:"title"`
	New   *result.Result `json:"new,omitempty"`
	Old   *result.Result `json:"old,omitempty"`
	// Comparison holds diff's warnings, and its verdict on the times.
	Comparison *diff.Comparison `json:"comparison,omitempty"`
	// Trends holds the case's history by event, or by the clock's unit where it was only timed.
	Trends map[string][]history.Point `json:"trends"`
}

func newOverview(run *result.Run, list []cases.Case, opts Options) (*overview, error) {
	o := &overview{
		Title: run.Message, Created: run.Created, Commit: run.Commit, Modified: run.Changes != "",
		Compared: opts.Base != nil, Events: []string{},
	}
	if len(list) == 1 {
		o.Title = cmp.Or(o.Title, list[0].Title)
	}
	o.Title = cmp.Or(o.Title, fmt.Sprint(len(list), " cases"))
	for _, c := range list {
		for _, event := range c.Subject().Events {
			if !slices.Contains(o.Events, event) {
				o.Events = append(o.Events, event)
			}
		}
	}
	if opts.Event != "" && !slices.Contains(o.Events, opts.Event) {
		return nil, fmt.Errorf("%s was not counted; the events are %s", opts.Event, cmp.Or(strings.Join(o.Events, ", "), "none"))
	}
	if len(o.Events) > 0 {
		o.Event = cmp.Or(opts.Event, o.Events[max(slices.Index(o.Events, "Ir"), 0)])
	}

	var trends []*history.Trend
	for _, event := range append([]string{o.Event}, o.Events...) {
		trends = append(trends, history.Trends(opts.History, event)...)
	}
	for _, c := range list {
		data := caseData{Title: c.Title, New: c.New, Old: c.Old, Trends: map[string][]history.Point{}}
		for _, trend := range trends {
			if trend.Of(c.Subject()) {
				data.Trends[trend.Unit] = trend.Points
			}
		}
		if c.Old != nil && c.New != nil {
			comparisons, err := diff.Compare([]*result.Result{c.Old}, []*result.Result{c.New}, diff.Options{})
			if err != nil {
				return nil, err
			}
			data.Comparison, comparisons[0].Functions = comparisons[0], nil
		}
		o.Cases = append(o.Cases, data)
	}
	return o, nil
}
