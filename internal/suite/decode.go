package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/shlex"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/diff"
)

// These types say how a value is read, where its Go type alone does not.
type (
	// words are a list of arguments, or one string that is split as a shell would split it.
	words []string
	// A script is a list of arguments, or one string for the shell.
	script []string
	// A shellLine is a string for the shell.
	shellLine string
	// An environment is a list of "K=V" or "K", or a table.
	environment []string
)

// assign stores a value in the field that a key points at. An error reads on from the key's name.
func (d decoder) assign(field, value any) (err error) {
	switch field := field.(type) {
	case *string:
		*field, err = d.text(value)
	case *bool:
		var ok bool
		if *field, ok = d.typed(value).(bool); !ok {
			err = errors.New("must be true or false")
		}
	case *int64:
		*field, err = d.integer(value, 1, math.MaxInt64)
	case *int:
		*field, err = d.small(value, 1)
	case **int:
		*field = new(int)
		**field, err = d.small(value, 0)
	case *[]int:
		*field, err = each(value, func(item any) (int, error) { return d.small(item, 0) })
	case **float64:
		*field, err = d.tolerance(value)
	case *time.Duration:
		*field, err = d.duration(value)
	case *cycles.Clock:
		text, _ := d.typed(value).(string)
		if field.UnmarshalText([]byte(text)) != nil {
			err = errors.New(`must be "tsc", "thread-cpu" or "wall"`)
		}
	case *[]diff.Limit:
		*field, err = each(value, d.limit)
	case *globals:
		*field, err = d.globals(value)
	default:
		err = d.assignStrings(field, value)
	}
	return err
}

func (d decoder) assignStrings(field, value any) (err error) {
	line, isLine := value.(string)
	switch field := field.(type) {
	case *[]string:
		*field, err = each(value, d.word)
	case *words:
		*field, err = d.words(value)
	case *script:
		if *field, err = each(value, d.word); isLine {
			*field = Shell(d.fillShell(line))
		}
	case *shellLine:
		if *field = shellLine(d.fillShell(line)); !isLine {
			err = errors.New("must be a string")
		}
	case *environment: // a case's variables add to the defaults
		var settings []string
		settings, err = each(pairs(value), d.word)
		*field = append(*field, settings...)
	}
	return err
}

const shell = "/bin/sh"

// Shell returns the arguments that run a line of shell, or none for an empty line.
func Shell(line string) []string {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	return []string{shell, "-ec", line}
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

// each reads a list, or one value as a list of one. The result is not nil.
func each[T any](value any, read func(any) (T, error)) (items []T, err error) {
	items = make([]T, len(listOf(value)))
	for i, item := range listOf(value) {
		if items[i], err = read(item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// pairs turns a table into a list of "K=V". Anything else stays as it is.
func pairs(value any) any {
	entries, ok := value.(map[string]any)
	if !ok {
		return value
	}
	list := []any{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		text, ok := textOf(entries[name])
		if !ok {
			return value
		}
		list = append(list, name+"="+text)
	}
	return list
}

func textOf(value any) (string, bool) {
	switch value := value.(type) {
	case string, int64, bool:
		return fmt.Sprint(value), true
	case float64: // a whole one keeps its point, or it would be an integer in a statement
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text, true
	}
	return "", false
}

func (d decoder) text(value any) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", errors.New("must be a string")
	}
	return d.fill(text), nil
}

func (d decoder) word(value any) (string, error) {
	text, ok := textOf(value)
	if !ok {
		return "", errors.New("must be a list of strings")
	}
	return d.fill(text), nil
}

// words splits a string before it fills the parameters in, so that each stays one argument.
func (d decoder) words(value any) ([]string, error) {
	line, ok := value.(string)
	if !ok {
		return each(value, d.word)
	}
	split, err := shlex.Split(line)
	if err != nil {
		return nil, fmt.Errorf("cannot be split into arguments: %w", err)
	}
	for i, word := range split {
		if strings.Trim(word, "|&;<>2") == "" && strings.ContainsAny(word, "|&;<>") {
			return nil, fmt.Errorf(`runs without a shell, so %s would be an argument: write ["sh", "-c", "…"]`, word)
		}
		split[i] = d.fill(word)
	}
	return split, nil
}

func (d decoder) integer(value any, least, most int64) (int64, error) {
	n, ok := d.typed(value).(int64)
	if !ok || n < least {
		return 0, fmt.Errorf("must be a whole number, at least %d", least)
	}
	if n > most {
		return 0, fmt.Errorf("must be at most %d", most)
	}
	return n, nil
}

func (d decoder) small(value any, least int64) (int, error) {
	n, err := d.integer(value, least, math.MaxInt32)
	return int(n), err
}

func (d decoder) tolerance(value any) (*float64, error) {
	text, _ := textOf(d.typed(value))
	tolerance, err := strconv.ParseFloat(text, 64)
	if err != nil || tolerance < 0 || math.IsNaN(tolerance) {
		return nil, errors.New("must be a number, at least 0")
	}
	return &tolerance, nil
}

func (d decoder) duration(value any) (time.Duration, error) {
	text, _ := d.typed(value).(string)
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, errors.New(`must be a positive duration with its unit, such as "600s"`)
	}
	return duration, nil
}

func (d decoder) limit(value any) (diff.Limit, error) {
	text, _ := textOf(d.typed(value))
	limit, err := diff.ParseLimit(text)
	if err != nil {
		return limit, fmt.Errorf("is wrong: %w", err)
	}
	return limit, nil
}

// globals reads a table of values, or a list of "NAME=JSON" as the flag takes them.
func (d decoder) globals(value any) (globals, error) {
	variables := make(globals)
	if entries, ok := value.(map[string]any); ok {
		for name, entry := range entries {
			encoded, err := json.Marshal(d.forJSON(entry))
			if err != nil {
				return nil, fmt.Errorf("%s has no form in JSON: set it in setup", name)
			}
			variables[name] = encoded
		}
		return variables, nil
	}
	settings, err := each(value, d.word)
	for _, setting := range settings {
		name, encoded, _ := strings.Cut(setting, "=")
		if !json.Valid([]byte(encoded)) {
			return nil, fmt.Errorf("%q is not NAME=JSON; a table is simpler, such as { s = \"text\" }", setting)
		}
		variables[name] = json.RawMessage(encoded)
	}
	return variables, err
}

// forJSON fills the parameters in at any depth, and keeps a whole float from becoming an integer.
func (d decoder) forJSON(value any) any {
	switch value := d.typed(value).(type) {
	case []any:
		items, _ := each(value, func(item any) (any, error) { return d.forJSON(item), nil })
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for name, entry := range value {
			entries[name] = d.forJSON(entry)
		}
		return entries
	case float64:
		text, _ := textOf(value)
		return json.Number(text)
	default:
		return value
	}
}
