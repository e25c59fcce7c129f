package diff

import (
	"cmp"
	"slices"
	"strings"
)

// isNameless reports whether a function has no symbol. Its address names it only within one
// build of its object.
func isNameless(name string) bool { return strings.HasPrefix(name, "0x") || name == "???" }

// pairNameless follows the functions without a symbol that a change elsewhere has moved, such as
// _fini in every program. Those of one object that count the same on both sides pair in the order
// of their addresses.
func pairNameless(groups []*namesakes) {
	type key struct {
		object      string
		calls, self int64
	}
	alike := make(map[key]namesakes)
	for _, group := range groups {
		for side, candidates := range group {
			for _, c := range candidates {
				if k := (key{c.object, c.calls, c.self}); isNameless(c.id.Name) {
					both := alike[k]
					both[side] = append(both[side], c)
					alike[k] = both
				}
			}
		}
	}
	for _, both := range alike {
		if len(both[oldSide]) != len(both[newSide]) {
			continue
		}
		for _, candidates := range both {
			slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.id.Name, b.id.Name) })
		}
		for i, older := range both[oldSide] {
			older.pairWith(both[newSide][i])
		}
	}
}
