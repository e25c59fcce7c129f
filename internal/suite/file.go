package suite

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/govgrind/govgrind/internal/git"
)

// FileName is the name that a suite file has unless the user gives another.
const FileName = "govgrind.toml"

// Starter is a suite file that runs as it is.
//
//go:embed starter.toml
var Starter string

const (
	mostFileBytes = 8 << 20
	mostCases     = 100_000
)

// Locate returns the suite file of the current folder, or of the nearest above it in its repository.
func Locate() (path string, found bool) {
	repo, isGit := git.Find(".")
	for dir := "."; ; dir = filepath.Join(dir, "..") {
		path = filepath.Join(dir, FileName)
		if _, err := os.Stat(path); err == nil {
			return path, true
		}
		if !isGit || filepath.Join(git.RealPath("."), dir) == repo.Root {
			return FileName, false
		}
	}
}

// Load reads a suite file. An error names the line at fault.
func Load(path string) (*Suite, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: `govgrind init` writes one to start from", path)
	} else if err != nil {
		return nil, err
	}
	dir := git.RealPath(filepath.Dir(path))
	s := &Suite{File: filepath.Join(dir, filepath.Base(path)), Dir: dir, Build: Build{Dir: dir}}
	if err := s.parse(text); err != nil {
		if at, ok := errors.AsType[*lineError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w", path, at.line, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// readText returns a file as UTF-8 with plain line ends, however an editor saved it.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(io.LimitReader(file, 2*mostFileBytes+4), unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(decoded)
	if len(text) > mostFileBytes {
		return nil, fmt.Errorf("%s is too large for a suite file: the limit is %d MiB", path, mostFileBytes>>20)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

// A lineError is a mistake at a line of the file.
type lineError struct {
	line int
	error
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

// A table is the top of the file or one case, with the line of each key.
type table struct {
	line   int
	values map[string]any
	lines  map[string]int
}

func (t table) keys() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		if order := t.lineOf(a) - t.lineOf(b); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	})
}

func (t table) lineOf(key string) int {
	if line, ok := t.lines[key]; ok {
		return line
	}
	return t.line
}

func (s *Suite) parse(text []byte) error {
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return errorAt(line, "%s", message)
		}
		return errors.New(message)
	}
	top, cases, err := splitTables(text, document)
	if err != nil {
		return err
	}
	defaults, err := s.readTop(top)
	if err != nil {
		return err
	}
	lines := make(map[caseID]int)
	for _, t := range cases {
		expanded, err := expand(t, defaults, mostCases-len(s.Cases))
		if err != nil {
			return err
		}
		for _, c := range expanded {
			if first, twice := lines[c.id()]; twice {
				return errorAt(t.line, "the case at line %d is called %q too: give each a name of its own", first, c.Name)
			}
			lines[c.id()], s.Cases = t.line, append(s.Cases, c)
		}
	}
	return nil
}

// readTop reads the suite's own keys, and returns the others: the defaults of all cases.
func (s *Suite) readTop(top table) (defaults table, err error) {
	own := map[string]any{
		"build": (*script)(&s.Build.Args), "build-timeout": &s.Build.Timeout, "share": &s.Share, "limit": &s.Limits,
	}
	inherited := new(spec).keys()
	maps.DeleteFunc(inherited, func(name string, k key) bool { return name == "name" || name == "params" || k.isTarget })
	defaults = table{values: make(map[string]any), lines: top.lines}
	for _, name := range top.keys() {
		if field, ok := own[name]; ok {
			if err := (decoder{}).assign(field, top.values[name]); err != nil {
				return defaults, errorAt(top.lineOf(name), "%s %w", name, err)
			}
		} else if _, ok := inherited[name]; ok {
			defaults.values[name] = top.values[name]
		} else if _, ok := new(spec).keys()[name]; ok {
			return defaults, errorAt(top.lineOf(name), "%s belongs to a case: put it below a line [[case]]", name)
		} else {
			known := slices.AppendSeq(slices.AppendSeq([]string{"case"}, maps.Keys(own)), maps.Keys(inherited))
			return defaults, unknownKey(top, name, known)
		}
	}
	expandHomeIn(s.Share, s.Build.Args)
	for i, path := range s.Share {
		if !filepath.IsAbs(path) {
			s.Share[i] = filepath.Join(s.Dir, path)
		}
	}
	return defaults, nil
}
