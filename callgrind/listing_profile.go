package callgrind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Unlisted names the row that holds what a listing's threshold left out.
const Unlisted = "(not listed: below the threshold)"

// summarySlack is how far "summary:", which callgrind_annotate copies, runs above the self costs.
const summarySlack = 16

// profile folds the entries into rows, less the empty one that newer cg_annotate makes up.
func (l *listing) profile() (*Profile, error) {
	p := &Profile{Creator: l.creator, Command: l.command, Events: l.events, Total: l.total}
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e.Name == "<unspecified>" && e.cost.isZero() })
	sum := make(Cost, len(l.events))
	for _, e := range l.entries {
		sum.addSaturated(e.cost)
	}
	if l.isInclusive(sum) {
		l.addInclusiveRows(p)
		return p, nil
	}
	for _, group := range groupBy(l.entries, l.name) {
		self := p.addLeaf(l.home(group))
		for _, e := range group {
			if !self.add(e.cost) {
				return nil, ErrOverflow
			}
		}
	}
	if err := l.reconcile(p, sum); err != nil {
		return nil, err
	}
	return p, p.sumRows()
}

func (p *Profile) addLeaf(f Function) Cost {
	p.Nodes = append(p.Nodes, Node{Row: len(p.Rows), Level: 1, Self: make(Cost, len(p.Events))})
	p.Rows = append(p.Rows, Row{Function: f})
	return p.Nodes[len(p.Nodes)-1].Self
}

// isInclusive tells --inclusive=yes, which leaves no mark, by its overlapping rows.
func (l *listing) isInclusive(sum Cost) bool {
	total := l.total[0]
	if l.cachegrind || total <= 0 || sum[0] <= total ||
		slices.ContainsFunc(l.entries, func(e entry) bool { return e.cost[0] < 0 }) {
		return false
	}
	if !slices.ContainsFunc(l.entries, l.isOutermost) {
		return false
	}
	hasRoot := slices.ContainsFunc(l.entries, func(e entry) bool { return e.cost[0] >= total-total/100 })
	return hasRoot || sum[0]-total > total/2
}

// reconcile makes the rows add up to the total, and says what that took.
func (l *listing) reconcile(p *Profile, sum Cost) error {
	rest := slices.Clone(l.total)
	for i, n := range sum {
		var fits bool
		if rest[i], fits = checkedAdd(rest[i], -n); !fits {
			return ErrOverflow
		}
	}
	if l.calculated {
		p.warnf("the counts are read as exclusive, which a listing with a calculated total cannot confirm:" +
			" they are wrong if it was printed with --inclusive=yes")
	}
	switch {
	case rest.isZero():
		return nil
	case !l.cachegrind && rest[0] < 0:
		p.warnf("the listing's rows add up to %d, more than its %s of %d; the total here is their sum", sum[0], totalsLabel, l.total[0])
		p.Total = sum
		return nil
	case !l.cachegrind && l.coverage == 100 && rest[0] <= summarySlack && l.stray == nil:
		p.Total = sum
		return nil
	case l.stray != nil || !l.cachegrind && !l.reachesCoverage(sum):
		p.warnf("the listing seems cut short: its rows hold only %d of %d; the rest is the row %q", sum[0], l.total[0], Unlisted)
	case l.cachegrind:
		p.warnf("the listing leaves out small rows, which are joined in %q; cg_annotate --threshold=0 lists all", Unlisted)
	default:
		p.warnf("the listing leaves out small rows, even inlined parts of listed functions, which are joined in %q;"+
			" callgrind_annotate --threshold=100 lists all", Unlisted)
	}
	copy(p.addLeaf(Function{Name: Unlisted}), rest)
	return nil
}

// reachesCoverage reports whether the rows come to the threshold in some event.
func (l *listing) reachesCoverage(sum Cost) bool {
	for i, total := range l.total {
		if total != 0 && float64(sum[i])*100 >= float64(total)*l.coverage {
			return true
		}
	}
	return false
}

func (p *Profile) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// split returns an entry's function name and recursion level.
func (l *listing) split(e entry) (string, int) {
	name, level, callers := splitSymbol(e.Name, nil)
	if l.cachegrind || len(callers) > 0 && !isCallgrind(l.creator) && l.events[0] != "Ir" {
		return e.Name, 1
	}
	return name, level
}

