package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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

// Matches reports whether Run keeps a task.
func (s Selection) Matches(t *Task) bool {
	return s.Run == nil || s.Run.MatchString(t.Name) || t.Stage != "" && s.Run.MatchString(t.Stage)
}

// Select keeps a part of the cases. A shard may be empty; a pattern that matches nothing is an error.
func (p *Plan) Select(selection Selection) error {
	if len(p.Tasks) == 0 {
		return fmt.Errorf("%s has no case: start each with a line [[case]]", p.File)
	}
	if !slices.ContainsFunc(p.Tasks, selection.Matches) {
		const most = 10
		var names []string
		for _, t := range p.Tasks[:min(len(p.Tasks), most)] {
			names = append(names, t.Name)
		}
		if len(p.Tasks) > most {
			names = append(names, "…")
		}
		return fmt.Errorf("no case matches %q; the cases are %s", selection.Run, strings.Join(names, ", "))
	}
	var kept []*Task
	matched := 0
	for _, t := range p.Tasks {
		wanted := selection.Matches(t)
		if wanted {
			wanted = selection.Shards == 0 || matched%selection.Shards == selection.Shard-1
			matched++
		}
		if wanted {
			kept = append(kept, t)
		} else {
			p.unselected = append(p.unselected, t)
		}
	}
	p.Tasks, p.Selection = kept, selection
	return nil
}

// Find returns the task, selected or not, that has the identity of t.
func (p *Plan) Find(t *Task) *Task {
	for _, cases := range [][]*Task{p.Tasks, p.unselected} {
		if i := slices.IndexFunc(cases, func(other *Task) bool { return other.ID() == t.ID() }); i >= 0 {
			return cases[i]
		}
	}
	return nil
}
