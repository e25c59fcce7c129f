package revision

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/plan"
	"github.com/govgrind/govgrind/result"
)

// A Culprit is the commit at which a case crossed a limit.
type Culprit struct {
	git.Commit
	// Comparisons set the commit against its parent, for the cases that crossed.
	Comparisons []*diff.Comparison
}

// Bisect finds the first commit after good at which a case exceeds its limit, as it does at bad.
// A commit that fails to build, to pass a check or to run is skipped.
func (m *Measurer) Bisect(ctx context.Context, good, bad string, opts diff.Options) (*Culprit, error) {
	ends, err := m.open(ctx, good, bad)
	if err != nil {
		return nil, err
	}
	defer m.close()
	repo := m.tree.Repo
	if ordered, err := repo.IsAncestor(ctx, ends[0], ends[1]); err != nil {
		return nil, err
	} else if !ordered || ends[0] == ends[1] {
		return nil, fmt.Errorf("%s is not an ancestor of %s: name the older, good commit first "+
			"(a shallow clone needs `git fetch --unshallow`)", good, bad)
	}
	search := &bisection{
		Measurer: m, opts: opts, good: ends[0], tasks: m.Plan.Tasks,
		typed: map[string]string{ends[0]: good, ends[1]: bad}, seen: make(map[string][][]*result.Result),
	}
	if err := search.narrow(ctx, ends[1]); err != nil {
		return nil, err
	}
	suspects, err := repo.Bisect(ctx, m.tree.Scratch("bisect"), ends[0], ends[1], func(commit string) (git.Mark, error) {
		return search.judge(ctx, commit)
	})
	if err != nil {
		return nil, err
	}
	if len(suspects) > 1 {
		return nil, search.undecided(ctx, suspects)
	}
	return search.explain(ctx, suspects[0])
}

// A bisection holds what is known during a search.
type bisection struct {
	*Measurer
	opts  diff.Options
	good  string
	tasks []*plan.Task
	// typed holds what the user called the two ends.
	typed map[string]string
	// seen holds the results of each case at each measured commit.
	seen map[string][][]*result.Result
}

func (b *bisection) name(commit string) string {
	if typed := b.typed[commit]; typed != "" && typed != commit {
		return typed
	}
	return git.Short(commit)
}

// narrow measures both ends, and keeps the cases that exceed a limit at the bad one.
func (b *bisection) narrow(ctx context.Context, bad string) error {
	for _, commit := range []string{b.good, bad} {
		if err := b.measure(ctx, commit); err != nil {
			return err
		}
	}
	for _, r := range slices.Concat(b.seen[b.good]...) {
		b.Warn(r.Warnings...)
	}
	var crossed []int
	var unjudged []error
	for i := range b.tasks {
		comparisons, err := b.compare(b.good, bad, i, i+1)
		if err != nil {
			unjudged = append(unjudged, err)
		} else if slices.ContainsFunc(comparisons, exceeded) {
			crossed = append(crossed, i)
		}
	}
	if len(crossed) == 0 && len(unjudged) > 0 {
		return errors.Join(unjudged...)
	} else if len(crossed) == 0 {
		return fmt.Errorf("no case exceeds its limit between %s and %s: there is nothing to look for", b.name(b.good), b.name(bad))
	}
	for _, err := range unjudged {
		b.Warn("the search leaves a case out: " + err.Error())
	}
	b.tasks = pick(b.tasks, crossed)
	for commit, results := range b.seen {
		b.seen[commit] = pick(results, crossed)
	}
	return nil
}

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = items[index]
	}
	return picked
}

func exceeded(c *diff.Comparison) bool { return c.Exceeded }

func (b *bisection) measure(ctx context.Context, commit string) error {
	if b.seen[commit] != nil {
		return nil
	}
	rev, err := b.visit(ctx, commit, b.name(commit))
	if err == nil {
		like := b.seen[b.good]
		if like == nil {
			like = make([][]*result.Result, len(b.tasks))
		}
		b.seen[commit] = rev.measure(ctx, b.tasks, like)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// compare sets two measured commits against each other, for a range of the cases.
// It fails if a case cannot be judged and no other exceeds its limit.
func (b *bisection) compare(older, newer string, from, to int) ([]*diff.Comparison, error) {
	var sides Sides
	sides.add(&sides.Old, b.Plan, b.tasks[from:to], b.seen[older][from:to])
	sides.add(&sides.New, b.Plan, b.tasks[from:to], b.seen[newer][from:to])
	opts := b.opts
	opts.Limits = sides.Limits
	comparisons, err := diff.Compare(sides.Old, sides.New, opts)
	if err != nil || slices.ContainsFunc(comparisons, exceeded) {
		return comparisons, err
	}
	for _, c := range comparisons {
		if c.Error != "" {
			return nil, fmt.Errorf("%s: %s", c.Name, c.Error)
		}
	}
	return comparisons, nil
}

func (b *bisection) judge(ctx context.Context, commit string) (git.Mark, error) {
	err := b.measure(ctx, commit)
	if _, unbuilt := errors.AsType[buildError](err); err != nil && !unbuilt {
		return "", err
	}
	var comparisons []*diff.Comparison
	if err == nil {
		comparisons, err = b.compare(b.good, commit, 0, len(b.tasks))
	}
	if err != nil {
		b.Warn(fmt.Sprintf("%s is skipped: %v", git.Short(commit), err))
		return git.Skip, nil
	}
	mark := git.Good
	if slices.ContainsFunc(comparisons, exceeded) {
		mark = git.Bad
	}
	b.Runner.Log(fmt.Sprintf("%s is %s", git.Short(commit), mark))
	return mark, nil
}

func (b *bisection) undecided(ctx context.Context, suspects []string) error {
	message := "commits that had to be skipped hide which of these crossed the limit:"
	for _, id := range suspects {
		commit, err := b.tree.Repo.Describe(ctx, id)
		if err != nil {
			return err
		}
		message += fmt.Sprintf("\n  %s %s", git.Short(id), commit.Subject)
	}
	return errors.New(message)
}

// explain compares a commit with its parent, or with the good end if the parent cannot be measured.
func (b *bisection) explain(ctx context.Context, id string) (*Culprit, error) {
	commit, err := b.tree.Repo.Describe(ctx, id)
	if err != nil {
		return nil, err
	}
	culprit := &Culprit{Commit: commit}
	if err = b.measure(ctx, commit.Parent); err == nil {
		culprit.Comparisons, err = b.compare(commit.Parent, id, 0, len(b.tasks))
	}
	if err != nil && ctx.Err() == nil {
		b.Warn(fmt.Sprintf("the commit is compared with %s, since its parent failed: %v", b.name(b.good), err))
		culprit.Comparisons, err = b.compare(b.good, id, 0, len(b.tasks))
	}
	return culprit, err
}
