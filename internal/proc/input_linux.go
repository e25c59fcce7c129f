package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// HasInput reports whether a pipe or a regular file has something to read, without taking any of it.
func HasInput(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeDevice != 0 {
		return false
	}
	waiting, err := unix.IoctlGetUint32(int(file.Fd()), unix.TIOCINQ)
	return err == nil && waiting > 0
}
