package result

import (
	"io"
	"slices"

	"github.com/govgrind/govgrind/callgrind"
)

// FramesOverhead names the row of a profile by Python's functions that brings it to the result's
// total. Those functions are counted in a second, slower run, so the row is usually negative.
const FramesOverhead = "(overhead of --python-frames)"

// SetPythonFrames gives a counted result the profiles of a run by Python's own functions. They must
// have the result's events. Its totals stay as they are.
func (r *Result) SetPythonFrames(files []File) { r.python = files }

// HasPythonFrames reports whether the result's profile is by Python's own functions.
func (r *Result) HasPythonFrames() bool { return len(r.python) > 0 && r.Error == "" }

// Native returns the result with the functions of its machine code, even if it has Python's too.
func (r *Result) Native() *Result {
	if r == nil || len(r.python) == 0 {
		return r
	}
	native := *r
	native.python = nil
	return &native
}

// Whole returns what the functions of a profile are shares of: its total, without FramesOverhead.
func Whole(p *callgrind.Profile) callgrind.Cost {
	whole := slices.Clone(p.Total)
	for _, row := range p.Rows {
		if row.Name == FramesOverhead {
			for event, n := range row.Exclusive {
				whole[event] -= n
			}
		}
	}
	return whole
}

// pythonProfile returns the profile by Python's functions, with the row that brings it to a total.
func (r *Result) pythonProfile(total map[string]int64, opts callgrind.Options) (*callgrind.Profile, error) {
	framed, err := sum(r.python, opts)
	if err != nil {
		return nil, err
	}
	overhead := make(callgrind.Cost, len(framed.Total))
	for i, n := range framed.Total {
		overhead[i] = total[framed.Events[i]] - n
	}
	file, err := NewFile(func(w io.Writer) error {
		return callgrind.Write(w, &callgrind.Profile{
			Creator: framed.Creator, Command: framed.Command, Events: framed.Events,
			Rows:  []callgrind.Row{{Function: callgrind.Function{Name: FramesOverhead}}},
			Nodes: []callgrind.Node{{Self: overhead}},
		})
	})
	if err != nil {
		return nil, err
	}
	correction, err := file.parse(opts)
	if err != nil {
		return nil, err
	}
	return callgrind.Sum(framed, correction)
}
