package suite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	paramName   = regexp.MustCompile(`^[\w-]+$`)
	placeholder = regexp.MustCompile(`\$\{[\w-]+\}`)
)

// expand returns a case for each combination of a table's parameters, and at most room of them.
// Parameters go by name, and the last varies fastest.
func expand(t, defaults table, room int) ([]*Case, error) {
	params, err := readParams(t)
	if err != nil {
		return nil, err
	}
	choices := []decoder{{}}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if len(choices)*len(params[name]) > room {
			return nil, errorAt(t.lineOf("params"), "these parameters take the suite past its limit of %d cases", mostCases)
		}
		var next []decoder
		for _, choice := range choices {
			for _, value := range params[name] {
				next = append(next, choice.with(name, value, len(params[name]) > 1 && !identifies(t, name)))
			}
		}
		choices = next
	}
	cases := make([]*Case, len(choices))
	for i, choice := range choices {
		if cases[i], err = readCase(t, defaults, choice); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func readParams(t table) (map[string][]any, error) {
	declared, isTable := t.values["params"].(map[string]any)
	if !isTable && t.values["params"] != nil {
		return nil, errorAt(t.lineOf("params"), "params must be a table, such as { size = [10, 1000] }")
	}
	params := make(map[string][]any)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		values := listOf(declared[name])
		seen := make(map[string]bool)
		for _, value := range values {
			if text, ok := textOf(value); ok {
				seen[text] = true
			}
		}
		if !paramName.MatchString(name) {
			return nil, errorAt(t.lineOf("params"), "the parameter %q needs a name of letters, digits, _ and -", name)
		}
		if len(values) == 0 || len(seen) < len(values) {
			return nil, errorAt(t.lineOf("params"), "the parameter %s must list distinct numbers, strings or booleans", name)
		}
		params[name] = values
	}
	return params, nil
}

// identifies reports whether a parameter already tells a table's cases apart.
func identifies(t table, param string) bool {
	keys := []string{"name", "label", "sub-label", "description"}
	if t.values["name"] == nil { // the target names the case
		keys = append(keys, "command", "python", "python-file", "cpp", "c", "go")
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return strings.Contains(fmt.Sprint(t.values[key]), "${"+param+"}")
	})
}

// A decoder reads the values of a suite file for one choice of parameters.
type decoder struct {
	params map[string]any
	// suffix ends the case's name with the parameters that the name does not mention.
	suffix string
}

func (d decoder) with(name string, value any, inName bool) decoder {
	params := map[string]any{name: value}
	maps.Copy(params, d.params)
	if text, _ := textOf(value); inName {
		d.suffix += fmt.Sprintf("/%s=%s", name, text)
	}
	return decoder{params, d.suffix}
}

func (d decoder) texts() map[string]string {
	if len(d.params) == 0 {
		return nil
	}
	texts := make(map[string]string)
	for name, value := range d.params {
		texts[name], _ = textOf(value)
	}
	return texts
}

// lookUp returns the value of "${NAME}", if NAME is a parameter.
func (d decoder) lookUp(text string) (value any, ok bool) {
	if name, ok := strings.CutPrefix(text, "${"); ok && strings.HasSuffix(name, "}") {
		value, ok = d.params[strings.TrimSuffix(name, "}")]
		return value, ok
	}
	return nil, false
}

// typed returns a parameter's own value, of whatever type, for a string that is just "${NAME}".
func (d decoder) typed(value any) any {
	text, isText := value.(string)
	if param, ok := d.lookUp(text); ok {
		return param
	} else if isText {
		return d.fill(text)
	}
	return value
}

// fill replaces each parameter by its value. Any other ${…} stays.
func (d decoder) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(mention string) string {
		if value, ok := d.lookUp(mention); ok {
			mention, _ = textOf(value)
		}
		return mention
	})
}

// fillShell is like fill for a line of shell: a value stays text within one word, whatever it
// holds and whichever quotes surround it.
func (d decoder) fillShell(line string) string {
	var filled strings.Builder
	quote := "" // the quote that is open
	for i := 0; i < len(line); {
		next := line[i : i+1]
		if next == "$" {
			mention := line[i : i+1+strings.IndexByte(line[i:], '}')]
			if value, ok := d.lookUp(mention); ok {
				text, _ := textOf(value)
				filled.WriteString(quote + "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" + quote)
				i += len(mention)
				continue
			}
		}
		switch {
		case next == `\` && quote != "'":
			next = line[i:min(i+2, len(line))]
		case next == quote:
			quote = ""
		case quote == "" && (next == "'" || next == `"`):
			quote = next
		}
		filled.WriteString(next)
		i += len(next)
	}
	return filled.String()
}
