package valgrind

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
)

// debugInfoHider returns an answer to pread that hides the DWARF sections of some objects.
//
// Valgrind has no flag to skip debug information, and gives up on some that it cannot read. It
// finds those sections by name, so it is shown other names. The files stay as they are, and so
// do their paths, their symbols and the program's count.
func debugInfoHider(objects []string) func(call) (int64, bool) {
	type names struct {
		offset int64
		text   []byte
	}
	changed := make(map[string]names)
	for _, path := range objects {
		object, err := elf.Open(path)
		if err != nil {
			continue
		}
		if section := object.Section(".shstrtab"); section != nil {
			text, _ := section.Data()
			changed[path] = names{int64(section.Offset), bytes.ReplaceAll(text, []byte("debug_"), []byte("DEBUG_"))}
		}
		object.Close()
	}
	return func(c call) (int64, bool) {
		path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", c.thread, c.args[0]))
		names, hidden := changed[path]
		start, size := int64(c.args[3]), int64(min(c.args[2], 1<<20))
		if !hidden || start >= names.offset+int64(len(names.text)) || start+size <= names.offset {
			return 0, false
		}
		file, err := os.Open(path)
		if err != nil {
			return 0, false
		}
		defer file.Close()
		data := make([]byte, size)
		n, _ := file.ReadAt(data, start)
		copy(data[max(names.offset-start, 0):], names.text[max(start-names.offset, 0):])
		return int64(n), n > 0 && c.write(c.args[1], data[:n]) == nil
	}
}
