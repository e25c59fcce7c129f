package cli

import "github.com/spf13/cobra"

func (a *app) viewVerb() *cobra.Command { return &cobra.Command{Use: "view"} }
