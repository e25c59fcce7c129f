// Package suite reads suite files, and measures their cases: in the user's tree, against another
// revision, or through a bisection.
package suite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/hook"
	"github.com/govgrind/govgrind/result"
	"github.com/govgrind/govgrind/timer"
)

// A Suite is a list of cases, with the way to build what they run.
type Suite struct {
	// File is the absolute path of the suite file, if there is one.
	File string
	// Dir is the absolute path of the folder in which the cases run.
	Dir   string
	Build Build
	// Share lists the absolute paths that a temporary tree takes from the user's.
	Share []string
	// Limits are those of the cases that have none of their own.
	Limits []diff.Limit
	Cases  []*Case

	// adHoc says that the cases come from the command line, and only the build from File.
	adHoc bool
	// unselected holds the cases that Select took out, and selection is its argument.
	unselected []*Case
	selection  Selection
}

// A Build is the command that runs once in each tree, before any case.
type Build struct {
	// Args is empty if there is nothing to build.
	Args []string
	// Dir is the absolute path of the folder in which it runs.
	Dir     string
	Timeout time.Duration
	// Fixed says that every revision is built this way, whatever its own suite file says.
	Fixed bool
}

// A Case is one measurement of a suite, with its parameters filled in.
// It gives one result, or one for each benchmark of a Go package.
type Case struct {
	result.Labels
	Stage  string
	Params map[string]string
	// Limits replace the suite's, unless they are nil.
	Limits []diff.Limit

	Timer       timer.Timer
	Targets     []timer.Target
	Count, Time bool

	check check
	hooks hook.Options
	// definition is the text of all its keys, which tells whether a revision changed the case.
	definition string
}

// A caseID tells the cases of a suite apart.
type caseID struct {
	result.Labels
	stage   string
	threads int
}

func (c *Case) id() caseID { return caseID{c.Labels, c.Stage, max(c.Timer.Threads, 1)} }

// AdHoc returns a suite that counts targets in the current folder. If there is a suite file, it
// says how to build and what to share.
func AdHoc(t timer.Timer, targets []timer.Target) (*Suite, error) {
	here := git.RealPath(".")
	s := &Suite{Build: Build{Dir: here}}
	if path, found := Locate(); found {
		var err error
		if s, err = Load(path); err != nil {
			return nil, err
		}
	}
	s.Dir, s.Limits, s.Cases, s.adHoc = here, nil, []*Case{{Timer: t, Targets: targets, Count: true}}, true
	return s, nil
}

// A Selection is a part of a suite. The zero Selection is all of it.
type Selection struct {
	// Run, if not nil, keeps the cases whose name or stage it matches.
	Run *regexp.Regexp
	// Shard, counted from 1, keeps every Shards-th of those.
	Shard, Shards int
}

// ParseShard reads "I/N".
func ParseShard(text string) (shard, shards int, err error) {
	i, n, _ := strings.Cut(text, "/")
	shard, shardErr := strconv.Atoi(i)
	shards, shardsErr := strconv.Atoi(n)
	if errors.Join(shardErr, shardsErr) != nil || shard < 1 || shard > shards {
		return 0, 0, fmt.Errorf("%q is not a shard: write I/N with I from 1 to N, such as 2/4", text)
	}
	return shard, shards, nil
}

func (s Selection) matches(c *Case) bool {
	return s.Run == nil || s.Run.MatchString(c.Name) || c.Stage != "" && s.Run.MatchString(c.Stage)
}

// Select keeps a part of the cases. A shard may be empty; a pattern that matches nothing is an error.
func (s *Suite) Select(selection Selection) error {
	if len(s.Cases) == 0 {
		return fmt.Errorf("%s has no case: start each with a line [[case]]", s.File)
	}
	if !slices.ContainsFunc(s.Cases, selection.matches) {
		const most = 10
		var names []string
		for _, c := range s.Cases[:min(len(s.Cases), most)] {
			names = append(names, c.Name)
		}
		if len(s.Cases) > most {
			names = append(names, "…")
		}
		return fmt.Errorf("no case matches %q; the cases are %s", selection.Run, strings.Join(names, ", "))
	}
	var kept []*Case
	matched := 0
	for _, c := range s.Cases {
		wanted := selection.matches(c)
		if wanted {
			wanted = selection.Shards == 0 || matched%selection.Shards == selection.Shard-1
			matched++
		}
		if wanted {
			kept = append(kept, c)
		} else {
			s.unselected = append(s.unselected, c)
		}
	}
	s.Cases, s.selection = kept, selection
	return nil
}

// Limited reports whether any case has a limit.
func (s *Suite) Limited() bool {
	return slices.ContainsFunc(s.Cases, func(c *Case) bool { return len(s.limitsOf(c)) > 0 })
}

// limitsOf returns a case's own limits, or else the suite's without those that are meant for other
// cases. One that fits no case stays, so that the comparison refuses it.
func (s *Suite) limitsOf(c *Case) []diff.Limit {
	if c.Limits != nil {
		return c.Limits
	}
	return slices.DeleteFunc(slices.Clone(s.Limits), func(limit diff.Limit) bool {
		fits := func(c *Case) bool { return c.mayMeasure(limit.Event()) }
		return !fits(c) && (slices.ContainsFunc(s.Cases, fits) || slices.ContainsFunc(s.unselected, fits))
	})
}

func (c *Case) mayMeasure(event string) bool {
	switch counting := c.Timer.Counting; event {
	case "time":
		return c.Time
	case "", "Ir":
		return c.Count
	default:
		return c.Count && (counting.CacheSim || counting.BranchSim || len(counting.ValgrindArgs) > 0)
	}
}

func (s *Suite) find(c *Case) *Case {
	for _, cases := range [][]*Case{s.Cases, s.unselected} {
		if i := slices.IndexFunc(cases, func(other *Case) bool { return other.id() == c.id() }); i >= 0 {
			return cases[i]
		}
	}
	return nil
}
