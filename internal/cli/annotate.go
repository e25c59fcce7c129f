package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/internal/annotate"
	"github.com/govgrind/govgrind/internal/cases"
	"github.com/govgrind/govgrind/internal/history"
	"github.com/govgrind/govgrind/result"
)

func (a *app) annotateVerb() *cobra.Command {
	var flags annotateFlags
	cmd := &cobra.Command{
		Use:   "annotate [flags] [INPUT [SOURCE-FILE...]]",
		Short: "Print source with counts beside each line",
		Long: "Annotate lists the functions that cost most, then their source, with each line's counts and the\n" +
			"calls that it makes. It takes the flags of callgrind_annotate.\n\n" + inputHelp,
		Example: `  govgrind annotate callgrind.out.12345
  govgrind annotate a.gvg src/parse.c --auto=no --context=2
  govgrind annotate a.gvg --inclusive=yes --tree=both -I ~/src/cpython`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			run, err := a.open(cmd.Context(), optional(args))
			if err != nil {
				return err
			}
			results, err := cases.Named(run.Results, flags.name)
			if err != nil {
				return err
			}
			flags.Files, flags.Recorded = args[min(len(args), 1):], run.Created
			if info, err := os.Stat(optional(args)); err == nil && run.Created.IsZero() {
				flags.Recorded = info.ModTime()
			}
			if h, err := history.Open("."); err == nil {
				flags.Code = h.Code(cmd.Context(), run)
			}
			failed := a.announce(results)
			return cmp.Or(a.annotate(results, flags), failed)
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

func (a *app) annotate(results []*result.Result, flags annotateFlags) error {
	annotations := []*annotate.Annotation{}
	titles := result.Titles(results, (*result.Result).ID)
	for i, r := range results {
		if r.Error != "" || !r.Counted() && len(results) > 1 {
			continue
		}
		read := r.Profile
		if flags.gross {
			read = r.GrossProfile
		}
		profile, err := read(callgrind.Options{Lines: flags.Auto || len(flags.Files) > 0})
		if err != nil {
			return err
		}
		annotation, err := annotate.New(r.Name, titles[i], profile, flags.Options)
		if err != nil {
			return err
		}
		a.warn(annotation.Warnings...)
		annotation.Warn(r.CodedWarnings()...)
		annotations = append(annotations, annotation)
	}
	if flags.json {
		return a.printJSON(struct {
			Version int                    `json:"version"`
			Results []*annotate.Annotation `json:"results"`
		}{jsonVersion, annotations})
	}
	for i, annotation := range annotations {
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		if err := annotation.WriteText(a.stdout, flags.shares); err != nil {
			return err
		}
	}
	return nil
}

type annotateFlags struct {
	annotate.Options
	name, threshold, tree string
	sort                  []string
	shares, gross, json   bool
}

func (f *annotateFlags) register(flags *pflag.FlagSet) {
	choice := func(value *bool, name string, initial bool, usage string) {
		*value = initial
		flags.VarPF((*yesNo)(value), name, "", usage).NoOptDefVal = "yes"
	}
	flags.StringSliceVar(&f.Show, "show", nil, "print only the events `A,B,C` (default: those that valgrind recorded)")
	flags.StringSliceVar(&f.sort, "sort", nil, "rank by the events `A,B,C`; A:95 gives A a threshold")
	flags.StringVar(&f.threshold, "threshold", "99", "list functions that make up `PERCENT` of the total")
	choice(&f.shares, "show-percs", true, "print each count's share of the total")
	choice(&f.Inclusive, "inclusive", false, "count a function with all that it calls")
	flags.StringVar(&f.tree, "tree", "none", "print calls: `KIND` is none, caller, calling or both")
	flags.Lookup("tree").NoOptDefVal = "both"
	choice(&f.Auto, "auto", true, "annotate the source of the listed functions")
	flags.IntVar(&f.Context, "context", 8, "print `N` lines around those with counts")
	flags.StringArrayVarP(&f.Include, "include", "I", nil, "search `DIR` for source files")
	flags.StringVar(&f.name, "name", "", "annotate only the result called `NAME`")
	flags.BoolVar(&f.gross, "gross", false, "do not subtract the baseline")
	flags.BoolVar(&f.json, "json", false, "print JSON")
}

// check completes the Options from the flags.
func (f *annotateFlags) check() (err error) {
	f.Callers, f.Callees = f.tree == "caller" || f.tree == "both", f.tree == "calling" || f.tree == "both"
	if !f.Callers && !f.Callees && f.tree != "none" {
		return usagef("--tree is none, caller, calling or both, not %q", f.tree)
	} else if f.Context < 0 {
		return usagef("--context cannot be negative")
	}
	for _, text := range f.sort {
		event, percent, found := strings.Cut(text, ":")
		key := annotate.SortKey{Event: event}
		if found {
			key.Threshold = new(float64)
			if *key.Threshold, err = parseThreshold(percent); err != nil {
				return err
			}
		}
		f.Sort = append(f.Sort, key)
	}
	f.Threshold, err = parseThreshold(f.threshold)
	return err
}

func parseThreshold(text string) (float64, error) {
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err == nil && percent >= 0 && percent <= 100 {
		return percent, nil
	}
	return 0, usagef("a threshold is a percentage from 0 to 100, not %q", text)
}

// A yesNo is a flag spelled as callgrind_annotate spells it.
type yesNo bool

func (*yesNo) Type() string { return "yes|no" }

func (v *yesNo) String() string {
	if *v {
		return "yes"
	}
	return "no"
}

func (v *yesNo) Set(text string) error {
	if *v = text == "yes" || text == "true"; !*v && text != "no" && text != "false" {
		return errors.New("it must be yes or no")
	}
	return nil
}
