package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"intutic-gate/internal/experiment"
	"intutic-gate/internal/policy"
)

func newChaosValidateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "validate EXPERIMENT…",
		Short:             "Check experiment files",
		Long:              "Check experiment files, and run nothing. An error exits 1. A warning names a part that\nhas no effect with the gate alone.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeExperiments,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, sources []string) error {
		v := validation{Valid: true}
		for _, source := range sources {
			e, err := experiment.Load(source, experiment.Overrides{})
			if problems, invalid := errors.AsType[experiment.Problems](err); invalid {
				v.Valid, v.Problems = false, append(v.Problems, problems...)
				continue
			}
			v.Files = append(v.Files, source)
			for _, warning := range e.Warnings() {
				v.Problems = append(v.Problems, policy.Problem{File: source, Message: warning, Warning: true})
			}
		}
		return v.report(*asJSON)
	}
	return command
}
