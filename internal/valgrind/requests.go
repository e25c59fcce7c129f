package valgrind

import (
	"bytes"
	"debug/elf"
)

// requestPreamble starts a client request on x86-64: four rotations that cancel out.
const requestPreamble = "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33"

// MakesRequests reports whether a program or library has code that speaks to valgrind.
func MakesRequests(object *elf.File) bool {
	return bytes.Contains(Section(object, ".text"), []byte(requestPreamble))
}

// SteersCallgrind reports whether a program or library has a request that changes what callgrind counts.
func SteersCallgrind(object *elf.File) bool { return len(CallgrindRequests(object)) > 0 }

// A Request is one of callgrind's client requests. Its number is "CT" and this index.
type Request byte

// The requests, in the order of callgrind.h.
const (
	DumpStats Request = iota
	ZeroStats
	ToggleCollect
	DumpStatsAt
	StartInstrumentation
	StopInstrumentation
)

// CallgrindRequests returns the requests for which a program or library has code.
func CallgrindRequests(object *elf.File) (found []Request) {
	if !MakesRequests(object) {
		return nil
	}
	code, constants := Section(object, ".text"), Section(object, ".rodata")
	for request := range StopInstrumentation + 1 {
		number := []byte{byte(request), 0, 'T', 'C', 0, 0, 0, 0}
		if bytes.Contains(code, number[:4]) || bytes.Contains(constants, number) {
			found = append(found, request)
		}
	}
	return found
}

// Section returns the contents of an object's section, or nothing if it cannot be read.
func Section(object *elf.File, name string) []byte {
	section := object.Section(name)
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	return data
}
