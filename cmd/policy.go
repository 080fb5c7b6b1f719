package cmd

import "github.com/spf13/cobra"

func newPolicyCommand(a *app) *cobra.Command {
	return newGroup("policy", "Write, check and inspect policy", newSyncCommands(a)...)
}
