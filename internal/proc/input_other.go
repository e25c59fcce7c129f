//go:build !linux

package proc

import "os"

// HasInput needs Linux, and is false elsewhere.
func HasInput(*os.File) bool { return false }
