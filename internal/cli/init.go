package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/suite"
)

func (a *app) initVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a govgrind.toml to start from",
		Long:    "Init writes a suite file that runs as it is, with an example of each kind of case in comments.",
		Example: "  govgrind init && govgrind suite",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if _, err := os.Lstat(suite.FileName); err == nil {
				return fmt.Errorf("%s exists already: edit it, or move it away first", suite.FileName)
			}
			err := atomicfile.Write(suite.FileName, func(w io.Writer) error {
				_, err := io.WriteString(w, suite.Starter)
				return err
			})
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "Wrote %s. Run it with `govgrind suite`, then put your own cases in.\n", suite.FileName)
			}
			return err
		},
	}
}
