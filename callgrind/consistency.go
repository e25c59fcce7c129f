package callgrind

import "fmt"

// inconsistency says why the call records cannot be trusted, or returns "". It judges by the
// first event: the calls to a function cannot cost more than it spent, itself and in its own calls.
func (p *Profile) inconsistency() string {
	excess := make([]int64, len(p.Rows))
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if node.Self[0] < 0 {
			return "" // a difference has no size to judge by
		}
		excess[node.Row] = saturatedAdd(excess[node.Row], -node.Self[0])
		for j := range node.Calls {
			cost, callee := node.Calls[j].Cost[0], p.Nodes[node.Calls[j].Callee].Row
			excess[node.Row] = saturatedAdd(excess[node.Row], -cost)
			excess[callee] = saturatedAdd(excess[callee], cost)
		}
	}
	tolerance := p.Total[0]/20 + 16 // a clock runs on between a call and its callee
	if isCallgrind(p.Creator) {
		tolerance = p.Total[0]/1000 + 16
	} else {
		cycle, _ := p.cycles()
		for row, c := range cycle {
			if c != unset {
				excess[row] = 0 // each producer books the calls within a cycle in its own way
			}
		}
	}
	for row, n := range excess {
		if n > tolerance {
			return fmt.Sprintf("the call records are inconsistent (the calls to %s cost %d more than it spent)",
				excerpt(p.Rows[row].Name), n)
		}
	}
	return ""
}
