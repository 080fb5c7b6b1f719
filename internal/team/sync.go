package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/snapshot"
)

// The files that syncing keeps in the state folder.
const (
	lockFile    = "sync.lock"
	problemFile = "sync-error"
)

// A Sync fetches a control plane's policy into the snapshot.
type Sync struct {
	Client                 *controlplane.Client
	SnapshotPath, StateDir string
	// BuiltIn lists the rules whose level a policy file can set.
	BuiltIn []string
	// Force replaces a snapshot that another program wrote.
	Force bool
	// LocalReviews are the tokens of this machine's SOPs, for the readers that do
	// not see those files. With nil, those of the last snapshot stay.
	LocalReviews []string
	// Wanted, if set, is asked once no other sync or logout is under way. origin is
	// the label of the account that the snapshot is from; "" if there is none.
	Wanted func(origin string) bool
}

// Lock keeps any other sync out until unlock is called.
func Lock(ctx context.Context, stateDir string) (unlock func(), err error) {
	lock := atomicfile.NewLock(filepath.Join(stateDir, lockFile))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil && !place.IsMissing(err) {
		return nil, fmt.Errorf("taking %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

// LastProblem says why the last sync failed, or is "".
func LastProblem(stateDir string) string {
	const longest = 16 << 10
	text, _ := place.LocalDisk().ReadFile(filepath.Join(stateDir, problemFile), longest) // without the file there was none
	return text
}

// Run writes the snapshot, or leaves the old one. The warnings name what it cannot carry.
func (s Sync) Run(ctx context.Context) (warnings []string, err error) {
	unlock, err := Lock(ctx, s.StateDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	old, err := snapshot.Replaceable(s.SnapshotPath)
	switch {
	case err != nil && !s.Force:
		return nil, fmt.Errorf("%w; leave it to that program, or run `intutic-gate policy sync --force` to replace it", err)
	case s.Wanted != nil && !s.Wanted(old.Origin()):
		return nil, nil
	}
	// The note is only for doctor, so failing to keep it is no failure.
	note := filepath.Join(s.StateDir, problemFile)
	if warnings, err = s.replace(ctx, old); err != nil {
		_ = os.WriteFile(note, []byte(secrets.Redact(err.Error())), 0o600)
		return nil, err
	}
	_ = os.Remove(note)
	return warnings, nil
}

func (s Sync) replace(ctx context.Context, old snapshot.Written) ([]string, error) {
	account := s.Client.Account()
	draft, warnings, err := s.fetch(ctx, old)
	if controlplane.KeyRefused(err) && old.Origin() == account.Label() {
		// A revoked key must not go on clearing its member for high-risk tools.
		if changed, failure := old.ForgetMember(); changed {
			return nil, errors.Join(fmt.Errorf("the snapshot keeps its rules, and now clears you for no SSO group: %w", err), failure, s.keep())
		}
	}
	if draft.Origin = account.Label(); err == nil && !old.Matches(draft) {
		err = draft.Write(s.SnapshotPath)
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot was not written: %w", err)
	}
	return warnings, s.keep()
}

func (s Sync) keep() error {
	return snapshot.Load(snapshot.Source{Path: s.SnapshotPath, Workspace: s.Client.Account().WorkspaceID, KeepDir: s.StateDir}).Keep()
}

func (s Sync) fetch(ctx context.Context, old snapshot.Written) (draft snapshot.Draft, warnings []string, err error) {
	resolved, err := s.Client.ResolvePolicy(ctx)
	if err != nil {
		return draft, nil, err
	}
	want := s.Client.Account().WorkspaceID
	if resolved.WorkspaceID = cmp.Or(resolved.WorkspaceID, want); want != "" && resolved.WorkspaceID != want {
		return draft, nil, fmt.Errorf("the policy is for workspace %.80q, but workspace-id is %.80q; correct it, or log in again", resolved.WorkspaceID, want)
	}
	reviews := controlplane.Reviews{Local: s.LocalReviews}
	if reviews.Local == nil {
		reviews.Local = controlplane.ReviewTokens(old.OthersIDs())
	}
	if resolved.TeamPolicy == "" {
		reviews.Workspace, warnings, err = s.workspaceReviews(ctx)
	} else if team, unread := Parse("the team's policy", resolved.TeamPolicy, s.BuiltIn); unread == nil {
		resolved.HoldRules = slices.Concat(team.sdk.others, resolved.HoldRules)
	} else {
		first, _, _ := strings.Cut(unread.Error(), "\n")
		err = fmt.Errorf("upgrade intutic-gate to the control plane's release, as it cannot read %s", first)
	}
	draft, leftOut := resolved.Compile(reviews, time.Now())
	return draft, append(warnings, leftOut...), err
}

// workspaceReviews gathers the review_before tokens of the workspace's SOPs and settings.
func (s Sync) workspaceReviews(ctx context.Context) (tokens, warnings []string, err error) {
	config, err := s.Client.SyncConfig(ctx)
	switch {
	case controlplane.HasStatus(err, http.StatusNotFound):
		return nil, []string{"the control plane serves no SOP texts, so only local review_before rules are written"}, nil
	case err != nil:
		return nil, nil, fmt.Errorf("fetching the workspace's SOPs: %v", err) //nolint:errorlint // a refusal here says nothing of the member
	}
	for _, text := range config.SOPs {
		sop := policy.ReadSOP(cmp.Or(text.Title, text.SOPID), text.Content)
		_, problems := sop.Rules()
		for _, problem := range problems {
			warnings = append(warnings, "the workspace's SOP "+problem.String())
		}
		tokens = append(tokens, sop.ReviewBefore()...)
	}
	return append(tokens, config.Settings.ReviewBefore...), warnings, nil
}
