package cli

import "github.com/spf13/cobra"

func (a *app) mergeVerb() *cobra.Command { return &cobra.Command{Use: "merge"} }
