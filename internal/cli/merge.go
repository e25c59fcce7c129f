package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/result"
)

func (a *app) mergeVerb() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "merge INPUT... -o FILE.gvg",
		Short:   "Join results, such as the shards of a suite",
		Long:    "Merge writes the results of all inputs, in order, to one file. It adds no counts up.\n\n" + inputHelp,
		Example: "  govgrind merge shard-*.gvg -o all.gvg",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if err := output.check(); err != nil {
				return err
			}
			var runs []*result.Run
			for _, input := range inputs {
				run, err := a.open(cmd.Context(), input)
				if err != nil {
					return err
				}
				runs = append(runs, run)
			}
			return a.merge(runs, output.message).Save(output.path)
		},
	}
	cmd.Flags().StringVarP(&output.path, "output", "o", "", "write to `FILE.gvg`")
	cmd.Flags().StringVarP(&output.message, "message", "m", "", "describe the run (default: the first input's message)")
	_ = cmd.MarkFlagRequired("output") // it fails only for a flag that does not exist
	return cmd
}

func (a *app) merge(runs []*result.Run, message string) *result.Run {
	merged := *runs[0]
	merged.Created, merged.Results = time.Now().UTC(), nil
	if message != "" {
		merged.Message = message
	}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Commit != merged.Commit }) {
		a.warn("the inputs measured different commits, so the merged run records none")
		merged.Commit, merged.Changes = "", ""
	}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Root != merged.Root }) {
		merged.Root = ""
	}
	seen := make(map[caseID]bool)
	for _, run := range runs {
		for _, r := range run.Results {
			id := idOf(r)
			if seen[id] {
				a.warn(r.Name + " is there more than once; all are kept, and diff pairs them in order")
			}
			seen[id], merged.Results = true, append(merged.Results, r)
		}
	}
	return &merged
}
