package diff

import (
	"github.com/govgrind/govgrind/result"
)

// Pair returns the results that belong together, each as {old, new}, in the order of the new ones
// and then of the old ones that are left. A side that lacks the case is nil.
//
// Two single results always pair. Others pair by [result.Result]'s package, name, threads, label,
// sub-label and description; those that agree in all of these pair by variant and stage, then in order.
func Pair(old, new []*result.Result) [][2]*result.Result {
	if len(old) == 1 && len(new) == 1 {
		return [][2]*result.Result{{old[0], new[0]}}
	}
	pairs := make([][2]*result.Result, len(new))
	taken := make([]bool, len(old))
	for _, strict := range []bool{true, false} {
		waiting := make(map[caseKey][]int)
		for i, r := range old {
			if key := keyOf(r, strict); !taken[i] {
				waiting[key] = append(waiting[key], i)
			}
		}
		for i, r := range new {
			key := keyOf(r, strict)
			pairs[i][newSide] = r
			if queue := waiting[key]; len(queue) > 0 && pairs[i][oldSide] == nil {
				pairs[i][oldSide], taken[queue[0]], waiting[key] = old[queue[0]], true, queue[1:]
			}
		}
	}
	for i, r := range old {
		if !taken[i] {
			pairs = append(pairs, [2]*result.Result{oldSide: r})
		}
	}
	return pairs
}

type caseKey struct {
	labels     result.Labels
	pkg, stage string
	threads    int
}

func keyOf(r *result.Result, strict bool) caseKey {
	key := caseKey{r.Labels, r.Package, r.Stage, r.Threads}
	if !strict {
		key.labels.Variant, key.stage = "", ""
	}
	return key
}
