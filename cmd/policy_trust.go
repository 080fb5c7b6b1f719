package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
)

func newPolicyTrustCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's policy loosen rules",
		Long: "Let this project's allow entries and softer built-in levels count, exactly as they\n" +
			"are now. An entry that changes must be trusted again. `policy list` shows them first.",
		Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	revoke := command.Flags().Bool("revoke", false, "stop trusting them")
	command.RunE = func(*cobra.Command, []string) error {
		_, sources, err := a.policySources()
		if err != nil {
			return err
		}
		p, err := soundPolicy(sources)
		if err != nil {
			return err
		}
		trusted, heading := p.Loosenings(), "Now trusted:"
		if *revoke {
			trusted, heading = nil, "No longer trusted:"
		}
		if err := p.Trust(trusted); err != nil {
			return err
		}
		entries := p.Loosenings()
		if *asJSON {
			return printJSON(entries)
		}
		if len(entries) == 0 {
			heading = "Nothing in this project's policy loosens a rule, so nothing needs trust."
		}
		fmt.Println(heading)
		for _, entry := range entries {
			fmt.Printf("  %s  %s\n", call.Printable(entry.Entry), faint(call.Printable(fmt.Sprintf("%s:%d", entry.File, entry.Line))))
		}
		return nil
	}
	return command
}
