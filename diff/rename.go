package diff

import (
	"fmt"
	"regexp"

	"github.com/govgrind/govgrind/callgrind"
)

// A Rename rewrites the names, files and objects of both sides before functions are matched.
type Rename struct {
	Pattern *regexp.Regexp
	// To replaces each match. $1 stands for the first group, as in [regexp.Regexp.Expand].
	To string
}

// ParseRename reads "REGEXP=TO". An equals sign within REGEXP is written \=.
func ParseRename(text string) (Rename, error) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == '=' && i > 0 {
			pattern, err := regexp.Compile(text[:i])
			if err != nil {
				return Rename{}, fmt.Errorf("rename %q: %w", text, err)
			}
			return Rename{Pattern: pattern, To: text[i+1:]}, nil
		}
	}
	return Rename{}, fmt.Errorf("%q is not a rename: write REGEXP=TO, such as '^parse_v1$=parse'", text)
}

func (r Rename) apply(f callgrind.Function) callgrind.Function {
	for _, field := range []*string{&f.Name, &f.File, &f.Object} {
		*field = r.Pattern.ReplaceAllString(*field, r.To)
	}
	return f
}
