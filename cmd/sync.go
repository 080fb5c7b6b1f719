package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/snapshot"
)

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
			"that this gate and the Intutic SDK read. On a failure the old snapshot stays.",
		Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.Flags().BoolVar(&force, "force", false, "replace a snapshot that another program wrote")
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := a.setUp()
		if err != nil {
			return err
		}
		result, err := s.sync(command.Context(), force)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(result)
		}
		for _, warning := range result.Warnings {
			fmt.Fprintln(os.Stderr, "Warning:", call.Printable(warning))
		}
		fmt.Println(call.Printable(fmt.Sprintf("Wrote %s for workspace %s. Rules: %d.", result.Path, result.Workspace, result.Rules)))
		return nil
	}
	return []*cobra.Command{command}
}

func (s *setup) sync(ctx context.Context, force bool) (syncResult, error) {
	client, err := s.controlPlane()
	if err != nil {
		return syncResult{}, err
	}
	gate, path := s.gate(), s.config.SnapshotPath
	if err := snapshot.CheckReplaceable(path); err != nil && !force {
		return syncResult{}, fmt.Errorf("%w; leave it to that program, or pass --force to replace it", err)
	}
	policy, err := client.ResolvePolicy(ctx)
	if controlplane.KeyRefused(err) {
		// A revoked key must not go on clearing its member for high-risk tools.
		if changed, failure := snapshot.ForgetMember(path); changed {
			return syncResult{}, errors.Join(fmt.Errorf("the snapshot keeps its rules, and now clears you for no SSO group: %w", err), failure, gate.Snapshot().Keep())
		}
	}
	policy.WorkspaceID = cmp.Or(policy.WorkspaceID, s.config.WorkspaceID)
	if want := s.config.WorkspaceID; err == nil && want != "" && policy.WorkspaceID != want {
		err = fmt.Errorf("the policy is for workspace %.80q, but workspace-id is %.80q; correct it, or log in again", policy.WorkspaceID, want)
	}
	var reviews, doubts []string
	if err == nil {
		reviews, doubts, err = s.reviewBefore(ctx, client)
	}
	draft, warnings := policy.Compile(reviews, time.Now())
	if err == nil {
		err = draft.Write(path)
	}
	if err != nil {
		return syncResult{}, fmt.Errorf("the snapshot was not written: %w", err)
	}
	written := gate.Snapshot()
	warnings = append(append(warnings, doubts...), written.Warnings()...)
	if s.config.Remote.UseSOPRules {
		if err := gate.RefreshRegister(ctx, client); err != nil {
			warnings = append(warnings, "the SOP register was not refreshed: "+err.Error())
		}
	}
	return syncResult{Path: path, Workspace: draft.Workspace, Rules: len(written.Rules()), Warnings: warnings}, written.Keep()
}

// reviewBefore gathers the tokens of the workspace's SOPs and settings, and of the SOP files here.
func (s *setup) reviewBefore(ctx context.Context, client *controlplane.Client) (tokens, warnings []string, err error) {
	config, err := client.SyncConfig(ctx)
	if controlplane.HasStatus(err, http.StatusNotFound) {
		warnings = append(warnings, "the control plane serves no SOP texts, so only local review_before rules are written")
	} else if err != nil {
		return nil, nil, err
	}
	return append(tokens, config.Settings.ReviewBefore...), warnings, nil
}
