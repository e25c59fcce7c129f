package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/internal/textfmt"
	"github.com/govgrind/govgrind/result"
)

// check refuses a command line whose target flags contradict each other or would be ignored.
func (t *targetFlags) check(cmd *cobra.Command, args []string) error {
	switch {
	case !t.given(args):
		return usagef("nothing to measure: give -- COMMAND, --python, --python-file, --cpp, --c or --go")
	case len(args) > 0 && len(t.subjects) > 0:
		return usagef("unexpected argument %q after --%s: quote a value that has spaces", args[0], t.subjects[0].flag)
	case len(args) > 0 && cmd.ArgsLenAtDash() > 0:
		return usagef("unexpected argument %q before --", args[0])
	case cmd.Flags().Changed("number") && t.number < 1:
		return usagef("--number must be at least 1")
	case t.threads < 1:
		return usagef("--threads must be at least 1")
	case t.timeout <= 0:
		return usagef("--timeout must be positive, such as 600s")
	}
	if err := t.checkKinds(cmd); err != nil {
		return err
	}
	targets := max(len(t.subjects), 1)
	for _, flag := range []string{"setup", "name", "label", "sub-label", "description", "variant"} {
		if values, _ := cmd.Flags().GetStringArray(flag); len(values) > 1 && len(values) != targets {
			return usagef("--%s is given %d times for %s: give it once for all, or once for each",
				flag, len(values), textfmt.Plural(int64(targets), "target"))
		}
	}
	return t.checkDistinct()
}

// checkKinds refuses a flag that belongs to another kind of target.
func (t *targetFlags) checkKinds(cmd *cobra.Command) error {
	for _, rule := range []struct{ flags, subjects, needs string }{
		{"stdin only", "", "a command"},
		{"setup", "python python-file cpp c", "--python, --cpp or --c"},
		{"global globals interpreter python-frames", "python python-file", "--python or --python-file"},
		{"global-setup compiler cflags ldflags", "cpp c", "--cpp or --c"},
		{"bench go-flags go-gc", "go", "--go"},
	} {
		fits := rule.subjects == "" && len(t.subjects) == 0 || slices.ContainsFunc(t.subjects, func(s subject) bool {
			return slices.Contains(strings.Fields(rule.subjects), s.flag)
		})
		for flag := range strings.FieldsSeq(rule.flags) {
			if !fits && cmd.Flags().Changed(flag) {
				return usagef("--%s goes with %s", flag, rule.needs)
			}
		}
	}
	return nil
}

// checkDistinct refuses one name for two results that no label tells apart: diff could not pair them.
func (t *targetFlags) checkDistinct() error {
	seen := make(map[result.Labels]bool)
	for i, s := range t.subjects {
		labels := t.labelsOf(i)
		if labels.Name != "" && s.flag != "go" && seen[labels] {
			return usagef("the name %q is given to two results: give each its own --name, "+
				"or tell them apart with --sub-label or --description", labels.Name)
		}
		seen[labels] = true
	}
	return nil
}
