package valgrind

import (
	"bytes"
	"debug/elf"
	"slices"
)

// requestPreamble starts a client request on x86-64: four rotations that cancel out.
const requestPreamble = "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33"

// MakesRequests reports whether a program or library has code that speaks to valgrind.
func MakesRequests(object *elf.File) bool {
	return bytes.Contains(Section(object, ".text"), []byte(requestPreamble))
}

// SteersCallgrind reports whether a program or library has a request that changes what callgrind counts.
func SteersCallgrind(object *elf.File) bool {
	if !MakesRequests(object) {
		return false
	}
	code, constants := Section(object, ".text"), Section(object, ".rodata")
	// A request's number is "CT" and an index: dump, zero, toggle, dump with a label, start or stop.
	return slices.ContainsFunc([]byte{0, 1, 2, 3, 4, 5}, func(index byte) bool {
		number := []byte{index, 0, 'T', 'C', 0, 0, 0, 0}
		return bytes.Contains(code, number[:4]) || bytes.Contains(constants, number)
	})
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
