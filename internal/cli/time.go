package cli

import "github.com/spf13/cobra"

func (a *app) timeVerb() *cobra.Command { return &cobra.Command{Use: "time"} }
