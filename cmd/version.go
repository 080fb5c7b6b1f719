package cmd

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newVersionCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return printJSON(struct {
				Version string `json:"version"`
			}{a.version})
		}
		_, err := fmt.Println("intutic-gate", a.version)
		return err
	}
	return command
}
