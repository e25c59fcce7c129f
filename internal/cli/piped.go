package cli

import (
	"os"

	"github.com/govgrind/govgrind/internal/option"
	"github.com/govgrind/govgrind/internal/plan"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/result"
)

// notePipedInput warns if input was sent to govgrind that was probably meant for the task's target.
// Call it after measuring, by when the program that writes the input has had time to start.
func (a *app) notePipedInput(task *plan.Task, results []*result.Result) {
	stdin, takesInput := option.Find(task.Targets[0].Spec.Options(), "stdin")
	if file, ok := a.stdin.(*os.File); !ok || !takesInput || stdin.Texts()[0] != "" || !proc.HasInput(file) {
		return
	}
	warning := result.Warningf("unread-input", "the command had an empty input, and not what was sent to govgrind: "+
		"give it with --stdin FILE, or --stdin /dev/stdin")
	a.warn(warning.Text)
	for _, r := range results {
		r.AddWarnings(warning)
	}
}
