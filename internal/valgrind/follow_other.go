//go:build !linux

package valgrind

import (
	"context"
	"errors"
)

// Follow needs Linux.
func (r *Run) Follow(context.Context) (*Activity, error) { return nil, errors.ErrUnsupported }

func stackLimit() uint64 { return 0 }
