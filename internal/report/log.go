package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/history"
	"github.com/govgrind/govgrind/internal/textfmt"
	"github.com/govgrind/govgrind/result"
)

// sparkWidth is how many of a trend's latest points are drawn.
const sparkWidth = 20

// Log prints runs of the history, and then the trend of each case. Older is how many are left out.
func Log(w io.Writer, entries []history.Entry, older int, trends []*history.Trend) error {
	runs := NewTable(">RUN", "WHEN", "COMMIT", "MEASURED", "MESSAGE")
	for _, entry := range entries {
		commit := git.Short(entry.Commit)
		if entry.Changes != "" {
			commit += "+"
		}
		runs.Add(entry.Ref, entry.Created.Local().Format("2006-01-02 15:04"), commit, contents(entry.Results), entry.Message)
	}
	var text bytes.Buffer
	if err := runs.Write(&text); err != nil {
		return err
	}
	if older > 0 {
		fmt.Fprintf(&text, "… %s (--top 0)\n", textfmt.Plural(int64(older), "older run"))
	}
	if len(trends) > 0 {
		text.WriteByte('\n')
	}
	cases := NewTable(">PER ITER", "", ">LAST STEP", ">OVERALL", "TREND", "CASE")
	for _, trend := range trends {
		values := make([]float64, len(trend.Points))
		for i, point := range trend.Points {
			values[i] = point.Value
		}
		latest := values[len(values)-1]
		cases.Add(strings.TrimSuffix(textfmt.Decimal(latest, 2), ".00"), trend.Unit,
			growth(values[max(len(values)-2, 0)], latest), growth(values[0], latest),
			spark(values[max(len(values)-sparkWidth, 0):]), trendName(trend, trends))
	}
	if err := cases.Write(&text); err != nil {
		return err
	}
	_, err := text.WriteTo(w)
	return err
}

func contents(results []*result.Result) string {
	if len(results) == 1 && results[0].Error == "" {
		return results[0].Name
	}
	text := textfmt.Plural(int64(len(results)), "case")
	if failed := len(slices.DeleteFunc(slices.Clone(results), func(r *result.Result) bool { return r.Error == "" })); failed > 0 {
		text += fmt.Sprintf(", %d failed", failed)
	}
	return text
}

func trendName(t *history.Trend, all []*history.Trend) string {
	name := labelled(t.Labels, t.Stage)
	if slices.ContainsFunc(all, func(other *history.Trend) bool { return other.Name == t.Name && other.Package != t.Package }) {
		name += " · " + t.Package
	}
	if t.Threads > 1 {
		name += " · " + textfmt.Plural(int64(t.Threads), "thread")
	}
	return name
}

// spark draws values as bars, from the least of them to the greatest.
func spark(values []float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	low, high := slices.Min(values), slices.Max(values)
	line := make([]rune, len(values))
	for i, value := range values {
		if line[i] = bars[0]; high > low {
			line[i] = bars[int((value/2-low/2)/(high/2-low/2)*float64(len(bars)-1)+0.5)]
		}
	}
	return string(line)
}
