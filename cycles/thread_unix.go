//go:build linux || darwin || freebsd

package cycles

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func openThreadCPU() (func() int64, error) {
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, new(unix.Timespec)); err != nil {
		return nil, fmt.Errorf("cannot read the %s clock: %w", ThreadCPU, err)
	}
	return func() int64 {
		var now unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // it worked above
		return now.Nano()
	}, nil
}
