package cmd

import "github.com/spf13/cobra"

func newFlushCommands(*app) []*cobra.Command { return nil }
