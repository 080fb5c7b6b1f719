package cmd

import "github.com/spf13/cobra"

func newChaosCommand(*app) *cobra.Command { return newGroup("chaos", "") }
func (s *setup) addChaos() error          { return nil }
