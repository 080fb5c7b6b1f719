package cmd

import "github.com/spf13/cobra"

func newSessionCommand(*app) *cobra.Command { return newGroup("session", "") }
