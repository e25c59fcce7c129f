package diff

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
)

// buildMarks matches what a release or a build adds to an object's name: a hash or a version.
var buildMarks = regexp.MustCompile(`-[0-9a-f]{8,}|[-.]?[0-9]+`)

// matchObjects maps each old executable or library to the new one that took its place.
func matchObjects(groups []*namesakes) map[string]string {
	left := [2]map[string]bool{{}, {}}
	for _, group := range groups {
		for side, candidates := range group {
			for _, c := range candidates {
				left[side][c.object] = true
			}
		}
	}
	counterparts := make(map[string]string)
	link := func(old, new string) {
		if left[oldSide][old] && left[newSide][new] {
			counterparts[old] = new
			delete(left[oldSide], old)
			delete(left[newSide], new)
		}
	}
	for _, key := range []func(string) string{
		func(path string) string { return path },
		func(path string) string { return pathEnd(path, 2) },
		func(path string) string { return pathEnd(path, 1) },
		func(path string) string { return buildMarks.ReplaceAllString(pathEnd(path, 1), "") },
	} {
		old, new := slices.Collect(maps.Keys(left[oldSide])), slices.Collect(maps.Keys(left[newSide]))
		for old, new := range uniquePairs(old, new, key) {
			link(old, new)
		}
	}
	for _, pair := range bySharedNames(groups, left) {
		link(pair[oldSide], pair[newSide])
	}
	return counterparts
}

// bySharedNames returns the pairs of the given objects that have function names in common,
// those with most first.
func bySharedNames(groups []*namesakes, objects [2]map[string]bool) [][2]string {
	shared := make(map[[2]string]int)
	for _, group := range groups {
		for _, old := range group[oldSide] {
			if !objects[oldSide][old.object] {
				continue
			}
			for _, new := range group[newSide] {
				if objects[newSide][new.object] {
					shared[[2]string{old.object, new.object}]++
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(shared), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), slices.Compare(a[:], b[:]))
	})
}
