package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/govgrind/govgrind/internal/host"
)

// KeepSource stores the source of a run that was saved outside the history, in the file at path.
//
// The changes stay until every file that had them has been overwritten by another run. A file that
// is gone may have been moved, so its changes stay too. The folder owners has an entry HASH.FILE for
// each file that has some changes, where FILE is a hash of its path.
func (h *History) KeepSource(ctx context.Context, source *Source, path string) error {
	file := hashOf([]byte(host.RealPath(path)))
	owners := func(pattern string) []string {
		names, _ := fs.Glob(os.DirFS(filepath.Join(h.dir, "owners")), pattern)
		return names
	}
	if source.Hash == "" && len(owners("*."+file)) == 0 {
		return nil
	}
	return h.locked(ctx, func() error {
		for _, name := range owners("*." + file) {
			hash := strings.TrimSuffix(name, "."+file)
			if hash != source.Hash && os.Remove(filepath.Join(h.dir, "owners", name)) == nil && len(owners(hash+".*")) == 0 {
				_ = os.Remove(h.changesPath(hash, true))
			}
		}
		if source.Hash == "" {
			return nil
		}
		_, err := os.Stat(h.changesPath(source.Hash, true))
		if err == nil && len(owners(source.Hash+".*")) == 0 {
			return source.save(h.changesPath(source.Hash, true)) // the first release stored these, for files unknown
		}
		return errors.Join(
			os.WriteFile(filepath.Join(h.dir, "owners", source.Hash+"."+file), nil, 0o600),
			source.save(h.changesPath(source.Hash, true)))
	})
}

// Dir returns the folder that holds the history.
func (h *History) Dir() string { return h.dir }
