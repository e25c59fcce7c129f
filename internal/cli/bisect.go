package cli

import "github.com/spf13/cobra"

func (a *app) bisectVerb() *cobra.Command { return &cobra.Command{Use: "bisect"} }