func (l *listing) name(e entry) string {
	name, _ := l.split(e)
	return name
}

func (l *listing) isOutermost(e entry) bool {
	_, level := l.split(e)
	return level == 1
}

func groupBy(entries []entry, key func(entry) string) [][]entry {
	var groups [][]entry
	index := map[string]int{}
	for _, e := range entries {
		i := slot(index, key(e), &groups, nil)
		groups[i] = append(groups[i], e)
	}
	return groups
}

// homes returns the entries of one name that stand for a defining file, not for inlined code:
// those with an object, or else the largest.
func homes(group []entry) []entry {
	if found := slices.DeleteFunc(slices.Clone(group), func(e entry) bool { return e.Object == "" }); len(found) > 0 {
		return found
	}
	return []entry{slices.MaxFunc(group, func(a, b entry) int {
		return cmp.Compare(max(a.cost[0], -a.cost[0]), max(b.cost[0], -b.cost[0]))
	})}
}

// home names the function that the entries of one name fold into. A file or object on which
// namesakes disagree is left out.
func (l *listing) home(group []entry) Function {
	found := homes(group)
	f := Function{Name: l.name(group[0]), File: found[0].File, Object: found[0].Object}
	for _, e := range found {
		if e.File != f.File {
			f.File = ""
		}
		if e.Object != f.Object {
			f.Object = ""
		}
	}
	return f
}

// addInclusiveRows takes each function's inclusive count from its outermost level.
func (l *listing) addInclusiveRows(p *Profile) {
	p.warnf("the listing's rows overlap, so it is read as --inclusive=yes; it holds no exclusive counts")
	outermost := slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return !l.isOutermost(e) })
	smallest := slices.MinFunc(l.entries, func(a, b entry) int { return cmp.Compare(a.cost[0], b.cost[0]) }).cost[0]
	if l.coverage == 100 {
		smallest = 0
	}
	hasTwins := false
	for _, group := range groupBy(outermost, l.name) {
		row := Row{Function: l.home(group), Inclusive: make(Cost, len(p.Events))}
		for _, context := range groupBy(group, func(e entry) string { return e.Name }) {
			found := homes(context)
			row.Bounded = row.Bounded || len(found) > 1 // namesakes may call each other
			if len(found) == 1 {
				var twinned bool
				found, twinned = withTwin(found[0], context, smallest)
				hasTwins = hasTwins || twinned
			}
			for _, e := range found {
				row.Inclusive.addSaturated(e.cost)
			}
		}
		row.Bounded = row.Bounded || row.Inclusive[0] > p.Total[0]
		p.Rows = append(p.Rows, row)
	}
	if hasTwins {
		p.warnf("the listing has some functions twice, under a relative and an absolute path, so their counts are" +
			" inferred; run callgrind_annotate outside the source folder, or read the callgrind file itself")
	}
	p.confineInclusive()
}

// withTwin returns the entries that make up a function's inclusive count. Run in the source folder,
// callgrind_annotate lists calls from other files under the absolute path. The relative path then
// has the calls from the same file or, if there are none, that cost again, less its inlined parts.
// Of those, up to unlisted may be missing.
func withTwin(home entry, group []entry, unlisted int64) (parts []entry, twinned bool) {
	if home.Object == "" { // the largest was taken for the home, and may be either twin
		for _, e := range group {
			if isTwin(e, home) {
				home = e
			}
		}
	}
	at := slices.IndexFunc(group, func(e entry) bool { return isTwin(home, e) })
	if at < 0 {
		return []entry{home}, false
	}
	gap := group[at].cost[0]
	for i, e := range group {
		if i != at {
			gap = saturatedAdd(gap, -e.cost[0])
		}
	}
	if gap >= 0 && gap <= unlisted {
		return group[at : at+1], true
	}
	return []entry{home, group[at]}, true
}

func isTwin(relative, absolute entry) bool {
	return strings.HasPrefix(absolute.File, "/") && strings.HasSuffix(absolute.File, "/"+relative.File)
}
