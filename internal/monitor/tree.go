package monitor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc, on every architecture that Go supports.
const clockTick = 10 * time.Millisecond

// A process is one reading of /proc/PID/stat.
type process struct {
	name   string
	parent int
	// born tells the process from a later one with the same id.
	born  int64
	ended bool
	// cpu includes the children that the process has waited for.
	cpu               time.Duration
	resident, virtual int64
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile(procPath(pid, "stat"))
	if err != nil {
		return process{}, err
	}
	return parseProcess(string(stat))
}

func parseProcess(stat string) (process, error) {
	// The name, in parentheses, may hold any character.
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) < 22 {
		return process{}, errors.New("its stat file is malformed")
	}
	field := func(number int) int64 { // as proc(5) numbers them
		n, _ := strconv.ParseInt(fields[number-3], 10, 64)
		return n
	}
	return process{
		name:   stat[open+1 : end],
		parent: int(field(4)),
		born:   field(22),
		// A main thread that exits before the others is a zombie too.
		ended:    (fields[0] == "Z" || fields[0] == "X") && field(20) <= 1,
		cpu:      time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
		virtual:  field(23),
		resident: field(24) * int64(os.Getpagesize()),
	}, nil
}

// ProcessName returns the name of a running process.
func ProcessName(pid int) (string, error) {
	p, err := readRunning(pid)
	return p.name, err
}

func readRunning(pid int) (process, error) {
	if runtime.GOOS != "linux" {
		return process{}, errors.New("monitoring needs Linux")
	}
	p, err := readProcess(pid)
	switch {
	case errors.Is(err, os.ErrNotExist) || p.ended:
		return p, fmt.Errorf("there is no running process with pid %d", pid)
	case err != nil:
		return p, fmt.Errorf("cannot read process %d: %w", pid, err)
	}
	return p, nil
}

// A tree follows a process and its descendants. One that loses its parent stays in the tree.
type tree struct {
	root     int
	rootBorn int64
	current  func() int
	members  map[int]process
	// strangers are known not to descend from a member, so they are not read again.
	strangers map[int]bool
	// newest is the id that the kernel handed out last. While it stands, nothing has been born.
	newest string
}

func newTree(root int, current func() int) (*tree, error) {
	p, err := readRunning(root)
	if err != nil {
		return nil, err
	}
	t := &tree{root: root, rootBorn: p.born, current: current, members: map[int]process{root: p}}
	t.refresh()
	return t, nil
}

// refresh reads every member again, and adopts their new children.
func (t *tree) refresh() {
	for pid, old := range t.members {
		if now, err := readProcess(pid); err == nil && now.born == old.born {
			t.members[pid] = now
		} else {
			delete(t.members, pid)
		}
	}
	if t.current != nil {
		if pid := t.current(); pid != t.root {
			if p, err := readProcess(pid); err == nil {
				t.members[pid], t.strangers = p, withoutIfListed(t.strangers, pid)
			}
		}
	}
	load, _ := os.ReadFile("/proc/loadavg")
	if newest := string(load[bytes.LastIndexByte(load, ' ')+1:]); newest == "" || newest != t.newest {
		t.newest = newest
		t.adopt()
	}
}

// withoutIfListed forgets every stranger if pid was taken for one, since its children were too.
func withoutIfListed(strangers map[int]bool, pid int) map[int]bool {
	if strangers[pid] {
		return nil
	}
	return strangers
}

func (t *tree) adopt() {
	strangers, children := make(map[int]bool, len(t.strangers)), map[int]map[int]process{}
	for _, pid := range listIDs("/proc") {
		if _, ok := t.members[pid]; ok {
			continue
		}
		strangers[pid] = true
		// The monitor is no part of the workload, even when it watches the shell that started it.
		if t.strangers[pid] || pid == os.Getpid() {
			continue
		}
		if p, err := readProcess(pid); err == nil {
			if children[p.parent] == nil {
				children[p.parent] = map[int]process{}
			}
			children[p.parent][pid] = p
		}
	}
	var adoptChildren func(parent int)
	adoptChildren = func(parent int) {
		found := children[parent]
		delete(children, parent)
		for pid, p := range found {
			t.members[pid] = p
			delete(strangers, pid)
			adoptChildren(pid)
		}
	}
	for pid := range t.members {
		adoptChildren(pid)
	}
	t.strangers = strangers
}

// threads lists the threads of every member.
func (t *tree) threads() []int {
	var threads []int
	for pid := range t.members {
		threads = append(threads, listIDs(procPath(pid, "task"))...)
	}
	return threads
}

// awaitRoot returns when the root or ctx has ended. It may be called while the tree is in use.
func (t *tree) awaitRoot(ctx context.Context, interval time.Duration) {
	running := func() bool {
		p, err := readRunning(t.root)
		return err == nil && p.born == t.rootBorn && ctx.Err() == nil
	}
	awaitExit(ctx, t.root)
	for running() {
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}

// listIDs returns the numeric names in a folder; none if the folder has gone.
func listIDs(path string) []int {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	var ids []int
	for _, name := range names {
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
