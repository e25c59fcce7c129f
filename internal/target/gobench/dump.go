package gobench

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/result"
)

// A dumpReader reads the plain form of callgrind's format that startCounter asks for, in which
// each cost line is "ADDRESS LINE COUNTS…". Package callgrind does not keep addresses.
type dumpReader struct {
	symbols *symbolTable
	profile *profile
	// latest holds the value of each "key=" line that is in force.
	latest map[string]string
	// call awaits the line that gives its site and its cost.
	call record
}

// readDump returns the profile of the benchmark function at an offset in Go's code.
func readDump(dump result.File, symbols *symbolTable, offset uint64) (*profile, error) {
	text, err := dump.Open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	benchmark := symbols.resolve(symbols.text+offset, place{function: callgrind.Function{Object: symbols.path}})
	r := dumpReader{symbols: symbols, profile: &profile{benchmark: benchmark}, latest: map[string]string{}}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if err := r.read(lines.Text()); err != nil {
			return nil, fmt.Errorf("cannot read callgrind's line %q: %w", lines.Text(), err)
		}
	}
	if !benchmark.atEntry || len(r.profile.records) == 0 {
		return nil, errors.New("callgrind's profile does not hold the benchmark: does a flag of valgrind hide it?")
	}
	r.profile.dropHarness()
	return r.profile, lines.Err()
}

func (r *dumpReader) read(line string) error {
	if strings.HasPrefix(line, "0x") {
		return r.readCost(strings.Fields(line))
	}
	if key, value, _ := strings.Cut(line, ": "); slices.Contains([]string{"creator", "event", "events"}, key) {
		r.profile.header = append(r.profile.header, line)
		if key == "events" {
			r.profile.events = len(strings.Fields(value))
		}
		return nil
	}
	switch key, value, _ := strings.Cut(line, "="); key {
	case "fl":
		r.latest["fl"], r.latest["fi"] = value, value
	case "fi", "fe":
		r.latest["fi"] = value
	case "fn":
		r.latest["fn"], r.latest["fi"] = value, r.latest["fl"]
	case "ob", "cob", "cfi", "cfn":
		r.latest[key] = value
	case "calls":
		return r.readCall(value)
	}
	return nil
}

func (r *dumpReader) readCall(value string) error {
	var address uint64
	if _, err := fmt.Sscan(value, &r.call.calls, &address); err != nil {
		return err
	}
	take := func(key, fallback string) string {
		value, ok := r.latest[key]
		if delete(r.latest, key); !ok {
			return r.latest[fallback]
		}
		return value
	}
	said := callgrind.Function{Name: r.latest["cfn"], File: take("cfi", "fi"), Object: take("cob", "ob")}
	r.call.callee, _ = r.resolve(address, place{function: said})
	return nil
}

func (r *dumpReader) readCost(fields []string) error {
	numbers := make([]int64, 2+r.profile.events)
	if len(fields) > len(numbers) {
		return fmt.Errorf("it has more than %d events", r.profile.events)
	}
	for i, field := range fields {
		n, err := strconv.ParseUint(field, 0, 64)
		// A call that another thread began before the count was zeroed wraps; balanced notices that.
		if numbers[i] = int64(n); err != nil || numbers[i] < 0 && !r.call.isCall() {
			return cmp.Or(err, callgrind.ErrOverflow)
		}
	}
	said := callgrind.Function{Name: r.latest["fn"], File: r.latest["fl"], Object: r.latest["ob"]}
	node, at := r.resolve(uint64(numbers[0]), place{function: said, file: r.latest["fi"], line: int(numbers[1])})
	next := r.call
	next.node, next.file, next.line, next.atEntry, next.cost = node, at.file, at.line, at.atEntry, numbers[2:]
	r.profile.records, r.call = append(r.profile.records, next), record{}
	return nil
}

// resolve returns the node for an address: Go's function, with callgrind's level and callers.
func (r *dumpReader) resolve(address uint64, said place) (node, place) {
	full := said.function.Name
	said.function.Name, _, _ = strings.Cut(full, "'")
	at := r.symbols.resolve(address, said)
	suffix, ok := strings.CutPrefix(full, at.function.Name+"'") // a struct tag may put an apostrophe in a name
	if !ok {
		_, suffix, _ = strings.Cut(full, "'")
	}
	n := node{Function: at.function}
	for part := range strings.SplitSeq(suffix, "'") {
		if part == "" || isHarness(part) {
			break
		}
		n.context += "'" + strings.TrimSuffix(part, ".abi0")
	}
	return n, at
}
