package web

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/govgrind/govgrind/internal/history"
)

// maxSource is the size of the largest source file that is read.
const maxSource = 16 << 20

// Sources reads the source files that a profile names. A profile may come from anyone and name any
// file, so it reads only plain text within some folders, and nothing hidden, such as .env or .git.
type Sources struct {
	// project is nil if there is none.
	project *folder
	include []*folder
	code    *history.Code
	// copies is a temporary folder for the measured texts that pprof must find in files.
	copies string
}

type folder struct {
	*os.Root
	// paths holds its absolute path, as given and with links resolved.
	paths []string
}

type sourceFile struct {
	path     string
	modified time.Time
	text     []byte
	// measured says that the text is the run's own, whatever path holds today.
	measured bool
	// moved says that it is today's, though the run measured another copy.
	moved bool
}

// OpenSources returns the sources in a project's folder and in some more. The project's files
// come from code where that has them. Close the sources after use.
func OpenSources(project string, include []string, code *history.Code) (*Sources, error) {
	s := &Sources{code: code}
	for _, dir := range include {
		f, err := openFolder(dir)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot read source from %s: %w", dir, errors.Unwrap(err)), s.Close())
		}
		s.include = append(s.include, f)
	}
	// Whoever works in the root folder has not made the whole machine a project.
	if f, err := openFolder(project); err == nil && filepath.Dir(f.paths[1]) == f.paths[1] {
		f.Close()
	} else if err == nil {
		s.project = f
	}
	return s, nil
}

func openFolder(dir string) (*folder, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(resolved)
	return &folder{root, []string{absolute, resolved}}, err
}

// Close releases the folders.
func (s *Sources) Close() error {
	errs := []error{os.RemoveAll(s.copies)}
	for _, f := range s.folders() {
		errs = append(errs, f.Close())
	}
	return errors.Join(errs...)
}

func (s *Sources) folders() []*folder {
	if s.project == nil {
		return s.include
	}
	return append([]*folder{s.project}, s.include...)
}

// find returns the file that a profile calls name, as it was measured or else as it is today, or nil.
func (s *Sources) find(name string) *sourceFile {
	if s == nil || name == "" {
		return nil
	}
	ours, ok := s.code.Locate(name)
	if !ok || s.project == nil || isHidden(ours.Name) {
		return s.search(name)
	}
	if text, ok := s.code.Text(ours); ok && len(text) <= maxSource && !isBinary(text) {
		return &sourceFile{path: ours.Path, text: text, measured: true}
	}
	file := s.search(name)
	if file == nil {
		file = s.project.read(ours.Name)
	}
	if file != nil {
		file.moved = ours.Moved && file.path != name
	}
	return file
}

// onDisk returns the path of a file that holds the text.
func (s *Sources) onDisk(file *sourceFile) (string, error) {
	if !file.measured {
		return file.path, nil
	}
	inside, err := filepath.Rel(s.project.paths[1], file.path)
	if err != nil {
		return "", err
	}
	if today := s.project.read(inside); today != nil && bytes.Equal(today.text, file.text) {
		return file.path, nil
	}
	if s.copies == "" {
		if s.copies, err = os.MkdirTemp("", "govgrind-measured-"); err != nil {
			return "", err
		}
	}
	copied := filepath.Join(s.copies, inside)
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return "", err
	}
	return copied, os.WriteFile(copied, file.text, 0o600)
}

// search looks among today's files. Under an include folder it also tries without the leading
// folders, as a profile names the tree where the code was built.
func (s *Sources) search(name string) *sourceFile {
	name = strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/proc/self/cwd/")
	if absolute, err := filepath.Abs(name); err == nil {
		for _, f := range s.folders() {
			for _, dir := range f.paths {
				if inside, err := filepath.Rel(dir, absolute); err == nil {
					if file := f.read(inside); file != nil {
						return file
					}
				}
			}
		}
	}
	if file := s.project.read(name); file != nil {
		return file
	}
	for parts := strings.Split(name, "/"); len(parts) > 0; parts = parts[1:] {
		for _, f := range s.include {
			if file := f.read(filepath.Join(parts...)); file != nil {
				return file
			}
		}
	}
	return nil
}

// read returns a file within the folder, or nil. os.Root keeps a link from leading out of it.
func (f *folder) read(name string) *sourceFile {
	if f == nil || !filepath.IsLocal(name) {
		return nil
	}
	info, err := f.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSource || f.hides(name) {
		return nil
	}
	text, err := fs.ReadFile(f.FS(), filepath.ToSlash(name))
	if err != nil || isBinary(text) {
		return nil
	}
	return &sourceFile{path: filepath.Join(f.paths[1], name), modified: info.ModTime(), text: text}
}

func isBinary(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }

func (f *sourceFile) lines() (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(string(f.text), "\ufeff")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// hides reports whether a name leads to a hidden file or into a hidden folder.
func (f *folder) hides(name string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(f.paths[1], name))
	if err == nil {
		name, err = filepath.Rel(f.paths[1], target)
	}
	return err != nil || isHidden(name)
}

func isHidden(name string) bool {
	hidden := func(part string) bool { return strings.HasPrefix(part, ".") }
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), hidden)
}
