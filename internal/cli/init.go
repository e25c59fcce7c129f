package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/suite"
	"github.com/govgrind/govgrind/internal/target"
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
			starter, advice, err := a.starter()
			if err != nil {
				return err
			}
			err = atomicfile.Write(suite.FileName, func(w io.Writer) error {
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

// starter returns the suite file for the current folder, and what to tell the user about it.
func (a *app) starter() (file, advice string, err error) {
	var found []target.Found
	var what []string
	for _, kind := range a.kinds {
		if kind.Detect != nil {
			for _, f := range kind.Detect(".") {
				found, what = append(found, f), append(what, f.What)
			}
		}
	}
	if len(found) == 0 {
		return suite.Sample, "Its sample case is a shell loop, and measures none of your code yet.\n" +
			"Replace it with your own cases (the comments show how), then run `govgrind suite`.", nil
	}
	file, err = suite.Starter(found)
	return file, "It measures " + strings.Join(what, ", ") + ": run `govgrind suite`.", err
}
