package cli

import "github.com/spf13/cobra"

func (a *app) suiteVerb() *cobra.Command { return &cobra.Command{Use: "suite"} }
