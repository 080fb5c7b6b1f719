package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
)

// An identity is a member of one control plane.
type identity struct {
	URL string `json:"controlPlaneUrl"`
	controlplane.Member
}

func newWhoAmICommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "whoami", Short: "Ask the control plane whose key the gate uses", Args: cobra.NoArgs}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := a.setUp()
		if err != nil {
			return err
		}
		client, err := s.controlPlane()
		if err != nil {
			return err
		}
		member, err := client.WhoAmI(command.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(identity{client.Account().URL, member})
		}
		for _, field := range [...][2]string{
			{"Control plane", client.Account().URL}, {"Workspace", member.WorkspaceID}, {"Member", member.MemberID},
			{"Name", member.DisplayName}, {"Email", member.Email}, {"Role", member.Role},
		} {
			if field[1] != "" {
				fmt.Printf("%-14s %s\n", field[0], call.Printable(field[1]))
			}
		}
		return nil
	}
	return command
}
