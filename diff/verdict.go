package diff

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/govgrind/govgrind/internal/scale"
	"github.com/govgrind/govgrind/internal/work"
	"github.com/govgrind/govgrind/result"
)

// A Verdict is how one case fared against one limit.
type Verdict struct {
	Limit string `json:"limit"`
	Event string `json:"event"`
	// Old and New are the event's figures for one iteration.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Certain is the change for one iteration that no layout explains, if the limit judged that.
	Certain  *float64 `json:"certain,omitempty"`
	Exceeded bool     `json:"exceeded"`
}

// errUnmeasured says that neither side of a case has the event of a limit.
var errUnmeasured = errors.New("not measured")

// judge holds a pair of results against their limits. It returns the limits that did not apply,
// because neither side measured their event.
func (c *Comparison) judge(older, newer *result.Result, limits []Limit, scaling scale.Scale) (unused []Limit, err error) {
	for _, limit := range limits {
		var verdict Verdict
		if limit.event == timeEvent {
			verdict, err = c.judgeTime(older, newer, limit)
		} else {
			verdict, err = c.judgeCount(older, newer, limit, scaling)
		}
		switch {
		case errors.Is(err, errUnmeasured):
			unused = append(unused, limit)
			c.warn("unused-limit", "the limit %s does not apply: this case did not measure its event%s",
				limit, whyMissing(limit.event, older, newer))
		case err != nil:
			return nil, fmt.Errorf("the limit %s cannot be checked: %w", limit, err)
		default:
			c.Limits = append(c.Limits, verdict)
			c.Exceeded = c.Exceeded || verdict.Exceeded
		}
	}
	return unused, nil
}

func (c *Comparison) judgeCount(older, newer *result.Result, limit Limit, scaling scale.Scale) (Verdict, error) {
	event := limit.event
	if event == "" {
		event = c.Event
	}
	before, inOld := older.Total[event]
	after, inNew := newer.Total[event]
	if !inOld && !inNew {
		return Verdict{}, errUnmeasured
	}
	if !inOld || !inNew {
		return Verdict{}, fmt.Errorf("only one side counted %s%s", event, whyMissing(event, older, newer))
	}
	oldEach, newEach := big.NewRat(before, scaling.Iterations(oldSide)), big.NewRat(after, scaling.Iterations(newSide))
	if event == c.Event { // the limit judges the figures that are shown
		oldEach, newEach = big.NewRat(*c.Old, c.Number), big.NewRat(*c.New, c.Number)
	}
	verdict := Verdict{Limit: limit.String(), Event: event, Exceeded: limit.exceeded(oldEach, newEach)}
	if event == work.Work && c.Certain != nil {
		verdict.Exceeded, verdict.Certain = c.workExceeds(limit, *c.Certain), new(float64(*c.Certain)/float64(c.Number))
		if !verdict.Exceeded && c.workExceeds(limit, *c.Certain+c.work.masked) {
			c.warn("masked-growth", "the limit %s holds only because of wide ranges: functions that vary with the layout "+
				"grew by the same %d in every layout, which is likely to be real work", limit, c.work.masked)
		}
	}
	if verdict.Exceeded && event == "Ir" && c.Parts != nil && !c.workExceeds(limit, c.Parts.Work) {
		limit.event = work.Work
		c.warn("only-layout", "the instructions exceed their limit, but the work does not: the change lies in padding, "+
			"the allocator's paths or addresses, which any edit can move. Use --limit %s instead", limit)
	}
	verdict.Old, _ = oldEach.Float64()
	verdict.New, _ = newEach.Float64()
	return verdict, nil
}

// workExceeds reports whether some growth of the old side's Work would exceed a limit.
func (c *Comparison) workExceeds(limit Limit, growth int64) bool {
	return limit.exceeded(big.NewRat(c.Parts.OldWork, c.Number), big.NewRat(c.Parts.OldWork+growth, c.Number))
}

func (c *Comparison) judgeTime(older, newer *result.Result, limit Limit) (Verdict, error) {
	t := c.Time
	switch {
	case older.Time == nil && newer.Time == nil:
		return Verdict{}, errUnmeasured
	case t == nil:
		return Verdict{}, errors.New("both sides must be timed, with one clock")
	case !t.testable:
		return Verdict{}, errors.New("there are too few samples to tell a change from noise: take at least 4 on each side")
	}
	grew := limit.exceeded(ratOf(t.Old), ratOf(t.New))
	return Verdict{Limit: limit.String(), Event: timeEvent, Old: t.Old, New: t.New, Exceeded: grew && t.Significant}, nil
}

func ratOf(f float64) *big.Rat {
	r := big.NewRat(0, 1)
	r.SetFloat64(f)
	return r
}
