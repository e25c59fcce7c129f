package cli

import "github.com/spf13/cobra"

func (a *app) restoreVerb() *cobra.Command { return &cobra.Command{Use: "restore"} }
