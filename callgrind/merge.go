package callgrind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Sum adds up profiles, such as the dumps, threads or processes of one run. The sum has the events
// that all of them have, and inclusive counts if all of them do, or if callgrind's call records are
// consistent as a whole. Its arguments are not changed.
func Sum(profiles ...*Profile) (*Profile, error) {
	if len(profiles) == 0 {
		return nil, errors.New("there is no profile to add up")
	}
	m, err := newMerger(profiles)
	if err != nil {
		return nil, err
	}
	for _, p := range profiles {
		m.add(p, 1, nil)
	}
	// A few stray instructions can be too many for a small part, such as the dump of a child process.
	if m.NoInclusive != "" && !m.overflow && !slices.ContainsFunc(profiles, lacksCallRecords) {
		m.Warnings = slices.DeleteFunc(m.Warnings, func(warning string) bool { return warning == m.NoInclusive })
		m.NoInclusive = ""
		m.computeInclusive()
	}
	return m.result()
}

// lacksCallRecords reports whether p has costs without callgrind's records of the calls that led to them.
func lacksCallRecords(p *Profile) bool {
	hasCalls := slices.ContainsFunc(p.Nodes, func(node Node) bool { return len(node.Calls) > 0 })
	return !isCallgrind(p.Creator) || len(p.Rows) > 0 && (len(p.Nodes) == 0 || !hasCalls && !p.has(inclusiveOf))
}

// Sub returns p minus q, for each function, node, line and call, in the events that both have.
// Negative counts are kept; what cancels out entirely is dropped.
func (p *Profile) Sub(q *Profile) (*Profile, error) {
	m, err := newMerger([]*Profile{p, q})
	if err != nil {
		return nil, err
	}
	m.add(p, 1, nil)
	m.add(q, -1, nil)
	m.dropZeros()
	return m.result()
}

// WithoutCalls returns the profile with exclusive counts only, for when its call records are known
// to be wrong. It shares its costs with p.
func (p *Profile) WithoutCalls() *Profile {
	q := *p
	q.Rows, q.Nodes, q.Warnings = slices.Clone(p.Rows), slices.Clone(p.Nodes), slices.Clone(p.Warnings)
	for i, row := range q.Rows {
		q.Rows[i] = Row{Function: row.Function, Exclusive: row.Exclusive}
	}
	for i := range q.Nodes {
		q.Nodes[i].Calls = nil
	}
	return &q
}

// A merger adds profiles into a new one, in time that follows their size.
type merger struct {
	*Profile
	hasExclusive, hasInclusive bool
	overflow                   bool

	costs costTable
	rows  map[Function]int
	nodes map[nodeKey]int
	lines map[siteKey]int
	calls map[siteKey]int

	// columns and sign belong to the profile being added.
	columns []int
	sign    int64
}

type nodeKey struct {
	row, level int
	callers    string
}

type siteKey struct {
	node, callee, line int
	file               string
	address            uint64
}

func newMerger(profiles []*Profile) (*merger, error) {
	first := profiles[0]
	m := &merger{
		Profile:      &Profile{Creator: first.Creator, Command: first.Command, Events: slices.Clone(first.Events)},
		hasExclusive: true, hasInclusive: true,
		rows: make(map[Function]int, len(first.Rows)), nodes: make(map[nodeKey]int, len(first.Nodes)),
		lines: map[siteKey]int{}, calls: map[siteKey]int{},
	}
	for _, p := range profiles {
		m.Events = slices.DeleteFunc(m.Events, func(event string) bool { return !slices.Contains(p.Events, event) })
		if len(m.Events) == 0 && len(profiles) > 1 {
			return nil, fmt.Errorf("the profiles have no event in common: one has %s, another %s",
				excerpt(strings.Join(first.Events, " ")), excerpt(strings.Join(p.Events, " ")))
		}
		m.hasExclusive = m.hasExclusive && p.has(exclusiveOf)
		m.hasInclusive = m.hasInclusive && p.has(inclusiveOf)
		m.NoInclusive = cmp.Or(m.NoInclusive, p.NoInclusive) // one reason is enough
		for _, warning := range p.Warnings {
			if (warning != p.NoInclusive || warning == m.NoInclusive) && !slices.Contains(m.Warnings, warning) {
				m.Warnings = append(m.Warnings, warning)
			}
		}
	}
	if !m.hasExclusive && !m.hasInclusive && len(profiles) > 1 {
		return nil, errors.New("one profile has only inclusive counts, and another only exclusive ones")
	}
	m.costs.width, m.Rows, m.Nodes = len(m.Events), slices.Grow(m.Rows, len(first.Rows)), slices.Grow(m.Nodes, len(first.Nodes))
	return m, nil
}

func (m *merger) result() (*Profile, error) {
	if m.overflow {
		return nil, ErrOverflow
	} else if err := m.checkSizes(); err != nil {
		return nil, err
	}
	return m.Profile, nil
}

