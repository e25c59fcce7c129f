package diff

import (
	"slices"

	"github.com/govgrind/govgrind/internal/scale"
	"github.com/govgrind/govgrind/result"
)

// listPythonFunctions replaces the rows with Python's own functions, if both sides have those.
// They come from a second run, so they only explain the change, and no verdict depends on them.
func (c *Comparison) listPythonFunctions(older, newer *result.Result, scaling scale.Scale, opts Options) error {
	if !older.HasPythonFrames() || !newer.HasPythonFrames() {
		return nil
	}
	profiles, varying, err := matchedProfiles(older, newer, opts)
	if err != nil {
		return err
	}
	if c.Functions, _, err = changedRows(profiles, c.Event, scaling, opts); err != nil {
		return err
	}
	if at := slices.IndexFunc(c.Functions, func(row Row) bool { return row.Name == result.FramesOverhead }); at >= 0 {
		overhead := c.Functions[at]
		c.Functions = append(slices.Delete(c.Functions, at, at+1), overhead)
	}
	if opts.Inclusive || !c.isExplainedByWork() {
		return nil
	}
	changes, err := workByFunction(profiles, varying, [2]*result.Layouts{}, scaling, opts)
	if err == nil {
		c.markLayoutRows(changes, [2]*result.Layouts{})
	}
	return err
}
