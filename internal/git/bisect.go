package git

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// A Mark is the judgement of one commit in a bisection.
type Mark string

// The marks.
const (
	Good Mark = "good"
	Bad  Mark = "bad"
	// Skip is for a commit that cannot be judged.
	Skip Mark = "skip"
)

// The lines with which `git bisect` ends. Releases differ in whether they quote the term.
var (
	firstBad   = regexp.MustCompile(`(?m)^([0-9a-f]{40,}) is the first '?bad'? commit$`)
	bareCommit = regexp.MustCompile(`(?m)^[0-9a-f]{40,}$`)
)

// IsAncestor reports whether a is b or one of its ancestors.
func (r Repo) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", a, b)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Bisect drives `git bisect` between two commits, with its state in the new folder dir. It returns
// the first bad commit, or several if skipped commits hide which of them it is.
func (r Repo) Bisect(ctx context.Context, dir, good, bad string, judge func(commit string) (Mark, error)) ([]string, error) {
	clone, err := r.borrow(ctx, dir)
	if err != nil {
		return nil, err
	}
	if _, err := clone.run(ctx, "update-ref", "--no-deref", "HEAD", bad); err != nil {
		return nil, err
	}
	step := []string{"bisect", "start", "--no-checkout", bad, good, "--"}
	for {
		said, err := clone.run(ctx, step...)
		if found := firstBad.FindStringSubmatch(said); found != nil {
			return found[1:], nil
		}
		if suspects := bareCommit.FindAllString(said, -1); len(suspects) > 0 && strings.Contains(said, "skip") {
			return suspects, nil
		}
		if err != nil {
			return nil, fmt.Errorf("cannot bisect: %w", err)
		}
		commit, err := clone.run(ctx, "rev-parse", "BISECT_HEAD")
		if err != nil {
			return nil, err
		}
		mark, err := judge(commit)
		if err != nil {
			return nil, err
		}
		step = []string{"bisect", string(mark), commit}
	}
}
