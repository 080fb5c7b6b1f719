package cmd

import "github.com/spf13/cobra"

func newLogCommand(a *app) *cobra.Command {
	return newGroup("log", "Read the journal of decisions", newFlushCommands(a)...)
}
func (s *setup) addJournal() error { return nil }
