package cases

import (
	"maps"
	"path"
	"slices"

	"github.com/govgrind/govgrind/callgrind"
)

// A body is the lines of one function in one file, on both sides of a comparison.
type body struct {
	// file is the new side's path.
	file     string
	old, new map[int]int64
	// moved gives the new number of each old line.
	moved map[int]int
}

// alignLines moves the base's lines and call sites to where they now stand. An edit shifts every
// line below it, and each of those would otherwise look changed.
func (p *Profile) alignLines() {
	event, _ := p.Event("") // the empty name always fits
	type key struct {
		row  int
		file string
	}
	// A joined profile keeps the two sides' lines apart, each with zeros for the other.
	isOld := func(cost callgrind.Cost) bool {
		return !slices.ContainsFunc(cost[:len(p.Names)], func(count int64) bool { return count != 0 })
	}
	bodies := map[key]*body{}
	for _, node := range p.Nodes {
		for _, line := range node.Lines {
			k := key{node.Row, path.Base(line.File)}
			if bodies[k] == nil {
				bodies[k] = &body{old: map[int]int64{}, new: map[int]int64{}}
			}
			if b := bodies[k]; isOld(line.Cost) {
				b.old[line.Line] += line.Cost[p.Base(event)]
			} else {
				b.new[line.Line], b.file = b.new[line.Line]+line.Cost[event], line.File
			}
		}
	}
	for _, b := range bodies {
		b.align()
	}
	move := func(row int, file *string, line *int, cost callgrind.Cost) {
		if !isOld(cost) {
			return
		}
		// A function that is gone has no lines in the new source.
		if b := bodies[key{row, path.Base(*file)}]; b == nil || b.file == "" {
			*line = 0
		} else {
			*file, *line = b.file, max(b.moved[*line], 0)
		}
	}
	for _, node := range p.Nodes {
		for i := range node.Lines {
			move(node.Row, &node.Lines[i].File, &node.Lines[i].Line, node.Lines[i].Cost)
		}
		for i := range node.Calls {
			move(node.Row, &node.Calls[i].File, &node.Calls[i].Line, node.Calls[i].Cost)
		}
	}
}

// align supposes one edit within the body: the lines above it move as the first line did, or not
// at all, and those below as the last line did. It takes the split under which most lines agree.
func (b *body) align() {
	delete(b.old, 0) // not a line
	delete(b.new, 0)
	old, now := slices.Sorted(maps.Keys(b.old)), slices.Sorted(maps.Keys(b.new))
	if len(old) == 0 || len(now) == 0 {
		return
	}
	agreement := func(line, shift int) int {
		switch count, ok := b.new[line+shift]; {
		case !ok:
			return 0
		case count != b.old[line]:
			return 1
		}
		return 3
	}
	below := now[len(now)-1] - old[len(old)-1]
	best, above, split := -1, 0, 0
	for _, shift := range []int{0, now[0] - old[0]} {
		score := 0
		for _, line := range old {
			score += agreement(line, shift)
		}
		for i := len(old); i >= 0; i-- {
			if score > best {
				best, above, split = score, shift, i
			}
			if i > 0 {
				score += agreement(old[i-1], below) - agreement(old[i-1], shift)
			}
		}
	}
	b.moved = map[int]int{}
	for i, line := range old {
		if b.moved[line] = line + above; i >= split {
			b.moved[line] = line + below
		}
	}
}
