// Package team takes a team's policy.yaml from the control plane to its gates.
// A server reads it into a [Policy], which gives the bodies of its routes: the
// text for our gates, and for Intutic SDK gates as much as their formats can say.
// A gate's [Sync] turns any control plane's answer into the snapshot.
package team

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// maxText leaves room in a snapshot for the text in base64, and for its rules once more as lines.
const maxText = 2 << 20

// A Policy is a team's policy file, read. It does not change, and is safe for concurrent use.
type Policy struct {
	File *policy.File
	// Mode is one of the intervention modes.
	Mode          string
	BypassEnabled bool
	ApprovalTTL   time.Duration
	MCP           snapshot.MCPPolicy
	// SSO is nil if the file has no such policy.
	SSO *snapshot.SSOPolicy

	text     string
	hookGate *policy.File
	sdk      translation
	// hasPatterns and hasActions are of hookGate's rules and exceptions.
	hasPatterns, hasActions bool
}

// Read reads a policy file. builtIn lists the rules whose level it can set.
func Read(path string, builtIn []string) (*Policy, error) {
	text, err := place.LocalDisk().ReadFile(path, maxText)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, builtIn)
}

// Parse is [Read] for a file's text. The error has a line for each problem.
func Parse(path, text string, builtIn []string) (*Policy, error) {
	switch {
	case len(text) > maxText:
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a team's policy; use fewer rules", path, maxText>>20)
	case strings.Contains(text, "\x00"): // YAML admits UTF-16, which JSON cannot carry to the gates
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	f, problems := policy.ParseTeam(path, text, builtIn)
	if f == nil {
		var errs []error
		for _, problem := range problems {
			errs = append(errs, errors.New(problem.String()))
		}
		return nil, errors.Join(errs...)
	}
	p := &Policy{
		File: f, Mode: cmp.Or(f.Served.Mode, controlplane.ModeTransparent), BypassEnabled: f.Served.BypassEnabled,
		ApprovalTTL: f.Policy().ApprovalTTL(), SSO: f.Served.SSO, text: text, sdk: translate(f),
	}
	if f.MCP != nil {
		p.MCP = *f.MCP
	}
	hookGate := *f
	hookGate.MCP, hookGate.Rules = nil, slices.DeleteFunc(slices.Clone(f.Rules), func(r policy.Rule) bool { return !fitsHookGate(f, r) })
	p.hookGate, p.hasPatterns = &hookGate, hookGate.KeepPatterns()
	p.hasActions = slices.ContainsFunc(hookGate.Rules, func(r policy.Rule) bool { return r.Actions != 0 }) ||
		slices.ContainsFunc(hookGate.Exceptions, func(e policy.Exception) bool { return e.Actions != 0 })
	return p, nil
}

// fitsHookGate reports whether a server can block by a rule. It sees no folder,
// file or kubeconfig, so it would refuse calls that a gate rightly allows.
func fitsHookGate(f *policy.File, r policy.Rule) bool {
	isLocal := func(m policy.Match) bool { return len(m.Contexts)+len(m.Paths) > 0 }
	return (r.Level == call.Block || r.Level == call.Shadow) && !isLocal(r.Match) &&
		!slices.ContainsFunc(f.Exceptions, func(e policy.Exception) bool { return e.IsTo(ownID(r)) && isLocal(e.Match) })
}

// ownID is a rule's id as its file spells it.
func ownID(r policy.Rule) string { return strings.TrimPrefix(r.ID, policy.TeamPrefix) }

// HookGateRules returns, for one call, the policy that a server can apply by itself.
func (p *Policy) HookGateRules() *policy.Policy { return p.hookGate.Policy() }

// HookGateHasPatterns reports whether any of those rules has a `where`.
func (p *Policy) HookGateHasPatterns() bool { return p.hasPatterns }

// HookGateHasActions reports whether any of those rules, or an exception, names actions.
func (p *Policy) HookGateHasActions() bool { return p.hasActions }

// Register answers [controlplane.RouteSOPRules].
func (p *Policy) Register() controlplane.Register {
	listing := controlplane.Listing{OK: true, ListProperty: "rules", RowCase: "camel"}
	return controlplane.Register{Listing: listing, Rules: p.sdk.register, InterventionMode: p.Mode}
}

// Resolve answers [controlplane.RoutePolicyResolve]. The lists in it are shared, and must not be changed.
func (p *Policy) Resolve(workspaceID string, member controlplane.Principal) controlplane.Policy {
	registry := p.MCP
	registry.DefaultPolicy, registry.AllowedServers = cmp.Or(registry.DefaultPolicy, "allow"), nil
	if p.MCP.AllowedServers != nil && len(p.MCP.AllowedServers) == 0 {
		// On the wire an empty allowlist admits every server.
		registry.DefaultPolicy, registry.ApprovedServers = "deny", nil
	}
	level, setAt := p.File.Policy().Level(sqlDropRule)
	return controlplane.Policy{
		WorkspaceID: workspaceID, InterventionMode: p.Mode, Principal: &member, TeamPolicy: p.text,
		SOPRules: p.sdk.register, HoldRules: p.sdk.holds, GateRecords: p.sdk.records, SQLDropStrictBlock: level == call.Block && setAt != "",
		AllowedServers: p.MCP.AllowedServers, MCPRegistry: &registry, SSOGroupPolicy: p.SSO,
	}
}

// sqlDropRule is the one built-in rule that SDK gates have a setting for.
const sqlDropRule = "destructive.db.drop"

// Gaps returns a warning for each entry that Intutic SDK gates do not get, or get only in part.
func (p *Policy) Gaps() []policy.Problem { return p.sdk.gaps }
