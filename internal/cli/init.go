package cli

import "github.com/spf13/cobra"

func (a *app) initVerb() *cobra.Command { return &cobra.Command{Use: "init"} }
