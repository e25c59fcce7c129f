package callgrind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// inconsistency says why the call records cannot be trusted, or returns "".
func (p *Profile) inconsistency() string {
	// Callgrind takes a change of stack for a return. Its records still balance, but one goroutine's
	// work is booked under another's calls. Go changes stacks in gogo, but recover ends there too.
	if isCallgrind(p.Creator) && p.ran("gogo", "runtime.gogo", "runtime.gogo.abi0") &&
		p.ran("runtime.execute", "runtime.newstack", "runtime.coroswitch_m") {
		return "the program switched goroutines or moved a stack, which callgrind cannot follow"
	}
	if strings.HasPrefix(p.Creator, "pprofile") {
		return "pprofile books each call as one hit, whatever ran in it"
	}
	return cmp.Or(p.imbalance(), p.abandonedHandler())
}

// abandonedHandler looks for a signal handler that was left with siglongjmp, and yet cost much.
// Callgrind has then booked to it what the interrupted function did next. Nothing calls a handler.
func (p *Profile) abandonedHandler() string {
	isJump := func(row Row) bool { return strings.Contains(row.Name, "longjmp") }
	if !isCallgrind(p.Creator) || !slices.ContainsFunc(p.Rows, isJump) {
		return ""
	}
	called, jumps, spent := make([]bool, len(p.Rows)), make([]bool, len(p.Rows)), make([]int64, len(p.Rows))
	for _, node := range p.Nodes {
		spent[node.Row] = saturatedAdd(spent[node.Row], node.Self[0])
		for _, call := range node.Calls {
			callee := p.Nodes[call.Callee].Row
			called[callee], spent[node.Row] = true, saturatedAdd(spent[node.Row], call.Cost[0])
			jumps[node.Row] = jumps[node.Row] || isJump(p.Rows[callee])
		}
	}
	tolerance := p.tolerance()
	for i, row := range p.Rows {
		if jumps[i] && !called[i] && spent[i] > tolerance+jumpCost {
			return fmt.Sprintf("callgrind missed that %s, a signal handler, was left with siglongjmp", excerpt(row.Name))
		}
	}
	return ""
}

// jumpCost is more than siglongjmp itself costs, even when its symbol is first looked up.
const jumpCost = 5000

// ran reports whether any of the named functions has a cost.
func (p *Profile) ran(names ...string) bool {
	return slices.ContainsFunc(p.Rows, func(row Row) bool { return slices.Contains(names, row.Name) && !row.Exclusive.isZero() })
}

// imbalance looks for a function whose calls cost more than it spent, itself and in its own calls.
func (p *Profile) imbalance() string {
	excess := make([]int64, len(p.Rows))
	for i := range p.Nodes {
		node := &p.Nodes[i]
		excess[node.Row] = saturatedAdd(excess[node.Row], -max(node.Self[0], 0)) // a negative cost is a correction
		for j := range node.Calls {
			cost, callee := node.Calls[j].Cost[0], p.Nodes[node.Calls[j].Callee].Row
			excess[node.Row] = saturatedAdd(excess[node.Row], -cost)
			excess[callee] = saturatedAdd(excess[callee], cost)
		}
	}
	tolerance := p.tolerance()
	if !isCallgrind(p.Creator) && slices.ContainsFunc(excess, func(n int64) bool { return n > tolerance }) {
		cycle, _ := p.cycles()
		for row, c := range cycle {
			if c != unset {
				excess[row] = 0 // each producer books the calls within a cycle in its own way
			}
		}
	}
	for row, n := range excess {
		if n > tolerance {
			return fmt.Sprintf("the calls to %s cost %d more than it spent", excerpt(p.Rows[row].Name), n)
		}
	}
	return ""
}

// overrun looks for an inclusive count above the total, which recursion levels should rule out.
func (p *Profile) overrun() string {
	most := saturatedAdd(p.size(), p.tolerance())
	for _, row := range p.Rows {
		if row.Inclusive[0] > most {
			return fmt.Sprintf("%s and its calls cost %d, more than the total, as when a recording starts within recursion",
				excerpt(row.Name), row.Inclusive[0])
		}
	}
	return ""
}

// tolerance is how far sound call records may stray in the first event, by which they are judged.
func (p *Profile) tolerance() int64 {
	if isCallgrind(p.Creator) {
		return p.size()/1000 + summarySlack
	}
	return p.size()/20 + summarySlack // a clock runs on between a call and its callee
}

// size is the total of the first event, as it would be if no count were negative.
func (p *Profile) size() (size int64) {
	for _, row := range p.Rows {
		size += max(row.Exclusive[0], -row.Exclusive[0])
	}
	return size
}
