package cmd

import "github.com/spf13/cobra"

func newAccountCommands(*app) []*cobra.Command { return nil }
