package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/team"
)

// longestSync bounds a sync's requests together with its wait for another.
const longestSync = time.Minute

// A syncResult describes the snapshot that was written.
type syncResult struct {
	Path      string   `json:"path"`
	Workspace string   `json:"workspaceId"`
	Rules     int      `json:"rules"`
	Warnings  []string `json:"warnings"`
}

func newSyncCommands(a *app) []*cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "sync",
		Short: "Write the workspace's policy to the snapshot",
		Long: "Fetch the workspace's policy from the control plane, and write it as the snapshot\n" +
			"that this gate and the Intutic SDK read. On a failure the old snapshot stays.\n" +
			"From then on the gate refreshes it in the background.",
		Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.Flags().BoolVar(&force, "force", false, "replace a snapshot that another program wrote")
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, sources, err := a.policySources()
		if err != nil {
			return err
		}
		job := team.Sync{Force: force}
		sources.Team = policy.TeamSource{} // this may be what mends the team's part
		local, unsound := soundPolicy(sources)
		if unsound == nil {
			job.LocalReviews = append([]string{}, local.ReviewBefore()...)
		}
		result, err := s.sync(command.Context(), job)
		if unsound != nil {
			result.Warnings = append(result.Warnings, "the review_before rules of local SOPs are not renewed: "+unsound.Error())
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(result)
		}
		result.print()
		return nil
	}
	return []*cobra.Command{command}
}

func (r syncResult) print() {
	for _, warning := range r.Warnings {
		fmt.Fprintln(os.Stderr, "Warning:", call.Printable(warning))
	}
	fmt.Println(call.Printable(fmt.Sprintf("Wrote %s for workspace %s. Rules: %d.", r.Path, r.Workspace, r.Rules)))
}

// sync runs a job with this setup's control plane and files.
func (s *setup) sync(ctx context.Context, job team.Sync) (syncResult, error) {
	client, err := s.controlPlane()
	if err != nil {
		return syncResult{}, err
	}
	if err := os.MkdirAll(s.config.StateDir, 0o700); err != nil {
		return syncResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestSync)
	defer cancel()
	gate := s.gate()
	gate.PostponeRefresh()
	job.Client, job.SnapshotPath, job.StateDir, job.BuiltIn = client, s.config.SnapshotPath, s.config.StateDir, eval.BuiltInIDs()
	warnings, err := job.Run(ctx)
	if s.config.Remote.UseSOPRules {
		if err := gate.RefreshRegister(ctx, client); err != nil {
			warnings = append(warnings, "the SOP register was not refreshed: "+err.Error())
		}
	}
	written := gate.Snapshot()
	return syncResult{
		Path: job.SnapshotPath, Workspace: cmp.Or(written.Workspace(), s.config.WorkspaceID), Rules: gate.CountTeamRules(),
		Warnings: append(warnings, written.Warnings()...),
	}, err
}

// refresh is a sync in the background. A project's harness settings can name
// another control plane, so it takes over the snapshot only for the stored login.
func (e errand) refresh(ctx context.Context) error {
	home, err := homeDir()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, longestSync)
	defer cancel()
	_, err = team.Sync{
		Client: controlplane.NewClient(e.Account, patientTimeout), SnapshotPath: e.SnapshotPath, StateDir: e.StateDir, BuiltIn: eval.BuiltInIDs(),
		Wanted: func(origin string) bool {
			if origin == e.Account.Label() {
				return true
			}
			stored, _ := controlplane.Resolve(controlplane.Account{}, credentialsIn(home)) // a broken login is none
			return stored == e.Account && (origin == "" || e.SnapshotPath == eval.DefaultSnapshotPath(home))
		},
	}.Run(ctx)
	return err
}
