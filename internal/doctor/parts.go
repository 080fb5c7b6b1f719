package doctor

import (
	"context"
	"fmt"
	"slices"

	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
	"intutic-gate/internal/team"
)

// mostProblems of one part are listed.
const mostProblems = 5

func (s Setup) settings() []Check {
	var checks []Check
	if s.SettingsErr != nil {
		checks = append(checks, found(Fail, "every call is refused: "+s.SettingsErr.Error(), ""))
	}
	if s.Config.Observe {
		checks = append(checks, found(Fail, "enforce is false, so what the rules find is reported and then runs", "remove enforce from "+s.Config.Home+"/.intutic/config.yaml"))
	}
	if s.Config.SkipDestructive {
		checks = append(checks, found(Fail, "INTUTIC_GUARD_DISABLE is 1, so destructive commands run", "unset it, and restart your agents"))
	}
	if s.Config.Chaos.Plan != "" {
		checks = append(checks, found(Warn, "a chaos plan makes some calls fail on purpose", "unset "+chaos.PlanVariable+" outside an experiment"))
	}
	if checks == nil {
		return []Check{found(OK, "valid, and enforcing", "")}
	}
	return checks
}

func (s Setup) policy(gate *eval.Gate) []Check {
	p, problems := policy.Validate(gate.PolicySources(s.Dir))
	var errs, warnings []Check
	for _, problem := range problems {
		if problem.Warning {
			warnings = append(warnings, found(Warn, problem.String(), ""))
		} else {
			errs = append(errs, found(Fail, "every call is refused: "+problem.String(), "correct the file; `intutic-gate policy validate` lists every problem"))
		}
	}
	if errs != nil {
		return atMost(errs)
	}
	rules := 0
	for _, file := range p.Files {
		rules += len(file.Rules)
	}
	all := eval.BuiltInIDs()
	enforced := slices.DeleteFunc(slices.Clone(all), func(id string) bool { level, _ := p.Level(id); return level < call.Ask })
	summary := found(OK, fmt.Sprintf("%d of %d built-in rules enforced, and %s from %s", len(enforced), len(all), count(rules, "more rule"), count(len(p.Files), "file")), "")
	if _, source := p.Level(refusingRule); len(enforced) == 0 {
		summary = found(Fail, "no built-in rule is enforced", "remove the level that "+source+" sets")
	}
	return append([]Check{summary}, atMost(warnings)...)
}

func atMost(checks []Check) []Check { return checks[:min(len(checks), mostProblems)] }

func (s Setup) snapshot(gate *eval.Gate) []Check {
	const sync = "run `intutic-gate policy sync`"
	snap := gate.Snapshot()
	summary := found(OK, count(gate.CountTeamRules(), "rule")+" in "+s.Config.SnapshotPath, "")
	switch snap.State() {
	case snapshot.Absent:
		if summary = found(Unused, "none", ""); s.ControlPlane != nil {
			summary = found(Warn, "none, so the workspace's rules do not apply without the control plane", sync)
		}
	case snapshot.Invalid:
		summary = found(Fail, snap.Problem(), "")
	case snapshot.Stale:
		summary = found(Warn, summary.Detail+", which is old but still enforced", sync)
	case snapshot.Empty, snapshot.OK:
	}
	checks := []Check{summary}
	if problem := team.LastProblem(s.Config.StateDir); problem != "" && s.ControlPlane != nil {
		checks = append(checks, found(Warn, "its last refresh failed: "+problem, sync))
	}
	if snap.FormatIsNewer() {
		checks = append(checks, found(Warn, "its format is newer than this gate knows", "upgrade intutic-gate"))
	}
	for _, warning := range snap.Warnings() {
		checks = append(checks, found(Warn, warning, "ask a workspace admin to correct the rule"))
	}
	return atMost(checks)
}

func (s Setup) controlPlane(ctx context.Context) []Check {
	if s.ControlPlane == nil {
		return []Check{found(Unused, "none: the gate works alone", "")}
	}
	account := s.ControlPlane.Account()
	member, err := s.ControlPlane.WhoAmI(ctx)
	switch {
	case controlplane.KeyRefused(err):
		return []Check{found(Fail, account.URL+": "+err.Error(), "run `intutic-gate login` with a valid key")}
	case err != nil:
		return []Check{found(Fail, err.Error(), "check the network and the address "+account.URL+", or run `intutic-gate logout` to work alone")}
	case account.WorkspaceID != "" && account.WorkspaceID != member.WorkspaceID:
		return []Check{found(Fail, fmt.Sprintf("the key is for workspace %s, but workspace-id is %s", member.WorkspaceID, account.WorkspaceID),
			"correct workspace-id, or run `intutic-gate login` again")}
	}
	checks := []Check{found(OK, fmt.Sprintf("%s knows the key as %s, in workspace %s", account.URL, member.Email, member.WorkspaceID), "")}
	if !s.Config.Remote.FailClosed {
		checks = append(checks, found(Warn, "fail-closed is false, so calls run while the control plane is down", "remove that setting"))
	}
	return checks
}

func (s Setup) spool(gate *eval.Gate) []Check {
	const flush = "run `intutic-gate log flush`"
	events := gate.Spool()
	if events == nil {
		return []Check{found(Unused, "no control plane to send events to", "")}
	}
	status, err := events.Status()
	if err != nil {
		return []Check{found(Warn, err.Error(), "make "+events.Dir()+" readable and writable")}
	}
	checks := []Check{found(OK, count(status.Events, "event")+" waiting", "")}
	if status.Events > 0 && status.LastError != "" {
		checks[0] = found(Warn, checks[0].Detail+", the oldest from "+s.ago(status.Oldest)+": "+status.LastError, flush+" once that is mended")
	} else if status.Events > 0 && s.Config.Now().Sub(status.Oldest) > patience {
		checks[0] = found(Warn, checks[0].Detail+", the oldest from "+s.ago(status.Oldest), flush)
	}
	if status.Overflowed {
		checks = append(checks, found(Warn, "it filled up, and events were dropped", flush))
	}
	if status.SetAside > 0 {
		checks = append(checks, found(Warn, "the control plane rejected "+count(status.SetAside, "event"), "show a workspace admin what is set aside in "+events.Dir()))
	}
	return checks
}

func (s Setup) journal(health journal.Health) Check {
	if health.Problem != nil {
		return found(Warn, health.Problem.Error(), "")
	}
	return found(OK, count(health.Entries, "record")+" in "+journal.Dir(s.Config.StateDir), "")
}
