package cmd

import "github.com/spf13/cobra"

func newDecisionCommand(*app) *cobra.Command { return newGroup("decision", "Review held calls") }
func (s *setup) addHolds() error             { return nil }
