package cli

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/internal/report"
	"github.com/govgrind/govgrind/internal/suite"
	"github.com/govgrind/govgrind/result"
)

// caseFlags choose the cases of a suite file, and how they run.
type caseFlags struct {
	run, valgrind string
	jobs          int
	timeout       time.Duration
}

func (f *caseFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.run, "run", "", "run only the cases whose name or stage matches `REGEXP`")
	flags.IntVarP(&f.jobs, "jobs", "j", 1, "count `N` cases at once; timings still run alone")
	flags.DurationVar(&f.timeout, "timeout", 0, "give up on a case after `DURATION` (default: its own, or 600s)")
	flags.StringVar(&f.valgrind, "valgrind", "", "use the valgrind at `PATH`")
}

// load reads the suite file at path, or the nearest one if that is empty, and selects its cases.
func (f *caseFlags) load(path string, selection suite.Selection) (s *suite.Suite, err error) {
	if f.jobs < 1 || f.timeout < 0 {
		return nil, usagef("--jobs must be at least 1, and --timeout positive")
	}
	if f.run != "" {
		if selection.Run, err = regexp.Compile(f.run); err != nil {
			return nil, usagef("--run: %v", err)
		}
	}
	if path == "" {
		path, _ = suite.Locate()
	}
	if s, err = suite.Load(path); err != nil {
		return nil, err
	}
	for _, c := range s.Cases {
		c.Timer.Timeout = cmp.Or(f.timeout, c.Timer.Timeout)
		c.Timer.Counting.Valgrind = cmp.Or(f.valgrind, c.Timer.Counting.Valgrind)
	}
	return s, s.Select(selection)
}

type suiteFlags struct {
	cases   caseFlags
	against againstFlags
	view    viewFlags
	output  outputFlags

	shard, csv string
	checkOnly  bool
	// keepFailures keeps a run in which no case gave figures, since a merge must not lose a shard.
	keepFailures bool
}

func (a *app) suiteVerb() *cobra.Command {
	f := suiteFlags{keepFailures: true}
	cmd := &cobra.Command{
		Use:   "suite [flags] [FILE]",
		Short: "Check and measure the cases of govgrind.toml",
		Long: `Suite builds the project, and then checks and measures each case of a suite file. With --against,
it does so for your tree and for a revision, and holds each change to its limit.
"govgrind init" writes a file to start from.`,
		Example: `  govgrind suite --against main --limit 1%
  govgrind suite --run parse --jobs 4 --csv results.csv
  govgrind suite --shard 2/4 -o shard-2.gvg`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.suite(cmd.Context(), &f, optional(args)) },
	}
	flags := cmd.Flags()
	f.cases.register(flags)
	flags.StringVar(&f.shard, "shard", "", "run only the Ith of N parts of the cases, as `I/N`")
	flags.BoolVar(&f.checkOnly, "check-only", false, "run the checks, and measure nothing")
	flags.StringVar(&f.csv, "csv", "", "write each case's parameters and figures to `FILE`")
	f.against.register(flags)
	f.output.register(flags)
	f.view.register(flags)
	cmd.MarkFlagsMutuallyExclusive("check-only", "against")
	return cmd
}

func (a *app) suite(ctx context.Context, f *suiteFlags, path string) (err error) {
	var selection suite.Selection
	if f.shard != "" {
		if selection.Shard, selection.Shards, err = suite.ParseShard(f.shard); err != nil {
			return usageError{err}
		}
	}
	if err := cmp.Or(f.view.check(), f.against.check(), f.against.diffFlags.check(&f.view), f.output.check()); err != nil {
		return err
	}
	if err := checkWritable(f.csv); err != nil {
		return err
	}
	s, err := f.cases.load(path, selection)
	if err != nil {
		return err
	}
	f.against.apply(s)
	a.noteSourceOf(ctx, s.Dir)
	runner := a.runner()
	defer runner.Close()
	runner.Jobs, runner.CheckOnly = f.cases.jobs, f.checkOnly
	if f.against.rev != "" {
		return a.measureAgainst(ctx, runner, s, f)
	}
	results, err := runner.Run(ctx, s)
	return a.conclude(ctx, results, err, f)
}

// conclude keeps and prints the results that a run finished before it ended with runErr, if any.
func (a *app) conclude(ctx context.Context, results []*result.Result, runErr error, f *suiteFlags) error {
	if runErr != nil && len(results) == 0 {
		return runErr
	}
	if ctx.Err() != nil {
		for _, r := range results {
			r.Warn("the run was interrupted, so it may lack cases")
		}
	}
	keepErr := cmp.Or(a.keepSuite(ctx, results, f), writeSuiteCSV(f.csv, results, nil))
	var printErr error
	switch {
	case f.checkOnly && !f.view.json:
		failed := a.announce(results)
		printErr = cmp.Or(report.Checks(a.stdout, results), failed)
	case len(results) == 0 && !f.view.json:
		a.warn("this shard has no case")
	case !f.against.markdown:
		printErr = a.print(results, f.view)
	}
	return cmp.Or(keepErr, runErr, printErr)
}

func (a *app) keepSuite(ctx context.Context, results []*result.Result, f *suiteFlags) error {
	switch {
	case f.keepFailures && f.output.path != "":
		run := &result.Run{Created: time.Now().UTC(), Message: f.output.message, Results: results}
		return a.record(context.WithoutCancel(ctx), run, f.output.path)
	case f.checkOnly:
		return nil // it would push a run with figures out of @1
	}
	return a.keep(ctx, f.output, results)
}
