package valgrind

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
)

// spareGoTheChildSignal keeps a Go program from handling SIGCHLD unless it asks for that signal.
//
// Go handles every signal on an alternate stack, and callgrind aborts if that lies above the
// goroutine's. The handler would only discard this one. The runtime's table of signals has a flag
// that means "no handler until os/signal asks", which is set here as the runtime starts: one of
// its first calls asks for the processors, with a buffer of a telling size.
func spareGoTheChildSignal(c call) {
	const goBufferSize = 8192
	if c.args[1] != goBufferSize {
		return
	}
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", c.thread))
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var access string
		_, _ = fmt.Sscanf(line, "%x-%x %s", &start, &end, &access)
		if access == "rw-p" && strings.Contains(line, " /") && setNoHandler(c, start, end) {
			break
		}
	}
}

// setNoHandler looks for the table's entry in some of the caller's memory, and reports whether it is there.
func setNoHandler(c call, start, end uint64) (found bool) {
	// An entry is three words: the flags, and the address and length of the name.
	const name, usualFlags, noHandler = "SIGCHLD: child status has changed", 0x181, 0x10
	memory, text := make([]byte, min(end-start, 64<<20)), make([]byte, len(name))
	if c.read(start, memory) != nil {
		return false
	}
	word := func(offset int) uint64 { return binary.NativeEndian.Uint64(memory[offset:]) }
	for at := 0; at+24 <= len(memory); at += 8 {
		if word(at) == usualFlags && word(at+16) == uint64(len(name)) && c.read(word(at+8), text) == nil && string(text) == name {
			return c.write(start+uint64(at), binary.NativeEndian.AppendUint64(nil, usualFlags|noHandler)) == nil
		}
	}
	return false
}
