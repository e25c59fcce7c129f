package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/suite"
	"github.com/govgrind/govgrind/internal/target/gobench"
)

func (a *app) initVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a govgrind.toml to start from",
		Long: "Init writes a suite file that runs as it is. Beside a go.mod whose packages have benchmarks, it\n" +
			"measures those. Elsewhere it holds a sample case to replace, and an example of each kind in comments.",
		Example: "  govgrind init && govgrind suite",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if _, err := os.Lstat(suite.FileName); err == nil {
				return fmt.Errorf("%s exists already: edit it, or move it away first", suite.FileName)
			}
			starter, advice := suite.Starter, "Its sample case is a shell loop, and measures none of your code yet.\n"+
				"Replace it with your own cases (the comments show how), then run `govgrind suite`."
			if gobench.HasBenchmarks(".") {
				starter, advice = suite.GoStarter, "It measures this module's Go benchmarks: run `govgrind suite`."
			}
			err := atomicfile.Write(suite.FileName, func(w io.Writer) error {
				_, err := io.WriteString(w, starter)
				return err
			})
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "Wrote %s. %s\n", suite.FileName, advice)
			}
			return err
		},
	}
}
