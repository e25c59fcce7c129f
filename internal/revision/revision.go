// Package revision measures a plan on other revisions of a repository: to compare one with the
// user's checkout, or to bisect. Each is built in turn in one temporary tree.
package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/plan"
	"github.com/govgrind/govgrind/internal/runner"
	"github.com/govgrind/govgrind/internal/suite"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/internal/worktree"
	"github.com/govgrind/govgrind/result"
)

// A Measurer measures one plan on several revisions.
type Measurer struct {
	Runner *runner.Runner
	Plan   *plan.Plan
	// Kinds are those that a revision's own suite file may use.
	Kinds target.Kinds
	// Warn receives the warnings that belong to no result.
	Warn func(warnings ...string)

	tree *worktree.Tree
}

// open makes the temporary tree, and returns the commits of some revisions. The caller must call close.
func (m *Measurer) open(ctx context.Context, revs ...string) (commits []string, err error) {
	repo, found := git.Find(m.Plan.Dir)
	if !found {
		return nil, fmt.Errorf("%s is not in a git repository, so it has no revision %q", m.Plan.Dir, revs[0])
	}
	for _, rev := range revs {
		commit, err := repo.Resolve(ctx, rev)
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	if err := m.Runner.CheckTools(ctx, m.Plan); err != nil {
		return nil, err
	}
	m.tree, err = worktree.Open(ctx, repo)
	return commits, err
}

func (m *Measurer) close() {
	if err := m.tree.Close(); err != nil {
		m.Warn("the temporary tree was not removed: " + err.Error())
	}
}

// A revision is a state of the repository that has been built in the temporary tree.
type revision struct {
	*Measurer
	name string
	site *target.Tree
	// own is the plan of the revision's own suite file, if it has one that can be read.
	own *plan.Plan
	// warnings concern every comparison with the revision.
	warnings []result.Warning
}

// A buildError is that of a revision that was checked out and failed to build.
type buildError struct{ error }

// visitWorkingTree builds the user's commit with its uncommitted changes.
func (m *Measurer) visitWorkingTree(ctx context.Context) (*revision, error) {
	rev := &revision{Measurer: m, name: "working tree"}
	m.Runner.Progress(rev.name + ": copying")
	if err := m.tree.CopyWorkingTree(ctx); err != nil {
		return nil, fmt.Errorf("cannot copy the working tree: %w", err)
	}
	_, err := rev.build(ctx, m.Plan.Build)
	return rev, err
}

// visit checks a commit out and builds it, in the way that its own suite file says.
func (m *Measurer) visit(ctx context.Context, commit, name string) (*revision, error) {
	if name == commit {
		name = git.Short(commit)
	}
	rev := &revision{Measurer: m, name: name}
	m.Runner.Progress(name + ": checking out")
	if err := m.tree.Checkout(ctx, commit); err != nil {
		return nil, err
	}
	build := m.Plan.Build
	if m.Plan.File != "" {
		if rev.own, _ = suite.Load(m.tree.Translate(m.Plan.File), m.Kinds); rev.own != nil && !build.Fixed {
			build.Args = rev.own.Build.Args
		}
		if m.Plan.FromFlags {
			rev.own = nil
		}
	}
	lent, err := rev.build(ctx, build)
	if err != nil {
		return nil, err
	}
	isOurs := func(name string) bool {
		path := filepath.Join(m.tree.Repo.Root, name)
		return path == m.Plan.File || worktree.IsExport(path)
	}
	if lent = slices.DeleteFunc(lent, isOurs); len(lent) > 0 {
		const most = 5
		if len(lent) > most {
			lent = append(lent[:most], fmt.Sprintf("%d more", len(lent)-most))
		}
		rev.warn(result.Warningf("untracked-files",
			"git does not hold %s, so every revision runs with yours", strings.Join(lent, ", ")))
	}
	return rev, nil
}

func (rev *revision) warn(warning result.Warning) {
	rev.warnings = append(rev.warnings, warning)
	rev.Warn(warning.Text)
}

// build builds the tree, and then lends it the user's files that git does not hold. It returns those.
func (rev *revision) build(ctx context.Context, build plan.Build) (lent []string, err error) {
	tree := rev.tree
	rev.site = &target.Tree{Tree: tree, Dir: tree.Translate(rev.Plan.Dir), Known: make(map[any]any)}
	if err := tree.Share(rev.Plan.Share); err != nil {
		return nil, buildError{err}
	}
	build.Args, build.Dir = translateAll(tree, build.Args), tree.Translate(build.Dir)
	if err := rev.Runner.Build(ctx, build, tree.Environ(), rev.name+": "); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, buildError{fmt.Errorf(
			"%w; it ran in a temporary tree, to which `share` or --share adds files that git does not hold", err)}
	}
	if lent, err = tree.Lend(ctx, mentioned(rev.Plan)); err != nil {
		return nil, fmt.Errorf("cannot fill the temporary tree: %w", err)
	}
	return lent, os.MkdirAll(rev.site.Dir, 0o777)
}

// run measures tasks as they are. If like is not nil, it holds each task's results on another
// revision, whose numbers of iterations are then used again.
func (rev *revision) run(ctx context.Context, tasks []*plan.Task, like [][]*result.Result) [][]*result.Result {
	moved := make([]*plan.Task, len(tasks))
	for i, task := range tasks {
		isFirst := like == nil || like[i] == nil // one revision is enough to show which code a task runs
		if moved[i] = relocate(ctx, rev.site, task, isFirst); !isFirst {
			moved[i].Counting.Like = like[i]
			if !task.Count && len(like[i]) == 1 && like[i][0].Number > 1 {
				moved[i].Number = like[i][0].Number
			}
		}
	}
	return rev.Runner.RunTasks(ctx, moved, rev.name+": ")
}

// measure runs the user's tasks on the revision, so that both sides do the same work. A task that
// fails there is run as the revision defined it, or is left out if the revision had no such task.
func (rev *revision) measure(ctx context.Context, tasks []*plan.Task, like [][]*result.Result) [][]*result.Result {
	results := rev.run(ctx, tasks, like)
	for i, task := range tasks {
		if rev.own == nil || !slices.ContainsFunc(results[i], (*result.Result).Failed) {
			continue
		}
		switch former := rev.own.Find(task); {
		case former == nil:
			results[i] = nil
			rev.Warn(fmt.Sprintf("%s is new since %s, and does not run there", task.Name, rev.name))
		case former.Definition != task.Definition:
			again := *task
			again.Targets, again.Env = former.Targets, former.Env
			if len(task.Check.Args) > 0 {
				again.Check = former.Check
			}
			results[i] = rev.run(ctx, []*plan.Task{&again}, like[i:i+1])[0]
			rev.Warn(fmt.Sprintf("%s does not run on %s, so that side ran the case as its own %s has it",
				task.Name, rev.name, suite.FileName))
		}
	}
	return results
}

// removedTasks returns the revision's tasks that the user's plan has lost. The first shard has them all.
func (rev *revision) removedTasks() []*plan.Task {
	if rev.own == nil || rev.Plan.Selection.Shard > 1 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(rev.own.Tasks), func(task *plan.Task) bool {
		return !rev.Plan.Selection.Matches(task) || rev.Plan.Find(task) != nil
	})
}
