package callgrind

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// marker is the optional first line of a callgrind file.
const marker = "# callgrind format"

// A header collects what the header lines of all parts say, and checks that each part is whole.
type header struct {
	creator, command string
	events           []string
	formulas         []formula
	warnings         []string
	// beyondCachegrind is set by anything that cachegrind does not write.
	beyondCachegrind bool
	// describesCache is set by a line that only valgrind writes.
	describesCache bool

	// total sums the self costs of the parts that have ended, and part those since.
	total, part Cost
	// unfinished is set from the start of a part until its "totals:" line.
	unfinished bool
	summary    Cost
	// summaryLast is set while no cost has followed the summary.
	summaryLast bool
}

func isCallgrind(creator string) bool { return strings.HasPrefix(creator, "callgrind-") }

func (h *header) isCachegrind() bool {
	return !h.beyondCachegrind && h.command != "" && h.events[0] == "Ir"
}

func (h *header) read(line string) error {
	key, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	switch key {
	case "cmd":
		if h.command == "" {
			h.command = value
		}
		return nil
	case "desc":
		h.describesCache = h.describesCache || strings.HasPrefix(value, "I1 cache:")
		return nil
	case "events":
		return h.readEvents(strings.Fields(value))
	case "summary":
		h.summary, _ = parseCounts(value) // only a hint, and valgrind's can underflow
		h.summaryLast = true
		return nil
	}
	h.beyondCachegrind = true
	switch key {
	case "creator":
		h.creator = value
	case "version":
		if major, _, _ := strings.Cut(value, "."); major != "0" && major != "1" {
			return fmt.Errorf("version %s of the callgrind format is unknown; only version 1 is", excerpt(value))
		}
	case "event":
		return h.readFormula(value)
	case "totals":
		return h.readTotals(value)
	}
	return nil
}

func checkEvents(events []string) error {
	if len(events) == 0 || len(events) > maxEvents {
		return fmt.Errorf("%d events are named; there must be from 1 to %d", len(events), maxEvents)
	} else if len(slices.Compact(slices.Sorted(slices.Values(events)))) < len(events) {
		return errors.New("an event is named twice")
	}
	return nil
}

func (h *header) readEvents(events []string) error {
	if h.events == nil {
		h.events, h.total, h.part = events, make(Cost, len(events)), make(Cost, len(events))
	}
	switch {
	case !slices.Equal(h.events, events):
		return fmt.Errorf("this part has the events %s but an earlier one has %s, so they cannot be added up",
			excerpt(strings.Join(events, " ")), excerpt(strings.Join(h.events, " ")))
	case h.unfinished && isCallgrind(h.creator):
		return errors.New(`the part before this one is cut short: it lacks its "totals:" line`)
	}
	h.unfinished = true
	return nil
}

func (h *header) readTotals(value string) error {
	if h.events == nil {
		return nil
	}
	stated, err := parseCounts(value)
	if err != nil {
		return err
	}
	h.compare("totals:", stated)
	return h.endPart()
}

func (h *header) endPart() error {
	if !h.total.add(h.part) {
		return ErrOverflow
	}
	clear(h.part)
	h.unfinished, h.summary = false, nil
	return nil
}

// compare warns, once, if a part's costs do not add up to what it states.
func (h *header) compare(key string, stated Cost) {
	stated = append(stated, make(Cost, len(h.events))...)
	for i, sum := range h.part {
		if sum != stated[i] && len(h.warnings) == 0 {
			h.warnings = append(h.warnings, fmt.Sprintf(
				"the profile may be cut short or damaged: its %q line says %d for %s, but its costs add up to %d",
				key, stated[i], excerpt(h.events[i]), sum))
		}
	}
}

// finish looks for the signs, which differ with the producer, that the file was cut short.
func (h *header) finish() error {
	switch {
	case h.events == nil:
		return errNoEvents
	case isCallgrind(h.creator) && h.unfinished:
		return cutShort("totals:", "callgrind")
	case h.isCachegrind() && h.summary == nil && h.describesCache:
		return cutShort("summary:", "cachegrind")
	case h.isCachegrind() && h.summary == nil:
		h.mayBeCutShort("cachegrind")
	case h.isCachegrind() && h.summaryLast:
		h.compare("summary:", h.summary)
	case strings.HasPrefix(h.creator, "xdebug"):
		if h.summary == nil {
			h.mayBeCutShort("Xdebug")
		}
	case len(h.summary) > 0 && h.summary[0]-h.summary[0]/20 > h.part[0]: // a little more is common
		h.compare("summary:", h.summary)
	}
	return h.endPart()
}

func (h *header) mayBeCutShort(producer string) {
	h.warnings = append(h.warnings, `the profile may be cut short: it lacks the "summary:" line that `+producer+" writes at the end")
}

func cutShort(key, producer string) error {
	return fmt.Errorf("the file is cut short: it lacks the %q line that %s writes last,"+
		" as when valgrind is killed or the disk fills up; record it again", key, producer)
}

func parseCounts(text string) (Cost, error) {
	counts := Cost{}
	for word := range strings.FieldsSeq(text) {
		n, err := parseCount(word)
		if err != nil {
			return nil, err
		}
		counts = append(counts, n)
	}
	return counts, nil
}
