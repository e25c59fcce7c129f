package callgrind

// Rename returns the profile with each function replaced by what rename makes of it. Functions
// that become the same fold into one row. Its inclusive count stays exact unless the folded
// functions may reach each other through a third; then it is an upper bound, marked Bounded.
func (p *Profile) Rename(rename func(Function) Function) *Profile {
	m, _ := newMerger([]*Profile{p}) // one profile cannot disagree with itself
	rows := m.add(p, 1, rename)
	if m.hasInclusive && len(m.Rows) < len(p.Rows) {
		m.mendInclusive(p, rows)
	}
	return m.Profile
}

// mendInclusive takes out of each folded row what its parts in old have counted twice.
func (p *Profile) mendInclusive(old *Profile, rows []int) {
	for _, node := range old.Nodes {
		for _, call := range node.Calls {
			callee := old.Nodes[call.Callee]
			if callee.Row == node.Row || rows[callee.Row] != rows[node.Row] || callee.Level > 1 || old.Rows[callee.Row].Bounded {
				continue
			}
			inclusive := p.Rows[rows[node.Row]].Inclusive
			for event, n := range call.Cost {
				inclusive[event] = saturatedAdd(inclusive[event], -n)
			}
		}
	}
	parts := make([]int, len(p.Rows))
	for _, row := range rows {
		parts[row]++
	}
	cycle, _ := p.cycles()
	for i := range p.Rows {
		if parts[i] > 1 && (cycle[i] != unset || len(p.Nodes) == 0) {
			p.Rows[i].Bounded = true
		}
	}
	p.confineInclusive()
}
