package cmd

import "github.com/spf13/cobra"

func newSyncCommands(*app) []*cobra.Command { return nil }
