package callgrind

import "slices"

// computeInclusive gives each row the cost of its outermost activations and of all that they call.
// If the call records cannot be trusted it gives a warning instead.
func (p *Profile) computeInclusive() {
	if fault := p.inconsistency(); fault != "" {
		p.dropInclusive(fault)
		return
	}
	costs := costTable{width: len(p.Events)}
	for i := range p.Rows {
		p.Rows[i].Inclusive = costs.grow()
	}
	hasLevels := false
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if node.Level > 1 {
			hasLevels = true
			continue
		}
		inclusive := p.Rows[node.Row].Inclusive
		inclusive.addSaturated(node.Self)
		for _, call := range node.Calls {
			if callee := &p.Nodes[call.Callee]; callee.Row != node.Row || callee.Level > 1 {
				inclusive.addSaturated(call.Cost)
			}
		}
	}
	if !hasLevels {
		p.boundCycles()
	} else if fault := p.overrun(); fault != "" {
		p.dropInclusive(fault)
		return
	}
	p.confineInclusive()
}

func (p *Profile) dropInclusive(fault string) {
	p.NoInclusive = "inclusive counts are left out: the call records are inconsistent (" + fault + ")"
	p.Warnings = append(p.Warnings, p.NoInclusive)
	for i := range p.Rows {
		p.Rows[i].Inclusive = nil
	}
}

// boundCycles marks the functions that call each other in a profile without recursion levels.
// Each has counted some instructions many times, and can have cost no more than its whole cycle.
func (p *Profile) boundCycles() {
	cycle, count := p.cycles()
	bounds := costTable{width: len(p.Events)}
	for range count {
		bounds.grow()
	}
	for _, node := range p.Nodes {
		if c := cycle[node.Row]; c != unset {
			bounds.at(c).addSaturated(node.Self)
			for _, call := range node.Calls {
				if cycle[p.Nodes[call.Callee].Row] != c {
					bounds.at(c).addSaturated(call.Cost)
				}
			}
		}
	}
	for i, c := range cycle {
		if row := &p.Rows[i]; c != unset {
			row.Bounded = true
			for event, bound := range bounds.at(c) {
				row.Inclusive[event] = min(row.Inclusive[event], bound)
			}
		}
	}
}

// confineInclusive keeps each inclusive count between the exclusive one and the total. Call records
// stray outside by a little: cache simulation adds to them, and a signal handler's cost is in none.
func (p *Profile) confineInclusive() {
	signed := make([]bool, len(p.Events))
	for _, row := range p.Rows {
		for event, n := range row.Exclusive {
			signed[event] = signed[event] || n < 0
		}
	}
	for _, row := range p.Rows {
		for event, n := range row.Inclusive {
			if signed[event] {
				continue
			} else if row.Exclusive != nil {
				n = max(n, row.Exclusive[event])
			}
			row.Inclusive[event] = min(n, p.Total[event])
		}
	}
}

// cycles numbers the groups of two or more rows that all reach each other, and gives each row's
// group, or unset. It is Kosaraju's algorithm, without recursion, since a file sets the depth.
func (p *Profile) cycles() (cycle []int, count int) {
	callees, callers := make([][]int, len(p.Rows)), make([][]int, len(p.Rows))
	for _, node := range p.Nodes {
		for _, call := range node.Calls {
			callee := p.Nodes[call.Callee].Row
			callees[node.Row], callers[callee] = append(callees[node.Row], callee), append(callers[callee], node.Row)
		}
	}
	var order []int
	seen := make([]bool, len(p.Rows))
	for row := range p.Rows {
		order = walk(row, callees, seen, order)
	}
	clear(seen)
	cycle = slices.Repeat([]int{unset}, len(p.Rows))
	for _, row := range slices.Backward(order) {
		if group := walk(row, callers, seen, nil); len(group) > 1 {
			for _, member := range group {
				cycle[member] = count
			}
			count++
		}
	}
	return cycle, count
}

// walk appends the unseen rows that start reaches, each after those below it. It uses up the edges.
func walk(start int, edges [][]int, seen []bool, order []int) []int {
	if seen[start] {
		return order
	}
	seen[start] = true
	for stack := []int{start}; len(stack) > 0; {
		row := stack[len(stack)-1]
		if len(edges[row]) == 0 {
			order, stack = append(order, row), stack[:len(stack)-1]
			continue
		}
		next := edges[row][0]
		if edges[row] = edges[row][1:]; !seen[next] {
			seen[next], stack = true, append(stack, next)
		}
	}
	return order
}