// add adds sign times p, with its functions renamed if rename is not nil. It returns the new index
// of each of p's rows.
func (m *merger) add(p *Profile, sign int64, rename func(Function) Function) (rows []int) {
	m.sign, m.columns = sign, m.columns[:0]
	for _, event := range m.Events {
		m.columns = append(m.columns, slices.Index(p.Events, event))
	}
	m.addCost(&m.Total, p.Total)
	rows = make([]int, len(p.Rows))
	names := map[string]string{}
	for i, row := range p.Rows {
		if rename != nil {
			row.Function = rename(row.Function)
		}
		if row.Name != p.Rows[i].Name {
			names[p.Rows[i].Name] = row.Name
		}
		rows[i] = m.addRow(row)
	}
	if !m.hasExclusive {
		return rows
	}
	nodes := make([]int, len(p.Nodes))
	for i, node := range p.Nodes {
		nodes[i] = m.node(rows[node.Row], node.Level, renamed(node.Callers, names))
	}
	for i := range p.Nodes {
		m.addNode(&p.Nodes[i], nodes[i], nodes)
	}
	return rows
}

func renamed(callers []string, names map[string]string) []string {
	callers = slices.Clone(callers)
	for i, caller := range callers {
		if name, ok := names[caller]; ok {
			callers[i] = name
		}
	}
	return callers
}

// slot returns the index that key has in list, after appending fresh if it has none.
func slot[K comparable, T any](index map[K]int, key K, list *[]T, fresh T) int {
	i, ok := index[key]
	if !ok {
		i, index[key] = len(*list), len(*list)
		*list = append(*list, fresh)
	}
	return i
}

func (m *merger) addRow(row Row) int {
	i := slot(m.rows, row.Function, &m.Rows, Row{Function: row.Function})
	to := &m.Rows[i]
	m.addCount(&to.Calls, row.Calls)
	if m.hasExclusive {
		m.addCost(&to.Exclusive, row.Exclusive)
	}
	if m.hasInclusive {
		m.addCost(&to.Inclusive, row.Inclusive)
		to.Bounded = to.Bounded || row.Bounded
	}
	return i
}

func (m *merger) node(row, level int, callers []string) int {
	key := nodeKey{row, level, strings.Join(callers, "\n")}
	return slot(m.nodes, key, &m.Nodes, Node{Row: row, Level: level, Callers: callers})
}

func (m *merger) addNode(node *Node, at int, nodes []int) {
	to := &m.Nodes[at]
	m.addCost(&to.Self, node.Self)
	for _, line := range node.Lines {
		fresh := Line{File: line.File, Line: line.Line, Address: line.Address}
		i := slot(m.lines, siteKey{at, 0, line.Line, line.File, line.Address}, &to.Lines, fresh)
		m.addCost(&to.Lines[i].Cost, line.Cost)
	}
	for _, call := range node.Calls {
		fresh := Call{Callee: nodes[call.Callee], File: call.File, Line: call.Line, Address: call.Address, Target: call.Target}
		i := slot(m.calls, siteKey{at, fresh.Callee, call.Line, call.File, call.Address}, &to.Calls, fresh)
		m.addCount(&to.Calls[i].Count, call.Count)
		m.addCost(&to.Calls[i].Cost, call.Cost)
	}
}

func (m *merger) addCost(to *Cost, from Cost) {
	if *to == nil {
		*to = m.costs.grow()
	}
	for i, column := range m.columns {
		if column < len(from) {
			m.addCount(&(*to)[i], from[column])
		}
	}
}

func (m *merger) addCount(to *int64, n int64) {
	_, fits := checkedAdd(*to, m.sign*n)
	*to, m.overflow = saturatedAdd(*to, m.sign*n), m.overflow || !fits
}

// dropZeros removes the lines, calls, nodes and rows that hold nothing and that nothing refers to.
func (p *Profile) dropZeros() {
	usedNodes, usedRows := make([]bool, len(p.Nodes)), make([]bool, len(p.Rows))
	for i := range p.Nodes {
		node := &p.Nodes[i]
		node.Lines = slices.DeleteFunc(node.Lines, func(line Line) bool { return line.Cost.isZero() })
		node.Calls = slices.DeleteFunc(node.Calls, func(call Call) bool { return call.Count == 0 && call.Cost.isZero() })
		usedNodes[i] = usedNodes[i] || !node.Self.isZero() || len(node.Lines)+len(node.Calls) > 0
		for _, call := range node.Calls {
			usedNodes[call.Callee] = true
		}
	}
	nodes := keep(&p.Nodes, usedNodes)
	for _, node := range p.Nodes {
		usedRows[node.Row] = true
	}
	for i, row := range p.Rows {
		usedRows[i] = usedRows[i] || row.Calls != 0 || !row.Exclusive.isZero() || !row.Inclusive.isZero()
	}
	rows := keep(&p.Rows, usedRows)
	for i := range p.Nodes {
		node := &p.Nodes[i]
		node.Row = rows[node.Row]
		for j := range node.Calls {
			node.Calls[j].Callee = nodes[node.Calls[j].Callee]
		}
	}
}

// keep leaves the used items in the list, and returns the new index of each.
func keep[T any](list *[]T, used []bool) []int {
	moved, kept := make([]int, len(used)), (*list)[:0]
	for i, item := range *list {
		if used[i] {
			moved[i], kept = len(kept), append(kept, item)
		}
	}
	*list = kept
	return moved
}
