package gobench

import (
	"regexp"
	"strings"
	"sync"
)

const (
	transcriptSize = 256 << 10
	// linesShown is how much of a benchmark's output an error quotes.
	linesShown = 12
)

var (
	crash = regexp.MustCompile(`(panic|fatal error): `)
	// callers matches the rest of a stack trace, from where it reaches package testing.
	callers = regexp.MustCompile(`(?s)(\n+goroutine [^\n]*)?\ntesting\.\(\*B\)\.(runN|govgrind).*`)
)

// A transcript keeps the end of what a process prints.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p...); len(t.text) > 2*transcriptSize {
		t.text = append(t.text[:0], t.text[len(t.text)-transcriptSize:]...)
	}
	return len(p), nil
}

// lastWords returns the start of a crash report, or else the last lines, to end an error with.
func (t *transcript) lastWords() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return ""
	}
	if at := crash.FindStringIndex(text); at != nil {
		return ": " + firstLines(callers.ReplaceAllString(text[at[0]:], ""))
	}
	lines := strings.Split(text, "\n")
	return "\n" + strings.Join(lines[max(len(lines)-linesShown, 0):], "\n")
}

func firstLines(text string) string {
	lines := strings.SplitN(text, "\n", linesShown+1)
	if len(lines) > linesShown {
		lines[linesShown] = "…"
	}
	return strings.Join(lines, "\n")
}
