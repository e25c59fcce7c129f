package stack

import (
	"math"
	"slices"
)

const (
	usualRounds = 80
	// maxWork bounds the rounds of a huge graph. A unit of work is one walk rescaled, and reaching a
	// span costs spanWork more.
	maxWork  = 600_000_000
	spanWork = 6
	// maxStep bounds one rescaling, so that a target out of reach cannot swamp the others.
	maxStep = 4.0
	// momentum is how much of one round's change is repeated before the next, until the last few.
	momentum   = 0.88
	lastRounds = 3
	// newcomers is the part of its own weight that a walk gets on top of its cost in a like solution.
	newcomers = 0.001
)

// Weights stay within these, as the factors of a very deep stack can overflow or vanish together.
const leastWeight, mostWeight = 1e-30, 1e30

// A fitter spreads each node's self cost over its walks by iterative proportional fitting: it
// rescales the walks through a call or a function to that one's recorded cost, each in turn, and
// ends every round on the self costs.
type fitter struct {
	*graph
	walks []walk
	// walksOf lists the walks that end at each node.
	walksOf [][]int
	// calls and rows are what the profile says of pairs of functions, and of each function.
	calls, rows []*fact
}

// A target is what the weights in some spans should add up to.
type target struct {
	spans []span
	sum   float64
}

func newFitter(g *graph, walks []walk) *fitter {
	f := &fitter{graph: g, walks: walks, walksOf: make([][]int, len(g.Nodes))}
	ofRow, ofEdge := f.rowFacts(), f.callFacts()
	for i, w := range walks {
		f.walksOf[g.leaf(w.edges)] = append(f.walksOf[g.leaf(w.edges)], i)
		for _, e := range w.edges {
			ofEdge[e].include(int32(i))
			ofRow[g.row(g.edges[e].callee)].include(int32(i))
		}
	}
	return f
}

// A solution is each walk's cost in one event.
type solution struct {
	event  int
	counts []int64
	// before holds the prefix sums of counts.
	before []int64
}

// fit solves one event. Given a solution like it, the other side of a comparison, it fits only the
// change: a function with the same self cost keeps its stacks, and what like missed stays missed.
func (f *fitter) fit(event, rounds int, like *solution) *solution {
	counts := make([]int64, len(f.walks))
	weights := make([]float64, len(f.walks))
	var free []int
	for node, walks := range f.walksOf {
		switch self := f.self[event][node]; {
		case like != nil && self == f.self[like.event][node]:
			for _, i := range walks {
				counts[i] = like.counts[i]
			}
		case self > 0 && len(walks) > 1:
			free = append(free, node)
			for _, i := range walks {
				if weights[i] = f.walks[i].weight; like != nil {
					weights[i] = math.Abs(float64(like.counts[i])) + weights[i]*f.size[event]*newcomers
				}
			}
		default:
			// Only positive costs can be rescaled. A negative one keeps its walks' own weights.
			apportion(counts, self, walks, func(i int) float64 { return f.walks[i].weight })
		}
	}
	fixed := &solution{event, counts, prefixSums(counts)}
	if free == nil {
		return fixed
	}

	calls, rows := targets(f.calls, fixed, like), targets(f.rows, fixed, like)
	rounds = min(rounds, maxWork/(work(calls)+work(rows)))
	f.restore(weights, free, event)
	previous := slices.Clone(weights)
	for round := range rounds {
		if round < rounds-lastRounds {
			accelerate(weights, previous)
		}
		// Where the walks cannot satisfy both, the inclusive counts matter more and have the last word.
		if round < rounds/4 {
			rescale(weights, calls)
		}
		rescale(weights, rows)
		f.restore(weights, free, event)
	}
	for _, node := range free {
		apportion(counts, f.self[event][node], f.walksOf[node], func(i int) float64 { return weights[i] })
	}
	return &solution{event, counts, prefixSums(counts)}
}

// accelerate carries the weights on in the direction of the last round, which saves most rounds.
func accelerate(weights, previous []float64) {
	for i, w := range weights {
		if w > 0 {
			weights[i] *= math.Exp(momentum * math.Log(min(max(w/previous[i], 1/maxStep), maxStep)))
			previous[i] = w
		}
	}
}

// targets returns what some facts ask of the weights, besides the counts that are fixed.
func targets(facts []*fact, fixed, like *solution) []target {
	var all []target
	for _, f := range facts {
		if f.spans != nil {
			all = append(all, target{f.spans, float64(f.gap(fixed) - f.gap(like))})
		}
	}
	return all
}

func work(targets []target) int {
	n := 1
	for _, t := range targets {
		for _, s := range t.spans {
			n += int(s.end-s.start) + spanWork
		}
	}
	return n
}

func rescale(weights []float64, targets []target) {
	for _, t := range targets {
		var sum float64
		for _, s := range t.spans {
			for _, w := range weights[s.start:s.end] {
				sum += w
			}
		}
		if sum == 0 {
			continue
		}
		factor := min(max(t.sum/sum, 1/maxStep), maxStep)
		for _, s := range t.spans {
			part := weights[s.start:s.end]
			for i := range part {
				part[i] *= factor
			}
		}
	}
}

// restore rescales the walks of each node to its self cost.
func (f *fitter) restore(weights []float64, nodes []int, event int) {
	for _, node := range nodes {
		var sum float64
		for _, i := range f.walksOf[node] {
			w := &weights[i]
			if !(*w >= leastWeight) {
				*w = leastWeight
			}
			*w = min(*w, mostWeight)
			sum += *w
		}
		factor := float64(f.self[event][node]) / sum
		for _, i := range f.walksOf[node] {
			weights[i] *= factor
		}
	}
}

// apportion splits total among the counts at some indexes, by weight, so that the parts add up exactly.
func apportion(counts []int64, total int64, indexes []int, weight func(index int) float64) {
	var whole, part float64
	for _, i := range indexes {
		whole += weight(i)
	}
	var given int64
	for _, i := range indexes {
		part += weight(i)
		due := total
		if share := math.Round(float64(total) * (part / whole)); math.Abs(share) < math.Abs(float64(total)) {
			due = int64(share)
		}
		counts[i], given = due-given, due
	}
}

// misfit returns the widest gap between an inclusive count and its stacks, as a fraction of the total.
// If like is not nil, it measures the gaps in the change between the two.
func (f *fitter) misfit(s, like *solution) float64 {
	var worst float64
	for _, row := range f.rows {
		worst = max(worst, math.Abs(float64(row.gap(s)-row.gap(like)))/max(f.size[s.event], 1))
	}
	return worst
}

func prefixSums(counts []int64) []int64 {
	sums := make([]int64, len(counts)+1)
	for i, count := range counts {
		sums[i+1] = sums[i] + count
	}
	return sums
}
