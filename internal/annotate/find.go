package annotate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxSource bounds a file that a profile names as source.
const maxSource = 256 << 20

type sourceText struct {
	path  string
	info  fs.FileInfo
	lines []string
}

// find reads a source file at its own path or under an include folder. There it also tries without
// the leading folders, as a profile names the tree where the code was built.
func find(name string, include []string) (*sourceText, error) {
	candidates := []string{name}
	for parts := components(name); len(parts) > 0; parts = parts[1:] {
		for _, folder := range include {
			candidates = append(candidates, filepath.Join(folder, filepath.Join(parts...)))
		}
	}
	for _, candidate := range candidates {
		if text, err := read(candidate); !errors.Is(err, fs.ErrNotExist) {
			return text, err
		}
	}
	return nil, fmt.Errorf("%s: no such source file; -I DIR adds a folder to search", name)
}

func components(name string) []string {
	return strings.Split(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}

func read(name string) (*sourceText, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fs.ErrNotExist
	} else if !info.Mode().IsRegular() || info.Size() > maxSource {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxSource>>20)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, info.Size()))
	if err != nil {
		return nil, err
	}
	text := &sourceText{path: name, info: info}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		text.lines = append(text.lines, strings.TrimRight(line, "\r\n"))
	}
	return text, nil
}

// match returns the profile's names for a file that the user gave: that name and those that lead to
// it, or else the one that ends most like its path, among those that lead to no file here.
func match(name string, text *sourceText, files []*recordedFile) ([]*recordedFile, error) {
	absolute, err := filepath.Abs(text.path)
	if err != nil {
		return nil, err
	}
	var same, alike []*recordedFile
	best := 1
	for _, f := range files {
		info, err := os.Stat(f.name)
		switch shared := sharedEnding(components(absolute), components(f.name)); {
		case f.name == name || err == nil && os.SameFile(info, text.info):
			same = append(same, f)
		case err == nil:
		case shared > best:
			best, alike = shared, []*recordedFile{f}
		case shared == best:
			alike = append(alike, f)
		}
	}
	if len(same) > 0 {
		return same, nil
	}
	for _, f := range alike {
		if path.Clean(f.name) != path.Clean(alike[0].name) {
			return nil, fmt.Errorf("%s could be the profile's %s or %s: give that name, and -I with its folder",
				text.path, alike[0].name, f.name)
		}
	}
	return alike, nil
}

func sharedEnding(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
