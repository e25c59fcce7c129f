//go:build !linux

package valgrind

func withoutRandomAddresses(start func() error) error { return start() }

// FixesAddresses reports whether address randomisation can be turned off.
func FixesAddresses() bool { return false }
