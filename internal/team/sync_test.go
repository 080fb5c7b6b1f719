package team

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/snapshot"
)

type syncing struct {
	Sync
	t      *testing.T
	server *controlplanetest.Server
}

func newSyncing(t *testing.T, resolved string) *syncing {
	t.Helper()
	dir := t.TempDir()
	s := &syncing{t: t, server: controlplanetest.Start()}
	t.Cleanup(s.server.Close)
	client := controlplane.NewClient(s.server.Account(controlplanetest.DeveloperKey), time.Minute)
	s.Sync = Sync{Client: client, SnapshotPath: dir + "/snapshot.rules", StateDir: dir, BuiltIn: builtIn()}
	s.answer(http.StatusOK, resolved)
	return s
}

func (s *syncing) answer(status int, body string) {
	s.server.Script(controlplane.RoutePolicyResolve, controlplanetest.Answer{Status: status, Body: body})
}

// run returns the file as it is afterwards.
func (s *syncing) run() (string, error) {
	_, err := s.Run(s.t.Context())
	text, _ := os.ReadFile(s.SnapshotPath)
	return string(text), err
}

func (s *syncing) mustRun() string {
	s.t.Helper()
	text, err := s.run()
	if err != nil {
		s.t.Fatal(err)
	}
	return text
}

func (s *syncing) load() *snapshot.Snapshot {
	return snapshot.Load(snapshot.Source{Path: s.SnapshotPath, Now: time.Now()})
}

const cleared = `{"workspaceId":"ws_test","gatePolicy":"rules: [{id: pay, action: block, actions: payment}]",
	"ssoGroupPolicy":{"highRiskTools":["deploy"],"requiredGroups":["sre"]},"principal":{"memberId":"m","ssoGroups":["sre"]}}`

func TestAFailedSyncLeavesTheSnapshotAndSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSyncing(t, cleared)
	before := s.mustRun()
	for _, c := range []struct {
		status     int
		body, says string
	}{
		{500, `{}`, "500"},
		{429, ``, "429"},
		{200, `<html>`, "did not answer as a control plane"},
		{200, `{"ok":true}`, "did not answer as a control plane"},
		{200, `{"workspaceId":"ws_other"}`, `for workspace "ws_other"`},
		{200, `{"workspaceId":"ws_test","gatePolicy":"laterKey: 1"}`, "upgrade intutic-gate"},
	} {
		s.answer(c.status, c.body)
		if after, err := s.run(); err == nil || after != before || !strings.Contains(LastProblem(s.StateDir), c.says) {
			t.Errorf("%d %s: got %v, and the file\n%s", c.status, c.body, err, after)
		}
	}
	s.answer(http.StatusOK, cleared)
	if after := s.mustRun(); after != before || LastProblem(s.StateDir) != "" {
		t.Errorf("an unchanged policy was written again, or the failure is remembered:\n%s", after)
	}
}

func TestARefusedKeyClearsNobodyAndKeepsEveryRule(t *testing.T) {
	t.Parallel()
	s := newSyncing(t, cleared)
	if s.mustRun(); s.load().CheckSSO("deploy") != nil {
		t.Fatal("the member is not cleared")
	}
	s.answer(http.StatusUnauthorized, `{}`)
	text, err := s.run()
	after := s.load()
	if err == nil || after.State() != snapshot.OK || after.CheckSSO("deploy") == nil || after.TeamDigest() == "" || !strings.Contains(text, "\nsop.pay\tblock") {
		t.Errorf("got %v, and the file\n%s", err, text)
	}
	if rules := after.Rules(); len(rules) != 1 || rules[0].ID != "sso_group.high_risk.deploy" {
		t.Errorf("our own gate reads the lines %v", rules)
	}
}

func TestLocalReviewsAreForOtherReadersAndOutlastARefresh(t *testing.T) {
	t.Parallel()
	s := newSyncing(t, `{"workspaceId":"ws_test"}`)
	s.LocalReviews = []string{"action:deploy"}
	s.mustRun()
	s.LocalReviews = nil
	s.answer(http.StatusOK, `{"workspaceId":"ws_test","sqlDropStrictBlock":true}`)
	if text := s.mustRun(); !strings.Contains(text, "\nsop.local.review_before.action:deploy\thold\ti\taction\t") {
		t.Errorf("after a refresh:\n%s", text)
	}
	if slices.ContainsFunc(s.load().Rules(), func(r snapshot.Rule) bool { return strings.Contains(r.ID, "review_before") }) {
		t.Error("one project's SOP would hold calls in every other")
	}
	s.LocalReviews = []string{}
	if text := s.mustRun(); strings.Contains(text, "review_before") {
		t.Errorf("after the SOP is gone:\n%s", text)
	}
}

func TestASyncThatIsNotWantedAsksNothing(t *testing.T) {
	t.Parallel()
	s := newSyncing(t, cleared)
	s.Wanted = func(origin string) bool { return origin == s.Client.Account().Label() }
	if text := s.mustRun(); text != "" || len(s.server.Requests()) > 0 {
		t.Errorf("got\n%s", text)
	}
}
