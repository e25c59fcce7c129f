package export

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/cases"
)

// csv writes a row for each function of each case. A cell is empty where nothing was measured.
func (e *exporter) csv() error {
	counted, err := e.counted()
	if err != nil {
		return err
	}
	var events []string
	for _, c := range counted {
		for _, event := range c.New.Events {
			if !slices.Contains(events, event) {
				events = append(events, event)
			}
		}
	}
	w := csv.NewWriter(e.w)
	if err := w.Write(csvHeader(events, e.Base != nil)); err != nil {
		return err
	}
	for _, c := range counted {
		p, err := e.load(c, callgrind.Options{})
		if err != nil {
			return err
		}
		for _, row := range largestFirst(p) {
			if err := w.Write(csvRow(c.Title, p, row, events)); err != nil {
				return err
			}
		}
	}
	w.Flush()
	return w.Error()
}

func csvHeader(events []string, compared bool) []string {
	header := []string{"case", "number", "function", "file", "object", "calls"}
	for _, kind := range []string{"exclusive_", "inclusive_"} {
		for _, event := range events {
			if compared {
				header = append(header, kind+event+"_old", kind+event+"_new", kind+event+"_delta")
			} else {
				header = append(header, kind+event)
			}
		}
	}
	return header
}

func csvRow(title string, p *cases.Profile, row callgrind.Row, events []string) []string {
	cells := []string{
		inert(title), known(p.Number), inert(row.Name), inert(row.File), inert(row.Object), known(row.Calls),
	}
	for _, cost := range []callgrind.Cost{row.Exclusive, row.Inclusive} {
		for _, name := range events {
			event := slices.Index(p.Names, name)
			switch missing := event < 0 || cost == nil; {
			case missing && p.Compared:
				cells = append(cells, "", "", "")
			case missing:
				cells = append(cells, "")
			case p.Compared:
				before, after := cost[p.Base(event)], cost[event]
				cells = append(cells, integer(before), integer(after), integer(after-before))
			default:
				cells = append(cells, integer(cost[event]))
			}
		}
	}
	return cells
}

// largestFirst sorts the rows by their count of the main event, or by the size of its change.
func largestFirst(p *cases.Profile) []callgrind.Row {
	event, _ := p.Event("") // the empty name always fits
	size := func(row callgrind.Row) int64 {
		cost := row.Exclusive
		if cost == nil {
			cost = row.Inclusive
		}
		if !p.Compared {
			return cost[event]
		}
		delta := cost[event] - cost[p.Base(event)]
		return max(delta, -delta)
	}
	return slices.SortedStableFunc(slices.Values(p.Rows), func(a, b callgrind.Row) int {
		return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.Name, b.Name))
	})
}

// inert keeps a spreadsheet from running text as a formula.
func inert(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.ContainsRune("=+-@\t\r", rune(start[0])) {
		return "'" + text
	}
	return text
}

func integer(n int64) string { return strconv.FormatInt(n, 10) }

// known formats a number for which 0 means that it is not known.
func known(n int64) string {
	if n == 0 {
		return ""
	}
	return integer(n)
}
