package history

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/worktree"
)

// A snapshot is taken before every run, so it must stay small. Tracked files come first.
const (
	mostSnapshotBytes  = 32 << 20
	mostUntrackedBytes = 1 << 20
	mostUntrackedFiles = 2000
)

// An archive of changes is a zip of a manifest, and of the edited and new files in filesFolder.
const (
	manifestName    = "changes.json"
	manifestVersion = 1
	filesFolder     = "files/"
)

type manifest struct {
	Version int      `json:"version"`
	Deleted []string `json:"deleted,omitempty"`
	// Omitted lists the files that were too large, too many or unreadable.
	Omitted []string `json:"omitted,omitempty"`
}

// A Source is the state of a project's code: a commit, and the changes that were not committed.
// Both are absent outside a git repository.
type Source struct {
	Commit string
	// Hash identifies the changes by their content. It is empty if there are none.
	Hash string
	// CodeHash is like Hash, but leaves out new files that are not source, such as reports.
	CodeHash string

	archive []byte
}

// Snapshot returns the present state of the code of the project that holds dir.
func Snapshot(ctx context.Context, dir string) (*Source, error) {
	repo, isGit := git.Find(dir)
	if _, err := exec.LookPath("git"); err != nil || !isGit {
		return &Source{}, nil //nolint:nilerr // without git, a project has no commits to record
	}
	changes, err := worktree.FindChanges(ctx, repo)
	if err != nil {
		return nil, err
	}
	source := &Source{Commit: changes.Head}
	if source.archive, source.Hash, err = packIfAny(repo.Root, changes); err != nil {
		return nil, err
	}
	isOther := func(name string) bool { return !worktree.IsSource(name) }
	if source.CodeHash = source.Hash; slices.ContainsFunc(changes.New, isOther) {
		changes.New = slices.DeleteFunc(changes.New, isOther)
		_, source.CodeHash, err = packIfAny(repo.Root, changes)
	}
	return source, err
}

func packIfAny(root string, changes *worktree.Changes) (archive []byte, hash string, err error) {
	if len(changes.Edited)+len(changes.Deleted)+len(changes.New) == 0 {
		return nil, "", nil
	}
	archive, err = pack(root, changes)
	return archive, hashOf(archive), err
}

func hashOf(archive []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(archive)) }

// pack leaves out the files' times, so that equal changes have one hash.
func pack(root string, changes *worktree.Changes) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	about := manifest{Version: manifestVersion, Deleted: changes.Deleted}
	room := int64(mostSnapshotBytes)
	for i, name := range slices.Concat(changes.Edited, changes.New) {
		most := room
		if untracked := i - len(changes.Edited); untracked >= mostUntrackedFiles {
			most = -1
		} else if untracked >= 0 {
			most = min(room, mostUntrackedBytes)
		}
		content, mode, ok := readSmall(filepath.Join(root, name), most)
		if !ok {
			about.Omitted = append(about.Omitted, name)
			continue
		}
		room -= int64(len(content))
		if err := addMember(archive, filesFolder+name, mode, content); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(about)
	if err != nil {
		return nil, err
	}
	if err := addMember(archive, manifestName, 0o644, text); err != nil {
		return nil, err
	}
	err = archive.Close()
	return packed.Bytes(), err
}

// readSmall returns the content of a file, or the target of a link, if it has at most so many bytes.
func readSmall(path string, most int64) (content []byte, mode fs.FileMode, ok bool) {
	info, err := os.Lstat(path)
	switch {
	case err != nil || info.Size() > most:
		return nil, 0, false
	case info.Mode().IsRegular():
		content, err = os.ReadFile(path)
		return content, info.Mode().Perm(), err == nil
	}
	target, err := os.Readlink(path)
	return []byte(target), fs.ModeSymlink | 0o777, err == nil
}

func addMember(archive *zip.Writer, name string, mode fs.FileMode, content []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode)
	w, err := archive.CreateHeader(header)
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

func (s *Source) save(path string) error {
	if stored, _ := os.ReadFile(path); s.Hash == "" || bytes.Equal(stored, s.archive) {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(s.archive)
		return err
	})
}
