package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// openInput opens the file of standard input. For a named pipe, that waits until it has a writer.
func (c *command) openInput(ctx context.Context) (*os.File, error) {
	path := c.ws.Path(c.Stdin)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", c.Stdin)
	} else if err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	type opened struct {
		file *os.File
		err  error
	}
	done := make(chan opened)
	go func() {
		file, err := os.Open(path)
		select {
		case done <- opened{file, err}:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case o := <-done:
		return o.file, o.err
	case <-ctx.Done():
		if writer, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			writer.Close() // this ends the goroutine's wait
		}
		return nil, fmt.Errorf("nothing opened %s to write to it: %w", c.Stdin, context.Cause(ctx))
	}
}

// connect gives a run its input, from the start, and its output.
func (c *command) connect(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = c.ws.Output, c.ws.Output
	if c.stdin == nil {
		return nil
	}
	if _, err := c.stdin.Seek(0, io.SeekStart); err != nil && c.used {
		return fmt.Errorf("%s can be read only once: save it to a file for more than one run", c.Stdin)
	}
	cmd.Stdin, c.used = c.stdin, true
	return nil
}

// canRewind reports whether another run can have the same input.
func (c *command) canRewind() bool {
	if c.stdin == nil {
		return true
	}
	_, err := c.stdin.Seek(0, io.SeekCurrent)
	return err == nil
}
