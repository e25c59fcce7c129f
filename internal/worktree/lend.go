package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Up to this size, what a tree borrows is copied, so that a case cannot write to the user's files.
// Anything larger is linked.
const (
	mostCopiedBytes = 32 << 20
	mostCopiedFiles = 2000
)

// Share makes paths of the user's tree, or of its neighbours, appear in the tree in place of what
// the commit has there.
func (t *Tree) Share(paths []string) error {
	for _, path := range paths {
		name, err := filepath.Rel(t.Repo.Root, path)
		if err != nil || name == "." || name == ".." || !filepath.IsLocal(strings.TrimPrefix(name, "../")) {
			return fmt.Errorf("cannot share %s: it is neither within the repository nor beside it", path)
		}
		if !exists(path) {
			return fmt.Errorf("cannot share %s: it does not exist", path)
		}
		if !t.owns(name) {
			continue // it came with a shared folder
		}
		if err := errors.Join(removeAll(filepath.Join(t.Root, name)), t.link(name)); err != nil {
			return err
		}
	}
	return nil
}

// owns reports whether the folder that would hold name is the tree's own, and not behind a link.
func (t *Tree) owns(name string) bool {
	for dir := filepath.Dir(name); dir != "." && dir != ".."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(t.Root, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// Lend gives a built tree what git does not hold and the build did not make: installed packages,
// ignored files, and untracked data. An untracked source file is a change, so a commit gets it only
// if it is in named, the paths that the cases mention. Compiled code is never lent.
//
// Lend returns what it lent, except for installed packages and empty files.
func (t *Tree) Lend(ctx context.Context, named []string) ([]string, error) {
	ignored, err := t.Repo.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	untracked := slices.DeleteFunc(slices.Clone(t.changes.New), func(name string) bool {
		return IsSource(name) && !slices.Contains(named, filepath.Join(t.Repo.Root, name))
	})
	var lent []string
	packages := installed{root: t.Repo.Root}
	for _, name := range slices.Concat(t.changes.foreign, ignored, untracked) {
		if folder := packages.holding(name); folder != "" {
			err = t.bring(folder, extent{large: true})
		} else if source := filepath.Join(t.Repo.Root, name); t.lacks(name) && !strings.HasPrefix(t.slot, source) {
			if size := measure(source); !size.products {
				if err = t.bring(name, size); !size.empty {
					lent = append(lent, name)
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return lent, nil
}

func (t *Tree) lacks(name string) bool { return !exists(filepath.Join(t.Root, name)) && t.owns(name) }

// bring copies or links a path of the user's tree, unless the tree has something there.
func (t *Tree) bring(name string, size extent) error {
	if !t.lacks(name) {
		return nil
	}
	if size.large {
		return t.link(name)
	}
	err := t.copy(name)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // no case could have read it in the user's tree either
	}
	return err
}

// copy copies a path of the user's into the tree, where nothing is yet.
func (t *Tree) copy(name string) error {
	to := filepath.Join(t.Root, name)
	return errors.Join(copyAll(filepath.Join(t.Repo.Root, name), to), t.relink(to))
}

// An extent describes a file or a folder.
type extent struct {
	empty, large bool
	// products says that it holds compiled code or profiles.
	products bool
}

func measure(path string) extent {
	const mostExamined = 10 * mostCopiedFiles
	var size extent
	var files, bytes int64
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read is not copied
		}
		if info, err := entry.Info(); err == nil {
			files, bytes = files+1, bytes+info.Size()
		}
		size = extent{empty: bytes == 0, large: files > mostCopiedFiles || bytes > mostCopiedBytes, products: isProduct(file)}
		if size.products || files > mostExamined {
			return fs.SkipAll
		}
		return nil
	})
	return size
}
