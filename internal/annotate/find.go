package annotate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/git"
)

// maxSource bounds a file that a profile names as source.
const maxSource = 256 << 20

type sourceText struct {
	path string
	// info is nil for a text that is known to be the measured one.
	info  fs.FileInfo
	lines []string
	// moved says that the run measured another copy of the file.
	moved bool
}

// find reads the file that the profile calls name: as it was measured, or else as it is today.
func (a *annotator) find(name string) (*sourceText, error) {
	file, inProject := a.Code.Locate(name)
	if !inProject {
		return find(name, a.Include)
	}
	if data, ok := a.Code.Text(file); ok {
		return &sourceText{path: file.Name, lines: splitLines(data)}, nil
	}
	text, err := find(name, a.Include)
	if err != nil {
		text, err = read(file.Path)
	}
	if err == nil {
		text.moved = file.Moved && (text.path != name || !filepath.IsAbs(name))
	}
	return text, err
}

// findNamed returns the text of a file that the user gave, and the profile's names for it.
func (a *annotator) findNamed(name string, files []*recordedFile) (*sourceText, []*recordedFile, error) {
	text, err := find(name, a.Include)
	today := git.RealPath(name) // even if it has been deleted since
	if err == nil {
		today = git.RealPath(text.path)
	}
	ours := slices.DeleteFunc(slices.Clone(files), func(f *recordedFile) bool {
		file, ok := a.Code.Locate(f.name)
		return !ok || file.Path != today && f.name != name
	})
	if len(ours) > 0 {
		if text, err := a.find(ours[0].name); err == nil {
			return text, ours, nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	matched, err := match(name, text, files)
	if len(matched) > 0 {
		file, _ := a.Code.Locate(matched[0].name)
		text.moved = file.Moved && today != matched[0].name
	}
	return text, matched, err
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
	return &sourceText{path: name, info: info, lines: splitLines(data)}, nil
}

func splitLines(data []byte) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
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
