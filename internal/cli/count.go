package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/timer"
)

type countFlags struct {
	target  targetFlags
	output  outputFlags
	view    viewFlags
	against againstFlags
	options timer.CountOptions

	warmup           int
	cycles, noCycles bool
}

func (a *app) countVerb() *cobra.Command {
	var f countFlags
	cmd := &cobra.Command{
		Use:   "count [flags] [-- COMMAND ARGS...]",
		Short: "Count the instructions of a command, a snippet or Go benchmarks",
		Long: `Count runs a target under callgrind. For a snippet or a benchmark, it counts the loop alone and
subtracts the same loop around an empty statement. Without -n, a snippet runs 100 times.`,
		Example: `  govgrind count -- gzip -c some-file
  govgrind count --python 'sorted(xs)' --setup 'xs = list(range(1000))' -o a.gvg
  govgrind count --python 's + s' --python 'f"{s}{s}"' --global 's="text"'
  govgrind count --cpp 'keep(std::to_string(n))' --setup 'int n = 12345;'
  govgrind count --go ./... --bench Parse --against main`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.count(cmd, &f, args) },
	}
	flags := cmd.Flags()
	f.target.register(flags)
	flags.BoolVar(&f.options.NoBaseline, "no-baseline", false, "do not subtract the empty statement")
	flags.IntVar(&f.warmup, "warmup", 0, "run `N` uncounted iterations first (default: what the target needs)")
	flags.IntVar(&f.options.Repeats, "repeats", 1, "count `N` times, and report what varies")
	flags.BoolVar(&f.options.Stacks, "stacks", false, "record whole call stacks, for exact flame graphs")
	flags.BoolVar(&f.target.pythonFrames, "python-frames", false, "name Python's own functions (CPython 3.12 and later)")
	flags.BoolVar(&f.options.CacheSim, "cache-sim", false, "simulate a fixed cache, and estimate cycles")
	flags.BoolVar(&f.options.BranchSim, "branch-sim", false, "simulate branch prediction")
	flags.BoolVar(&f.cycles, "cycles", false, "also run a command natively, for its cycles")
	flags.BoolVar(&f.noCycles, "no-cycles", false, "do not run a snippet or benchmark natively")
	flags.StringVar(&f.options.Valgrind, "valgrind", "", "use the valgrind at `PATH`")
	flags.StringArrayVar(&f.options.ValgrindArgs, "valgrind-arg", nil, "pass `FLAG` to valgrind")
	f.output.register(flags)
	f.view.register(flags)
	f.against.register(flags)
	cmd.MarkFlagsMutuallyExclusive("cycles", "no-cycles")
	return cmd
}

func (a *app) count(cmd *cobra.Command, f *countFlags, args []string) error {
	ctx := cmd.Context()
	t, targets, err := a.timer(cmd, &f.target, args)
	if err != nil {
		return err
	}
	if f.warmup < 0 || f.options.Repeats < 1 {
		return usagef("--warmup must be at least 0, and --repeats at least 1")
	}
	if err := cmp.Or(f.view.check(), f.against.check(), f.output.check()); err != nil {
		return err
	}
	if t.Counting = f.options; f.cycles || f.noCycles {
		t.Counting.Cycles = &f.cycles
	}
	if cmd.Flags().Changed("warmup") {
		t.Warmup = &f.warmup
	}
	if f.against.rev != "" {
		return a.countAgainst(ctx, t, targets, f.against, f.view, f.output)
	}
	results, err := t.Count(ctx, targets...)
	if len(results) == 0 {
		return err
	}
	keepErr := a.keep(ctx, f.output, results)
	printErr := a.print(results, f.view)
	return cmp.Or(keepErr, context.Cause(ctx), printErr)
}
