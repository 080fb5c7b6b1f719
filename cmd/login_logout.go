package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/snapshot"
	"intutic-gate/internal/spool"
	"intutic-gate/internal/team"
)

func newLogoutCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "logout",
		Short: "Leave the control plane",
		Long: "Deliver the waiting events, then remove the stored key, the cached SOP rules, the\n" +
			"snapshot that `policy sync` wrote and the gate's copy of any snapshot.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := a.setUpForAccount()
			if err != nil {
				return err
			}
			return s.logout(command.Context())
		},
	}
}

func (s *setup) logout(ctx context.Context) error {
	config, disk := &s.config, place.LocalDisk()
	var notes []string
	if client := config.Remote.Client; client != nil {
		ctx, cancel := context.WithTimeout(ctx, patientTimeout)
		defer cancel()
		if _, err := s.gate().Spool().Flush(ctx, client.SendEvents); err != nil {
			notes = append(notes, "Some events could not be delivered. They are kept for the next login to this workspace.")
		}
	}
	if stored, _ := controlplane.ReadCredentials(s.credentialsFile()); stored.InKeychain() {
		notes = append(notes, "The key itself is still in the system's keychain.")
	}
	if s.givenAccount().Key != "" {
		notes = append(notes, "api-key is still set, by INTUTIC_API_KEY or config.yaml, so the gate goes on using it.")
	}
	// A refresh that is under way would bring the snapshot back.
	waiting, cancel := context.WithTimeout(ctx, longestSync)
	defer cancel()
	if unlock, err := team.Lock(waiting, config.StateDir); err == nil {
		defer unlock()
	}
	said, doomed := "Logged out.", []string{s.credentialsFile()}
	if !disk.Exists(s.credentialsFile()) {
		said = "There was no stored login."
	}
	if _, err := snapshot.Replaceable(config.SnapshotPath); err != nil {
		notes = append(notes, err.Error()+", and applies until it is deleted.")
	} else {
		doomed = append(doomed, config.SnapshotPath)
	}
	var failures []error
	for _, file := range doomed {
		if err := os.Remove(file); !place.IsMissing(err) {
			failures = append(failures, err)
		}
	}
	if err := errors.Join(append(failures, spool.Dismiss(config.StateDir), eval.ForgetRegisters(config.StateDir), snapshot.Forget(config.StateDir))...); err != nil {
		return err
	}
	for _, line := range append([]string{said}, notes...) {
		fmt.Println(printableLines(line))
	}
	return nil
}
