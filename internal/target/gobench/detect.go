package gobench

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/govgrind/govgrind/internal/target"
)

func detect(dir string) []target.Found {
	if !hasBenchmarks(dir) {
		return nil
	}
	return []target.Found{{What: "this module's Go benchmarks", Keys: [][2]string{{"go", "./..."}}}}
}

// hasBenchmarks reports whether dir holds a go.mod, and a benchmark in a package that "./..." matches.
// It reads only files, so it needs no toolchain and downloads nothing.
func hasBenchmarks(dir string) (found bool) {
	if !isModule(dir) {
		return false
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return nil //nolint:nilerr // what cannot be read has no benchmarks
		}
		name := entry.Name()
		if entry.IsDir() && (name == "vendor" || name == "testdata" || name[0] == '.' || name[0] == '_' || isModule(path)) {
			return fs.SkipDir
		}
		if found = entry.Type().IsRegular() && declaresBenchmark(path); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isModule(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

func declaresBenchmark(path string) bool {
	if !strings.HasSuffix(path, "_test.go") {
		return false
	}
	built, _ := build.Default.MatchFile(filepath.Split(path))
	text, _ := os.ReadFile(path)
	return built && benchmarkDeclaration.Match(text)
}
