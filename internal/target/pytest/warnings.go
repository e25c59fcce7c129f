package pytest

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/host"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// review returns the warnings that hold for every benchmark of a project in dir.
func (l *listing) review(dir string) (warnings []result.Warning) {
	if len(l.Broken) > 0 {
		warnings = append(warnings, result.Warningf("uncollected-tests",
			"pytest could not collect %s, where no benchmark is mentioned: run pytest to see why", strings.Join(l.Broken, ", ")))
	}
	for _, name := range slices.Sorted(maps.Keys(l.Modules)) {
		if file := l.Modules[name]; isCopy(dir, name, file) {
			warnings = append(warnings, target.ChangeHidden("%s is imported from %s, not from the project, so a change to it "+
				"is hidden: install it with `pip install -e`, or put its folder on PYTHONPATH", name, file))
		}
	}
	return warnings
}

// isCopy reports whether a module that the project in dir holds came from an installed file instead.
func isCopy(dir, name, file string) bool {
	if file = host.RealPath(file); !strings.Contains(file, "/site-packages/") && !strings.Contains(file, "/dist-packages/") {
		return false
	}
	return slices.ContainsFunc([]string{name + ".py", name + "/__init__.py", "src/" + name + ".py", "src/" + name + "/__init__.py"},
		func(own string) bool {
			_, err := os.Stat(filepath.Join(dir, own))
			return err == nil
		})
}
