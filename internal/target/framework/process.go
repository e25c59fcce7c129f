package framework

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/govgrind/govgrind/internal/harness"
	"github.com/govgrind/govgrind/internal/preload"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
)

// An order is what an answer tells library/clock.c to do.
type order uint64

const (
	idle order = iota
	measure
	pause
	dump
)

// ReportFile is a path at which the process may write a report, for Session.Report.
const ReportFile = "/proc/self/fd/5"

// A process is a running program, with the clock library in it.
type process struct {
	*Program
	cmd    *exec.Cmd
	client *harness.Client
	// log receives all that the process prints. As it is a file, it is complete at each reading.
	log, report *os.File
	// seen is how much of the log NewOutput has returned.
	seen int64
}

// start starts cmd, through launch if that is not nil. The library measures with a meter: see its source.
func (p *Program) start(ctx context.Context, cmd *exec.Cmd, meter rune, launch func(*proc.Group) error) (_ *process, err error) {
	child := &process{Program: p, cmd: cmd}
	for _, file := range []**os.File{&child.log, &child.report} {
		if *file, err = os.CreateTemp(p.ws.Temp, "output"); err != nil {
			child.close()
			return nil, err
		}
		_ = os.Remove((*file).Name()) // it goes with the workspace at the latest
	}
	cmd.Env = append(preload.Add(cmd.Env, p.library), fmt.Sprintf("GOVGRIND_CLOCK=%c%010d", meter, os.Getpid()))
	child.client, err = harness.Start(ctx, cmd, func(group *proc.Group) error {
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = child.log, child.log, append(cmd.ExtraFiles, child.report)
		if launch == nil {
			return group.Start(cmd)
		}
		return launch(group)
	}, nil)
	if err != nil {
		child.close()
		return nil, err
	}
	return child, nil
}

// next waits for a reading of the clock, and returns it with the ticks measured since the last one.
// It returns false once the process has ended.
func (c *process) next() (r Reading, ticks int64, ok bool) {
	line, err := c.client.Receive()
	words := strings.Fields(line)
	if err != nil || len(words) < 2 {
		return r, 0, false
	}
	const processCPU, threadCPU = 2, 3
	for i, word := range words {
		switch n, _ := strconv.ParseUint(word, 16, 64); {
		case i == 0:
			r.CPU = n == processCPU || n == threadCPU
		case i == 1:
			ticks = int64(n)
		case c.code[0] <= c.entry+n && c.entry+n <= c.code[1]:
			r.Callers, r.Direct = append(r.Callers, c.entry+n), r.Direct || i == 3 // the first caller is the library itself
		}
	}
	return r, ticks, true
}

func (c *process) answer(what order, nanos int64) {
	c.client.Send(string(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(what)), uint64(nanos))))
}

// wait waits for the process to end, and returns what it printed.
func (c *process) wait(ctx context.Context) (string, error) {
	_, err := c.client.Wait()
	output := c.output()
	if ctx.Err() != nil {
		return output, context.Cause(ctx)
	} else if err != nil {
		lines := strings.Split(strings.TrimSpace(output), "\n")
		said := strings.Join(lines[max(0, len(lines)-8):], "\n")
		return output, fmt.Errorf("the benchmark failed or crashed: %w%s%s", err, strings.TrimSuffix("\n"+said, "\n"), target.EnvironmentHint(said, c.cmd.Env))
	}
	return output, nil
}

// output returns the end of what the process has printed, without what NewOutput has returned.
func (c *process) output() string {
	const kept = 16 << 10
	size, _ := c.log.Seek(0, io.SeekCurrent)
	return readFrom(c.log, max(c.seen, size-kept))
}

func readFrom(file *os.File, offset int64) string {
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, 1<<62))
	return string(text)
}

func (c *process) close() {
	if c.client != nil {
		c.client.Close()
	}
	c.log.Close()
	c.report.Close()
}
