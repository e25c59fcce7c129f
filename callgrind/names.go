package callgrind

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// unknown is valgrind's word for a name, file or object that it could not find.
const unknown = "???"

// maxExpanded limits the bytes that nested ids may add up to.
const maxExpanded = 256 << 20

// A nameTable numbers the distinct names of one kind, and resolves the ids that a file gives them.
// Name 0 is unknown.
type nameTable struct {
	kind  string
	names []string
	index map[string]int32
	// dense and sparse give an id's name, plus one. Sparse takes ids too large for a slice.
	dense    []int32
	sparse   map[int64]int32
	expanded int
}

func newNameTable(kind string) *nameTable {
	return &nameTable{kind: kind, names: []string{unknown}, index: map[string]int32{unknown: 0}, sparse: map[int64]int32{}}
}

// resolve returns the number of a name that is spelled out, given by its id, or both.
func (t *nameTable) resolve(id int64, text []byte) (int32, error) {
	if id != noID && len(text) == 0 {
		if name, ok := t.lookUp(id); ok {
			return name, nil
		}
		return 0, fmt.Errorf("the %s id (%d) is used but never defined", t.kind, id)
	}
	if id != noID && text[0] == '(' {
		var err error
		if text, err = t.expand(text); err != nil {
			return 0, err
		}
	}
	name, ok := t.index[string(text)]
	if !ok {
		name = int32(len(t.names))
		t.names = append(t.names, string(text))
		t.index[t.names[name]] = name
	}
	if id != noID {
		t.define(id, name)
	}
	return name, nil
}

func (t *nameTable) lookUp(id int64) (int32, bool) {
	if id < int64(len(t.dense)) && t.dense[id] != 0 {
		return t.dense[id] - 1, true
	}
	name := t.sparse[id]
	return name - 1, name != 0
}

func (t *nameTable) define(id int64, name int32) {
	if size := int64(len(t.dense)); id >= size && id < 1<<20+16*int64(len(t.names)) {
		t.dense = append(t.dense, make([]int32, max(id+1-size, size))...)
	}
	if id < int64(len(t.dense)) {
		t.dense[id] = name + 1
	} else {
		t.sparse[id] = name + 1
	}
}

// expand spells out the nested ids of --compress-mangled=yes, as in "(4)'2'(6)".
func (t *nameTable) expand(text []byte) ([]byte, error) {
	var whole []byte
	for part := range bytes.SplitSeq(text, []byte("'")) {
		digits := bytes.TrimSuffix(bytes.TrimPrefix(part, []byte("(")), []byte(")"))
		id, err := strconv.ParseUint(string(digits), 10, 32)
		if err != nil {
			return text, nil //nolint:nilerr // an ordinary name, such as "(below main)"
		} else if len(digits) == len(part) {
			whole = append(whole, part...)
		} else if name, ok := t.lookUp(int64(id)); ok {
			whole = append(whole, t.names[name]...)
		} else {
			return text, nil
		}
		if whole = append(whole, '\''); len(whole) > maxLine || t.expanded+len(whole) > maxExpanded {
			return nil, fmt.Errorf("nested ids expand beyond the limit of %d MiB for one name and %d MiB for all",
				maxLine>>20, maxExpanded>>20)
		}
	}
	t.expanded += len(whole)
	return whole[:len(whole)-1], nil
}

func (t *nameTable) known(name int32) string { return known(t.names[name]) }

// known returns a file's or object's name, or "" for an unknown one.
func known(name string) string {
	if name == unknown {
		return ""
	}
	return name
}

// splitSymbol takes apart valgrind's "name'level'caller'caller". It appends the callers to a slice.
func splitSymbol(symbol string, callers []string) (name string, level int, _ []string) {
	name, rest := cutSymbol(symbol)
	level = 1
	for first := true; rest != ""; first = false {
		var part string
		part, rest = cutSymbol(rest)
		if first && part[0]-'1' < 9 {
			if n, err := strconv.Atoi(part); err == nil {
				level = n
				continue
			}
		}
		callers = append(callers, part)
	}
	return name, level, callers
}

// cutSymbol cuts at the first apostrophe that joins two names. One that opens a Rust lifetime, or
// opens or closes a quotation, has punctuation beside it that no name ends or starts with.
func cutSymbol(symbol string) (before, after string) {
	for i := 1; i < len(symbol)-1; i++ {
		next := strings.IndexByte(symbol[i:len(symbol)-1], '\'')
		if next < 0 {
			break
		}
		i += next
		switch symbol[i-1] {
		case ' ', '<', '&', '(', '[', ',', ':':
			continue
		}
		switch symbol[i+1] {
		case ' ', '>', ')', ']', ',', '\'':
			continue
		}
		return symbol[:i], symbol[i+1:]
	}
	return symbol, ""
}
