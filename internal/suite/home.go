package suite

import (
	"os"
	"strings"
)

// expandHome replaces a leading ~/ in each path, as a shell would have on the command line.
func expandHome(paths ...*string) {
	for _, path := range paths {
		if below, ok := strings.CutPrefix(*path, "~/"); ok {
			if home, err := os.UserHomeDir(); err == nil {
				*path = strings.TrimSuffix(home, "/") + "/" + below
			}
		}
	}
}

// expandHomeIn does so for the items of lists. It leaves a line of shell to the shell.
func expandHomeIn(lists ...[]string) {
	for _, list := range lists {
		if len(list) > 0 && list[0] == shell {
			continue
		}
		for i := range list {
			expandHome(&list[i])
		}
	}
}
