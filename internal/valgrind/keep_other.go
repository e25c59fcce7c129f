//go:build !linux

package valgrind

import "errors"

// KeepDumps needs Linux.
func (r *Run) KeepDumps() (stop func() error, err error) { return nil, errors.ErrUnsupported }
