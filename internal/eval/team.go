package eval

import (
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// A call starts a refresh of the policy if the last began longer ago than this.
const (
	refreshPeriod = 30 * time.Second
	refreshTopic  = "refresh"
)

// teamSource returns the control plane's policy.yaml, as the snapshot carries it.
func (c *Call) teamSource() policy.TeamSource {
	s, config := c.Snapshot(), &c.gate.config
	if s.TeamDigest() == "" {
		return policy.TeamSource{}
	}
	// A project's harness settings can set the variable that names the snapshot.
	disk, project := config.Disk, c.Places.Project
	brought := project != "" && config.SnapshotPath != DefaultSnapshotPath(config.Home) &&
		(place.Within(config.SnapshotPath, project) || place.Within(disk.Real(config.SnapshotPath), disk.Real(project)))
	return policy.TeamSource{Digest: s.TeamDigest(), Text: s.TeamPolicy, Doubted: brought || s.State() == snapshot.Invalid}
}

// DefaultSnapshotPath is where every Intutic gate looks for the snapshot.
func DefaultSnapshotPath(home string) string { return home + "/.intutic/hooks/policy-snapshot.rules" }

// hasAtFirstHand reports whether a register's rule only stands for one that the
// rules tier has applied. A rule that is newer than the snapshot still counts.
func (c *Call) hasAtFirstHand(rule controlplane.SOPRule) bool {
	return rule.Revision != "" && c.Policy != nil && c.Policy.HasTeamRule(rule.RuleID(), rule.Revision)
}

// PostponeRefresh has the calls of the next period start no refresh.
func (g *Gate) PostponeRefresh() { g.Spool().Due(refreshTopic, 0, g.config.Now()) }

// CountTeamRules counts the snapshot's rules, and the rules and levels of the policy file in it.
func (g *Gate) CountTeamRules() int {
	s := g.Snapshot()
	n := len(s.Rules()) + len(s.Workflow().Rules)
	if s.TeamDigest() != "" {
		text, _ := s.TeamPolicy() // every call reports a record that cannot be read
		if f, _ := policy.ParseTeam("", text, BuiltInIDs()); f != nil {
			n += len(f.Rules) + len(f.Levels) + len(f.Workflow)
		}
	}
	return n
}
