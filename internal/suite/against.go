package suite

import (
	"context"
	"fmt"
	"slices"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

// treeHint explains the likeliest cause of a failure that the user's own tree does not show.
const treeHint = "both sides run in a temporary tree. If a case misses a compiled file there, set `build` in " +
	FileName + " or give --build; if it misses another of your files, list that in `share` or give --share"

// Sides are the results of one suite on two states of a repository.
type Sides struct {
	// Commit is the old side's.
	Commit string
	// Root is where the temporary tree lay, for both sides.
	Root     string
	Old, New []*result.Result

	limits map[*result.Result][]diff.Limit
}

// Limits returns the limits of the case that gave one of the results.
func (s *Sides) Limits(r *result.Result) []diff.Limit { return s.limits[r] }

// add appends the results of each case to one of the sides.
func (s *Sides) add(side *[]*result.Result, suite *Suite, cases []*Case, results [][]*result.Result) {
	if s.limits == nil {
		s.limits = make(map[*result.Result][]diff.Limit)
	}
	for i, c := range cases {
		for _, r := range results[i] {
			*side, s.limits[r] = append(*side, r), suite.limitsOf(c)
		}
	}
}

// Against measures a suite on the user's tree, uncommitted changes included, and on a revision.
// Both are built at one temporary path. After an error, the sides hold what was finished.
func (r *Runner) Against(ctx context.Context, s *Suite, rev string) (*Sides, error) {
	sides := new(Sides)
	b, commits, err := r.openBench(ctx, s, rev)
	if err != nil {
		return sides, err
	}
	defer b.close()
	sides.Commit, sides.Root = commits[0], b.tree.Root

	const newPrefix = "working tree: "
	r.tell(r.Progress, newPrefix+"copying")
	if err := b.tree.CopyWorkingTree(ctx); err != nil {
		return sides, fmt.Errorf("cannot copy the working tree: %w", err)
	}
	if _, err := b.prepare(ctx, s.Build, newPrefix); err != nil {
		return sides, err
	}
	current := b.run(ctx, s.Cases, nil, newPrefix)
	if sides.add(&sides.New, s, s.Cases, current); ctx.Err() != nil {
		return sides, context.Cause(ctx)
	}

	old, err := b.visit(ctx, sides.Commit, rev)
	if err != nil {
		return sides, err
	}
	for _, each := range sides.New {
		each.Warn(old.warnings...)
	}
	sides.add(&sides.Old, s, s.Cases, old.measure(ctx, unchecked(s.Cases), current))
	removed := old.removedCases()
	sides.add(&sides.Old, s, removed, b.run(ctx, unchecked(removed), nil, old.prefix))
	if slices.ContainsFunc(slices.Concat(sides.Old, sides.New), failed) {
		r.Warn(treeHint)
	}
	return sides, context.Cause(ctx)
}

// unchecked returns cases without their checks: a change may be the fix of what a check finds.
func unchecked(cases []*Case) []*Case {
	bare := make([]*Case, len(cases))
	for i, c := range cases {
		bare[i] = new(*c)
		bare[i].check = check{}
	}
	return bare
}
