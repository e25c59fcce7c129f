package cli

import (
	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/internal/hook"
	"github.com/govgrind/govgrind/timer"
)

// hookFlags choose what runs around the measured region of a timing.
type hookFlags struct {
	hook.Options
	dir string
}

func (h *hookFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&h.Before, "before", "", "run the shell `COMMAND` just before the measured runs")
	flags.StringVar(&h.After, "after", "", "run the shell `COMMAND` after them, even if the target fails")
	flags.BoolVar(&h.RecordMemory, "record-memory", false, "log and plot the target's memory")
	flags.BoolVar(&h.ITT, "itt", false, "mark each run as an ITT task for VTune (Python, C, C++)")
	flags.BoolVar(&h.EMON, "emon", false, "collect with Intel EMON during the measured runs")
	flags.StringVar(&h.dir, "analysis-dir", ".", "put the hooks' folder analysis_TIME in `DIR`")
}

func (h *hookFlags) install(t *timer.Timer) error {
	return hook.NewAnalysis(h.dir, t.Output).Install(&t.Timing, h.Options, t.Dir)
}
