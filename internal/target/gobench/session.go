package gobench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
)

// stalledStatus is the harness's exit status when a goroutine keeps others from running.
const stalledStatus = 97

var errStalled = errors.New("a goroutine keeps the others from running")

// A session is a running test binary, and the pipes to its harness.
type session struct {
	ctx               context.Context
	group             *proc.Group
	cmd               *exec.Cmd
	requests, replies *os.File
	lines             *bufio.Reader
	output            transcript
}

// newSession starts cmd by calling start. What the process prints is copied to echo.
// The caller must close the session.
func newSession(ctx context.Context, cmd *exec.Cmd, start func(*proc.Group) error, echo io.Writer) (*session, error) {
	group, err := proc.NewGroup(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{ctx: ctx, group: group, cmd: cmd}
	theirRequests, requests, err1 := os.Pipe()
	replies, theirReplies, err2 := os.Pipe()
	defer theirRequests.Close()
	defer theirReplies.Close()
	s.requests, s.replies, s.lines = requests, replies, bufio.NewReader(replies)
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	cmd.Stdout = io.MultiWriter(&s.output, echo)
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second // a process that the benchmark left behind may hold the output open
	if err = errors.Join(err1, err2); err == nil {
		err = start(group)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// send writes a request. If the process has ended, the next receive tells.
func (s *session) send(line string) { _, _ = s.requests.WriteString(line + "\n") }

// receive returns the first word of the next reply, and the rest of it.
func (s *session) receive() (word, rest string, err error) {
	line, err := s.lines.ReadString('\n')
	word, rest, _ = strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	if text, err := strconv.Unquote(rest); err == nil {
		rest = text
	}
	return word, rest, err
}

// expect returns the rest of the next reply, or why that reply does not start with the word.
func (s *session) expect(want string) (string, error) {
	word, rest, err := s.receive()
	switch {
	case err != nil:
		return "", s.earlyEnd()
	case word != want:
		_ = s.finish() // lets TestMain clean up
		return "", outcome(word, rest)
	}
	return rest, nil
}

// finish ends the requests, and returns how the process ended.
func (s *session) finish() error {
	s.requests.Close()
	word, log, unreported := s.receive()
	err := s.group.Wait(s.cmd)
	var exit *exec.ExitError
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case !errors.As(err, &exit):
		return err
	case exit.ExitCode() == stalledStatus:
		return errStalled
	case unreported == nil:
		return outcome(word, log)
	}
	return fmt.Errorf("%w%s\n%s", err, s.output.lastWords(), target.EnvironmentHint)
}

// earlyEnd explains why the replies have ended.
func (s *session) earlyEnd() error {
	if err := s.finish(); err != nil {
		return err
	}
	return fmt.Errorf("the test binary ended before the benchmark did%s", s.output.lastWords())
}

func (s *session) close() {
	s.group.Close()
	s.requests.Close()
	s.replies.Close()
	if s.cmd.Process != nil && s.ctx.Err() == nil && s.cmd.ProcessState == nil {
		_ = s.cmd.Wait()
	}
}

// outcome returns the error for a benchmark that has failed or skipped, with what it logged.
func outcome(word, log string) error {
	log = firstLines(strings.ReplaceAll(strings.TrimSpace(log), "\n    ", "\n"))
	if log != "" {
		log = ": " + log
	}
	if word == "skipped" {
		return fmt.Errorf("%w%s", target.ErrSkipped, log)
	}
	return fmt.Errorf("failed%s\n%s", log, target.EnvironmentHint)
}
