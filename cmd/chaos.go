package cmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/eval"
)

func newChaosCommand(a *app) *cobra.Command {
	return newGroup("chaos", "Inject faults into an agent's tool calls, and score how it copes",
		newChaosRunCommand(a), newChaosValidateCommand(), newChaosListCommand(), newReplayCommand(a))
}

func (s *setup) addChaos() {
	s.config.Chaos = eval.ChaosConfig{
		Plan: os.Getenv(chaos.PlanVariable), Events: os.Getenv(chaos.EventsVariable),
		Dir: os.Getenv(chaos.DirVariable),
		Warn: func(err error) {
			fmt.Fprintf(os.Stderr, "intutic-gate: the chaos run is missing this call; %s must name a file in a writable folder:\n%s\n",
				chaos.EventsVariable, printableLines(err.Error()))
		},
	}
}
