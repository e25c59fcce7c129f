package cli

import "github.com/spf13/cobra"

func (a *app) annotateVerb() *cobra.Command { return &cobra.Command{Use: "annotate"} }
