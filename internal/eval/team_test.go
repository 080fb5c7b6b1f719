package eval

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/snapshot"
	"intutic-gate/internal/team"
)

// serve has the control plane answer from a team's policy file.
func (j *joined) serve(text string) {
	j.t.Helper()
	p, err := team.Parse("team.yaml", text, BuiltInIDs())
	if err != nil {
		j.t.Fatal(err)
	}
	for route, body := range map[string]any{
		controlplane.RouteSOPRules: p.Register(), controlplane.RoutePolicyResolve: p.Resolve(controlplanetest.Workspace, controlplane.Principal{}),
	} {
		encoded, err := json.Marshal(body)
		if err != nil {
			j.t.Fatal(err)
		}
		j.answer(route, http.StatusOK, string(encoded))
	}
}

func (j *joined) sync() {
	j.t.Helper()
	job := team.Sync{Client: j.config.Remote.Client, SnapshotPath: j.config.SnapshotPath, StateDir: j.config.StateDir, BuiltIn: BuiltInIDs()}
	if warnings, err := job.Run(j.t.Context()); err != nil || len(warnings) > 0 {
		j.t.Fatal(warnings, err)
	}
}

func newInTeam(t *testing.T, text string) *joined {
	t.Helper()
	j := newJoined(t)
	j.serve(text)
	j.sync()
	return j
}

func TestNothingLocalLoosensTheTeamsPolicy(t *testing.T) {
	t.Parallel()
	const (
		reset   = "git reset --hard"
		skip    = "git commit -m x --no-verify"
		rule    = "rules: [{id: no-skip, action: block, command: git commit --no-verify}]\n"
		pinned  = "builtin: {destructive.git: block}\n"
		held    = "builtin: {destructive.git: hold}\n"
		off     = "builtin: {'*': off}\n"
		excepts = "allow: [{rule: destructive.git, command: git reset}]\n"
	)
	for _, c := range []struct {
		team, users, command string
		want                 call.Level
	}{
		{rule, "", skip, call.Block},
		{rule, "", "bash -c 'nice " + skip + "'", call.Block},
		{rule, "", "echo '; git commit --no-verify'", call.Off},
		{rule, "allow: [{rule: no-skip, command: git}, {rule: sop, command: git}, {rule: sop.no-skip, command: git}]", skip, call.Block},
		{rule + "allow: [{rule: no-skip, command: git commit -m x}]", "", skip, call.Off},
		{rule + "allow: [{rule: no-skip, command: git commit -m x}]", rule, skip, call.Block},
		{rule + "interventionMode: SILENT_LOG", "", skip, call.Off},
		{"rules: [{id: db, action: hold, writes: db/**}]", "", "echo x > db/a", call.Hold},
		{"scope_paths: [src]", "scope_paths: [.]", "echo x > go.mod", call.Block},
		{"scope_paths: [src]", "", "echo x > src/a", call.Off},
		{rule, "", reset, call.Block},
		{rule, off, reset, call.Off},
		{pinned, off, reset, call.Block},
		{pinned, excepts, reset, call.Block},
		{held, "", reset, call.Hold},
		{held, off, reset, call.Hold},
		{held, pinned, reset, call.Block},
		{held, pinned + excepts, reset, call.Hold},
		{off, "", reset, call.Off},
		{off, held, reset, call.Hold},
		{pinned + excepts, "", reset, call.Off},
	} {
		j := newInTeam(t, c.team)
		j.write(t, ".intutic/policy.yaml", c.users)
		for _, from := range []string{"the text", "the cache"} {
			if v := j.decide(j.bash(c.command)); v.Level != c.want || v.Code == call.CodeMisconfigured {
				t.Errorf("team %q, user %q, %s, from %s: got %+v", c.team, c.users, c.command, from, v)
			}
		}
	}
}

func TestWhatTheTeamSetsIsNeitherSkippedNorPassed(t *testing.T) {
	t.Parallel()
	j := newInTeam(t, "builtin: {destructive.git: block}\nrules: [{id: purge, action: block, command: shopctl purge}]")
	passable := func(line string) bool {
		_, ids := New(j.config).Evaluate(t.Context(), j.bash(line), Deciding).Passable()
		return ids != nil
	}
	if passable("git reset --hard") || passable("shopctl purge") || !passable("terraform destroy") {
		t.Error("a person should be able to pass only what the team has not set")
	}
	j.config.SkipDestructive = true
	if j.decide(j.bash("git reset --hard")).Allowed() || !j.decide(j.bash("terraform destroy")).Allowed() {
		t.Error("INTUTIC_GUARD_DISABLE should skip only what the team has not set")
	}
}

func TestADoubtedSnapshotLoosensNothing(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(j *joined) error{
		"deleted": func(j *joined) error { return os.Remove(j.config.SnapshotPath) },
		"brought by the project": func(j *joined) error {
			from := j.config.SnapshotPath
			j.config.SnapshotPath = j.project + "/team.rules"
			return os.Rename(from, j.config.SnapshotPath)
		},
	} {
		j := newInTeam(t, "builtin: {destructive.git: off}\nallow: [{rule: destructive.infra, command: terraform destroy}]\n"+
			"rules: [{id: purge, action: block, command: shopctl purge}]")
		j.config.Remote = Remote{}
		if err := spoil(j); err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{"git reset --hard", "terraform destroy", "shopctl purge"} {
			if v := j.decide(j.bash(line)); v.Level != call.Block || v.RuleID == "" {
				t.Errorf("%s, %s: got %+v", name, line, v)
			}
		}
	}
}

func TestARuleNewerThanTheSnapshotComesThroughTheRegister(t *testing.T) {
	t.Parallel()
	j := newInTeam(t, "rules: [{id: purge, action: warn, command: shopctl purge}]")
	j.serve("rules: [{id: purge, action: block, command: shopctl purge}]")
	if v := j.decide(j.bash("shopctl purge")); v.Code != controlplane.CodeSOPRule {
		t.Errorf("before the refresh: %+v", v)
	}
	j.sync()
	if v := j.decide(j.bash("shopctl purge")); v.Code != call.CodeSnapshot || v.RuleID != "sop.purge" {
		t.Errorf("after it: %+v", v)
	}
}

func TestATeamPolicyThatCannotBeReadRefusesEveryCall(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	if err := (snapshot.Draft{TeamPolicy: "laterKey: 1"}).Write(s.config.SnapshotPath); err != nil {
		t.Fatal(err)
	}
	if v := s.decide(s.bash("ls")); v.Code != call.CodeMisconfigured || !strings.Contains(v.Reason, "upgrade intutic-gate") {
		t.Errorf("got %+v", v)
	}
}

func TestCallsStartOneRefreshAPeriod(t *testing.T) {
	t.Parallel()
	j, started := newJoined(t), 0
	j.config.Remote.StartRefresh = func() error { started++; return nil }
	for i, step := range []struct {
		after time.Duration
		want  int
	}{{0, 1}, {refreshPeriod / 2, 1}, {refreshPeriod, 2}, {0, 2}} {
		j.now = j.now.Add(step.after)
		if j.decide(j.bash("ls")); started != step.want {
			t.Errorf("after call %d, %d refreshes have started", i, started)
		}
	}
}
