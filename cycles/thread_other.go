//go:build !(linux || darwin || freebsd)

package cycles

import (
	"fmt"
	"runtime"
)

func openThreadCPU() (func() int64, error) {
	return nil, fmt.Errorf("there is no %s clock on %s: use the %s clock", ThreadCPU, runtime.GOOS, Wall)
}
