package valgrind

import (
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	addrNoRandomize  = 0x0040000
	queryPersonality = 0xffffffff
)

// withoutRandomAddresses calls start on a thread whose children get fixed addresses.
// If the system refuses, start is called all the same: see FixesAddresses.
func withoutRandomAddresses(start func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if old, ok := personality(queryPersonality); ok {
		personality(old | addrNoRandomize)
		defer personality(old)
	}
	return start()
}

// FixesAddresses reports whether address randomisation can be turned off. Containers often refuse.
func FixesAddresses() (fixed bool) {
	_ = withoutRandomAddresses(func() error {
		now, ok := personality(queryPersonality)
		fixed = ok && now&addrNoRandomize != 0
		return nil
	})
	return fixed
}

func personality(persona uintptr) (old uintptr, ok bool) {
	old, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, persona, 0, 0)
	return old, errno == 0
}
