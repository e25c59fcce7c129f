package cli

import "github.com/spf13/cobra"

func (a *app) monitorVerb() *cobra.Command { return &cobra.Command{Use: "monitor"} }
