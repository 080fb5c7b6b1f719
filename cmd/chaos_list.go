package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/experiment"
)

type listedExperiment struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Faults      []chaos.Fault `json:"faults"`
	Text        string        `json:"yaml"`
}

func newChaosListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "list [NAME]",
		Short:             "List the built-in experiments and the kinds of fault",
		Long:              "List the built-in experiments and the kinds of fault. With a name, print that\nexperiment as a file to start your own from.",
		Example:           "  intutic-gate chaos list flaky-tool > experiment.yaml",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeExperiments,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, names []string) error {
		one := len(names) == 1
		if !one {
			names = experiment.BuiltInNames()
		}
		var listed []listedExperiment
		for _, name := range names {
			e, text, err := experiment.BuiltIn(name, experiment.Overrides{})
			if err != nil {
				return err
			}
			listed = append(listed, listedExperiment{e.Name, e.Description, e.Faults, text})
		}
		switch {
		case one && *asJSON:
			return printJSON(listed[0])
		case one:
			fmt.Print(listed[0].Text)
		case *asJSON:
			return printJSON(struct {
				Experiments []listedExperiment `json:"experiments"`
				Faults      []chaos.Kind       `json:"faults"`
			}{listed, chaos.Kinds()})
		default:
			printChaosList(listed)
		}
		return nil
	}
	return command
}

func printChaosList(listed []listedExperiment) {
	var experiments, faults [][]string
	for _, e := range listed {
		experiments = append(experiments, []string{e.Name, e.Description})
	}
	for _, kind := range chaos.Kinds() {
		needs := "the SDK's " + string(kind.Injectors[0])
		if kind.InjectedBy(chaos.Gate) {
			needs = "the gate"
		}
		faults = append(faults, []string{kind.ID, needs, kind.Summary})
	}
	printTable([]string{"EXPERIMENT", "ASKS"}, experiments)
	fmt.Println()
	printTable([]string{"FAULT", "NEEDS", "DOES"}, faults)
	fmt.Println("\nRun one with: intutic-gate chaos run NAME --agent COMMAND --verify COMMAND (--wrap COMMAND | --on-host)")
}

// completeExperiments leaves it to the shell to offer files where no built-in name fits.
func completeExperiments(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(experiment.BuiltInNames(), func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
}
