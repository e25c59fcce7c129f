package worktree

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/host"
)

// Translate returns text with each absolute path into the user's tree led into this one.
// The text may be a path, a list of paths, a flag such as -I/path, or code.
func (t *Tree) Translate(text string) string {
	var translated strings.Builder
	done := 0
	for _, match := range t.userPaths.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		whole := end == len(text) || strings.ContainsRune(" \t\n/:,)\"'", rune(text[end]))
		if whole && !strings.HasPrefix(text[start:], t.slot) { // the cache may be within the user's tree
			translated.WriteString(text[done:start] + t.Root)
			done = end
		}
	}
	return translated.String() + text[done:]
}

// Environ returns those of this process's variables that lead into the user's tree, led into this
// one. It leaves out the homes and caches of tools, which CI systems often keep in the repository,
// and keeps the paths of installed packages until the tree has been lent them.
func (t *Tree) Environ() []string {
	const tools = "HOME TMPDIR XDG_CACHE_HOME CARGO_HOME RUSTUP_HOME CCACHE_DIR GOCACHE GOMODCACHE GOPATH GOROOT"
	packages := installed{root: t.Repo.Root}
	var env []string
	for _, entry := range git.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		paths := strings.Split(value, ":")
		for i, path := range paths {
			moved := t.Translate(path)
			if below, inside := strings.CutPrefix(filepath.Clean(moved), t.Root+"/"); inside {
				if folder := packages.holding(below); folder != "" && t.lacks(folder) {
					continue
				}
			}
			paths[i] = moved
		}
		if moved := strings.Join(paths, ":"); moved != value && !slices.Contains(strings.Fields(tools), name) {
			env = append(env, name+"="+moved)
		}
	}
	return env
}

// Bypasses reports whether path is a file of the user's, although the tree has its own in that place.
func (t *Tree) Bypasses(path string) bool {
	moved := t.Translate(path)
	if moved == path {
		return false
	}
	theirs, theirErr := os.Stat(path)
	own, ownErr := os.Stat(moved)
	return theirErr == nil && ownErr == nil && !os.SameFile(theirs, own)
}

// pathsInto matches a repository's root where it starts a path. The shell may know that folder by
// another name, through a symbolic link.
func pathsInto(root string) *regexp.Regexp {
	names := regexp.QuoteMeta(root)
	if shown, err := os.Getwd(); err == nil {
		if below, inside := strings.CutPrefix(host.RealPath(shown), root); inside && strings.HasSuffix(shown, below) {
			names += "|" + regexp.QuoteMeta(strings.TrimSuffix(shown, below))
		}
	}
	pattern := regexp.MustCompile(`(?:^|[\s=:,("'<])(?:-[IL])?(` + strings.ToValidUTF8(names, ".") + `)`)
	pattern.Longest()
	return pattern
}
