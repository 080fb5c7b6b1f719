package eval

import (
	"slices"

	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// WorkspaceEntries adds to a policy's entries those of the snapshot, and of the SOP register as it was last fetched.
func (g *Gate) WorkspaceEntries(entries []policy.Entry) []policy.Entry {
	s := g.Snapshot()
	for _, rule := range slices.Concat(s.Rules(), s.AccessRules()) {
		entries = append(entries, policy.Entry{Kind: "snapshot", ID: rule.ID, Action: rule.Level.String(), Source: rule.Source, Reason: rule.Reason})
	}
	entries = append(entries, policy.WorkflowEntries(s.Workflow())...)
	if remote := &g.config.Remote; remote.Client == nil || !remote.UseSOPRules {
		return entries
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		listed[entry.ID] = true
	}
	for _, rule := range g.cachedRegister().Rules {
		if !listed[rule.RuleID()] && (rule.Revision == "" || s.TeamDigest() == "") {
			matches := snapshot.Describe(map[string][]string{"tools": {rule.ToolPattern}, "where": {rule.ArgPattern}})
			entries = append(entries, policy.Entry{Kind: "register", ID: rule.RuleID(), Action: rule.Level().String(), Source: registerName, Matches: matches, Reason: rule.Reason})
		}
	}
	return entries
}

// HidesRules reports whether the workspace keeps its rules from view.
func (g *Gate) HidesRules() bool { return (&Call{gate: g}).opaque() }
