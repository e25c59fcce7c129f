package cli

import "github.com/spf13/cobra"

func (a *app) diffVerb() *cobra.Command { return &cobra.Command{Use: "diff"} }
