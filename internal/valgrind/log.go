package valgrind

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const (
	logPrefix = "log."
	// logLines is how much of valgrind's log an error shows.
	logLines = 12
)

var logTag = regexp.MustCompile(`(?m)^(==|--|\*\*)\d+(==|--|\*\*) ?`)

// Explain adds what valgrind logged to the error of a failed run.
func (r *Run) Explain(err error) error {
	log := r.log()
	switch {
	case strings.Contains(log, "unhandled instruction"):
		return fmt.Errorf("%w: it uses an instruction that valgrind lacks, such as AVX-512; "+
			"build it without -march=native", err)
	case strings.Contains(log, "unhandled dwarf2"), strings.Contains(log, "debuginfo reader"):
		return fmt.Errorf("%w: valgrind cannot read its debug information; "+
			"build it with -gdwarf-4, or use a newer valgrind", err)
	case log == "":
		return err
	}
	lines := strings.Split(log, "\n")
	return fmt.Errorf("%w\n%s", err, strings.Join(lines[:min(len(lines), logLines)], "\n"))
}

// Processes returns the id of each process of the run. Each opens a log as it starts, even one that
// is killed before it can write a dump.
func (r *Run) Processes() (pids []int) {
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if pid, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), logPrefix)); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// log returns the start of each process's log, without the lines that every run has.
func (r *Run) log() string {
	var kept []string
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), logPrefix) {
			continue
		}
		text := logTag.ReplaceAllString(head(filepath.Join(r.Dir, entry.Name())), "")
		for line := range strings.SplitSeq(text, "\n") {
			if strings.TrimSpace(line) != "" && !strings.Contains(line, " cache") {
				kept = append(kept, line)
			}
		}
	}
	return strings.Join(kept, "\n")
}

// head returns the start of a file, or nothing if it cannot be read.
func head(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return string(start)
}
