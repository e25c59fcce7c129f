package suite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/result"
)

// A bench is the temporary tree in which a runner measures a suite, one state after another.
type bench struct {
	*Runner
	relocator
	suite *Suite
}

// openBench returns a bench and the commits of some revisions. The caller must close it.
func (r *Runner) openBench(ctx context.Context, s *Suite, revs ...string) (b *bench, commits []string, err error) {
	repo, found := git.Find(s.Dir)
	if !found {
		return nil, nil, fmt.Errorf("%s is not in a git repository, so it has no revision %q", s.Dir, revs[0])
	}
	for _, rev := range revs {
		commit, err := repo.Resolve(ctx, rev)
		if err != nil {
			return nil, nil, err
		}
		commits = append(commits, commit)
	}
	if err := r.checkTools(ctx, s); err != nil {
		return nil, nil, err
	}
	tree, err := worktree.Open(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	return &bench{r, relocator{tree, s.Dir, make(map[string]editable)}, s}, commits, nil
}

func (b *bench) close() {
	if err := b.tree.Close(); err != nil {
		b.Warn("the temporary tree was not removed: " + err.Error())
	}
}

// prepare builds the tree, and then lends it the user's other files. It returns those.
func (b *bench) prepare(ctx context.Context, build Build, prefix string) (lent []string, err error) {
	clear(b.editable) // the build may make a virtual environment of its own
	if err := b.tree.Share(b.suite.Share); err != nil {
		return nil, err
	}
	build.Args, build.Dir = b.translateAll(build.Args), b.tree.Translate(build.Dir)
	if err := b.build(ctx, build, b.tree.Environ(), prefix); err != nil {
		if ctx.Err() == nil {
			err = fmt.Errorf("%w; it ran in a temporary tree, to which `share` or --share adds files that git does not hold", err)
		}
		return nil, err
	}
	if lent, err = b.tree.Lend(ctx, mentioned(b.suite.Cases, b.suite.Dir)); err != nil {
		return nil, fmt.Errorf("cannot fill the temporary tree: %w", err)
	}
	return lent, os.MkdirAll(b.tree.Translate(b.suite.Dir), 0o777)
}

// run measures cases in the tree, each with the numbers of its results in like, if that is not nil.
func (b *bench) run(ctx context.Context, cases []*Case, like [][]*result.Result, prefix string) [][]*result.Result {
	moved := make([]*Case, len(cases))
	warnings := make([][]string, len(cases))
	for i, c := range cases {
		moved[i], warnings[i] = b.relocate(ctx, c)
		if like != nil {
			moved[i].Timer.Counting.Like = like[i]
			if !c.Count && len(like[i]) == 1 && like[i][0].Number > 1 {
				moved[i].Timer.Number = like[i][0].Number
			}
		}
	}
	results := b.runAll(ctx, moved, prefix)
	for i := range results {
		for j, r := range results[i] {
			if like == nil || like[i] == nil { // one state is enough to show where a case leads
				// Only a Go package gives more results than one.
				target := moved[i].Targets[min(j, len(moved[i].Targets)-1)]
				r.Warn(slices.Concat(warnings[i], b.outsideCode(ctx, moved[i], target, r))...)
			}
		}
	}
	return results
}

// A revision is a commit that is built on a bench.
type revision struct {
	*bench
	name, prefix string
	// own is the revision's suite file, if it has one that can be read.
	own *Suite
	// warnings concern every comparison with the revision.
	warnings []string
}

// A buildError is that of a revision that was checked out and failed to build.
type buildError struct{ error }

// visit checks a commit out and builds it, in the way that its own suite file says.
func (b *bench) visit(ctx context.Context, commit, name string) (*revision, error) {
	if name == commit {
		name = git.Short(commit)
	}
	rev := &revision{bench: b, name: name, prefix: name + ": "}
	b.tell(b.Progress, rev.prefix+"checking out")
	if err := b.tree.Checkout(ctx, commit); err != nil {
		return nil, err
	}
	build := b.suite.Build
	if b.suite.File != "" {
		if rev.own, _ = Load(b.tree.Translate(b.suite.File)); rev.own != nil && !build.Fixed {
			build.Args = rev.own.Build.Args
		}
		if b.suite.adHoc {
			rev.own = nil
		}
	}
	lent, err := b.prepare(ctx, build, rev.prefix)
	if err != nil {
		return nil, buildError{err}
	}
	isOurs := func(name string) bool {
		path := filepath.Join(b.tree.Repo.Root, name)
		return path == b.suite.File || worktree.IsExport(path)
	}
	if lent = slices.DeleteFunc(lent, isOurs); len(lent) > 0 {
		const most = 5
		if len(lent) > most {
			lent = append(lent[:most], fmt.Sprintf("%d more", len(lent)-most))
		}
		rev.warnings = []string{"git does not hold " + strings.Join(lent, ", ") + ", so every revision runs with yours"}
		b.Warn(rev.warnings...)
	}
	return rev, nil
}

// measure runs the user's cases on the revision, so that both sides do the same work. A case that
// fails there is run as the revision defined it, or is left out if the revision had no such case.
func (rev *revision) measure(ctx context.Context, cases []*Case, like [][]*result.Result) [][]*result.Result {
	results := rev.run(ctx, cases, like, rev.prefix)
	for i, c := range cases {
		if rev.own == nil || !slices.ContainsFunc(results[i], failed) {
			continue
		}
		switch former := rev.own.find(c); {
		case former == nil:
			results[i] = nil
			rev.Warn(fmt.Sprintf("%s is new since %s, and does not run there", c.Name, rev.name))
		case former.definition != c.definition:
			again := *c
			again.Targets, again.Timer.Env = former.Targets, former.Timer.Env
			if len(c.check.args) > 0 {
				again.check = former.check
			}
			results[i] = rev.run(ctx, []*Case{&again}, like[i:i+1], rev.prefix)[0]
			rev.Warn(fmt.Sprintf("%s does not run on %s, so that side ran the case as its own %s has it", c.Name, rev.name, FileName))
		}
	}
	return results
}

// removedCases returns the revision's cases that the user's suite has lost. The first shard has them all.
func (rev *revision) removedCases() []*Case {
	if rev.own == nil || rev.suite.selection.Shard > 1 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(rev.own.Cases), func(c *Case) bool {
		return !rev.suite.selection.matches(c) || rev.suite.find(c) != nil
	})
}
