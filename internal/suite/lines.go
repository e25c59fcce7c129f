package suite

import (
	"slices"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"
)

// splitTables returns the top of a document and its cases. Decoding forgets where each key stood,
// so the text is parsed once more for that.
func splitTables(text []byte, document map[string]any) (top table, cases []table, err error) {
	located := locateKeys(text)
	top = located[0]
	top.values = document
	value, found := document["case"]
	list, isList := value.([]any)
	if found && !isList {
		return top, nil, errorAt(top.lineOf("case"), "write [[case]], with two pairs of brackets, above each case")
	}
	for i, item := range list {
		t := table{line: top.lineOf("case")}
		if i+1 < len(located) {
			t = located[i+1]
		}
		if t.values, found = item.(map[string]any); !found {
			return top, nil, errorAt(t.line, "a case is a table: start each with a line [[case]]")
		}
		cases = append(cases, t)
	}
	delete(document, "case")
	return top, cases, nil
}

// locateKeys returns the lines of the top table and then of each [[case]], in a valid document.
func locateKeys(text []byte) []table {
	tables := []table{{line: 1, lines: make(map[string]int)}}
	current, line, offset := tables[0].lines, 1, 0
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var path []string
		for key := expression.Key(); key.Next(); {
			for ; offset < int(key.Node().Raw.Offset); offset++ {
				if text[offset] == '\n' {
					line++
				}
			}
			path = append(path, string(key.Node().Data))
		}
		switch {
		case expression.Kind == unstable.KeyValue:
			current[path[0]] = line
		case expression.Kind == unstable.ArrayTable && slices.Equal(path, []string{"case"}):
			current = make(map[string]int)
			tables = append(tables, table{line: line, lines: current})
		case path[0] == "case" && len(path) > 1: // such as [case.params]
			current, tables[len(tables)-1].lines[path[1]] = make(map[string]int), line
		default:
			current, tables[0].lines[path[0]] = make(map[string]int), line
		}
	}
	return tables
}

// unknownKey names the known key that is nearest to a misspelt one.
func unknownKey(t table, name string, known []string) error {
	slices.Sort(known)
	// Among equally distant keys, one with the same letters is a transposition, the likeliest slip.
	distance := func(key string) int {
		letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
		short := name[:min(len(name), 100)]
		return 2*levenshtein.ComputeDistance(short, key) + levenshtein.ComputeDistance(letters(short), letters(key))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	return errorAt(t.lineOf(name), "unknown key %q; did you mean %q?", name, nearest)
}
