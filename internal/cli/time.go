package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/report"
	"github.com/govgrind/govgrind/timer"
)

type timeFlags struct {
	target  targetFlags
	output  outputFlags
	hooks   hookFlags
	options timer.TimeOptions

	clock, csv string
	warmup     int
	json       bool
}

func (a *app) timeVerb() *cobra.Command {
	var f timeFlags
	cmd := &cobra.Command{
		Use:   "time [flags] [-- COMMAND ARGS...]",
		Short: "Time a command, a snippet or Go benchmarks natively, in cycles and seconds",
		Long: `Time runs a target without valgrind, so it sees the stalls, memory and system calls that counts
miss. For a snippet or a benchmark, the clock is read around a loop of -n iterations, chosen to
last a few milliseconds, and the cost of the clock and of the empty loop is subtracted.

--before and --after get $GOVGRIND_PID, $GOVGRIND_CASE, and $GOVGRIND_DIR, a folder for the case.`,
		Example: `  govgrind time --python 'sorted(xs)' --setup 'xs = list(range(1000))'
  govgrind time --c 'keep(sqrt(x))' --setup 'double x = 2;' --cpu 1
  govgrind time --runs 20 --warmup 3 --prepare 'make -s clean' -- make -s
  govgrind time --python-file train.py --runs 3 --record-memory`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.time(cmd, &f, args) },
	}
	flags := cmd.Flags()
	f.target.register(flags)
	flags.StringVar(&f.clock, "clock", "tsc", "read the `CLOCK`: tsc (cycles), thread-cpu or wall")
	flags.IntVar(&f.options.Runs, "runs", 0, "take `N` samples (default: at least 10, and for a second)")
	flags.IntVar(&f.warmup, "warmup", 0, "do `N` runs first, reported apart (default 1; 0 for a command)")
	flags.DurationVar(&f.options.Limit, "time-limit", 0, "start no further run of a case after `DURATION`")
	flags.IntSliceVar(&f.options.CPUs, "cpu", nil, "pin the target to processor `N`, or to a list such as 2,3")
	flags.StringVar(&f.options.Prepare, "prepare", "", "command: run the shell `COMMAND` before each run")
	flags.StringVar(&f.options.Cleanup, "cleanup", "", "command: run the shell `COMMAND` after the last run")
	f.hooks.register(flags)
	f.output.register(flags)
	flags.StringVar(&f.csv, "csv", "", "write each run's sample to `FILE`")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	return cmd
}

// apply checks the flags, and gives the timer their settings.
func (f *timeFlags) apply(cmd *cobra.Command, t *timer.Timer, args []string) error {
	t.Timing = f.options
	changed := cmd.Flags().Changed
	switch {
	case changed("runs") && f.options.Runs < 1 || f.warmup < 0:
		return usagef("--runs must be at least 1, and --warmup at least 0")
	case changed("time-limit") && f.options.Limit <= 0:
		return usagef("--time-limit must be positive, such as 10s")
	case len(args) == 0 && f.options.Prepare+f.options.Cleanup != "":
		return usagef("--prepare and --cleanup go with a command: a statement has --setup")
	case len(args) > 0 && f.hooks.ITT:
		return usagef("--itt goes with --python, --python-file, --cpp or --c")
	case changed("only"):
		return usagef("--only goes with count: time measures the whole command")
	}
	if changed("warmup") {
		t.Warmup = &f.warmup
	}
	if changed("clock") {
		if err := t.Timing.Clock.UnmarshalText([]byte(f.clock)); err != nil {
			return usageError{err}
		}
	}
	return cmp.Or(f.output.check(), checkWritable(f.csv), f.hooks.install(t))
}

func (a *app) time(cmd *cobra.Command, f *timeFlags, args []string) error {
	ctx := cmd.Context()
	t, targets, err := a.timer(cmd, &f.target, args)
	if err != nil {
		return err
	}
	if err := f.apply(cmd, t, args); err != nil {
		return err
	}
	results, err := t.Time(ctx, targets...)
	if len(results) == 0 {
		return err
	}
	keepErr := a.keep(ctx, f.output, results)
	for _, r := range results {
		if f.csv != "" && r.Time != nil {
			keepErr = cmp.Or(keepErr, atomicfile.Write(f.csv, func(w io.Writer) error { return report.SamplesCSV(w, results) }))
			break
		}
	}
	printErr := a.print(results, viewFlags{json: f.json})
	return cmp.Or(keepErr, context.Cause(ctx), printErr, announced(err))
}

// announced stands in for an error of Timer.Time, whose results have already told of it.
func announced(err error) error {
	if err != nil {
		return errFailed
	}
	return nil
}
