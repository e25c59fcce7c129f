package valgrind

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// KeepDumps moves each numbered dump aside as soon as it is written, until stop is called. After
// exec, a process numbers its dumps from 1 again, and would overwrite them. Valgrind takes tenths
// of a second to start the new program; should that ever be too short, stop reports it.
func (r *Run) KeepDumps() (stop func() error, err error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot watch callgrind's files: %w; raise fs.inotify.max_user_instances", err)
	}
	watch, err := unix.InotifyAddWatch(fd, r.Dir, unix.IN_CLOSE_WRITE)
	if err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("cannot watch callgrind's files: %w; raise fs.inotify.max_user_watches", err)
	}
	done := make(chan error, 1)
	go func() { done <- (&keeper{dir: r.Dir}).follow(fd) }()
	return func() error {
		defer unix.Close(fd)
		_, _ = unix.InotifyRmWatch(fd, uint32(watch)) // this queues the event that ends follow
		return <-done
	}, nil
}

type keeper struct {
	dir  string
	kept int
	lost bool
}

func (k *keeper) follow(fd int) error {
	buffer := make([]byte, 64<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return fmt.Errorf("cannot watch callgrind's files: %w", err)
		}
		for events := bytes.NewBuffer(buffer[:n]); events.Len() > 0; {
			var event unix.InotifyEvent
			if err := binary.Read(events, binary.NativeEndian, &event); err != nil {
				return err
			}
			k.keep(unix.ByteSliceToString(events.Next(int(event.Len))))
			k.lost = k.lost || event.Mask&unix.IN_Q_OVERFLOW != 0
			if event.Mask&unix.IN_IGNORED == 0 {
				continue
			}
			if k.lost {
				return errors.New("govgrind was held up, and callgrind overwrote a part of the profile: count again")
			}
			return nil
		}
	}
}

func (k *keeper) keep(name string) {
	rest, isDump := strings.CutPrefix(name, dumpPrefix)
	switch dots := strings.Count(rest, "."); {
	case !isDump || dots == 0:
	case dots == 1:
		k.kept++
		path := filepath.Join(k.dir, name)
		// A name written twice before it was moved is missing the second time.
		k.lost = os.Rename(path, fmt.Sprintf("%s.%09d", path, k.kept)) != nil || k.lost
	default: // it was moved while it was being overwritten
		k.lost = true
	}
}
