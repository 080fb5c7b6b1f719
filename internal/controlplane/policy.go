package controlplane

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/snapshot"
)

// The intervention modes. The first is the default.
const (
	ModeTransparent = "TRANSPARENT"
	ModeOpaque      = "OPAQUE"
	ModeSilentLog   = "SILENT_LOG"
)

// An SOPRule is one rule of the register. Its patterns are unanchored JavaScript expressions.
type SOPRule struct {
	ID          string `json:"id"`
	ToolPattern string `json:"toolPattern"`
	ArgPattern  string `json:"argPattern,omitempty"`
	// Action is block, require_approval or warn.
	Action string   `json:"action"`
	Reason string   `json:"reason"`
	Origin string   `json:"origin,omitempty"`
	Roles  []string `json:"roles,omitempty"`
	// Revision is set by our own server, on a rule that stands for one of its policy.yaml.
	Revision string `json:"gateRevision,omitempty"`
}

// RuleID is the same in the register and in a snapshot, so that one approval serves both.
func (r SOPRule) RuleID() string { return "sop." + r.ID }

// Explanation is the rule's reason, which its author may have left out.
func (r SOPRule) Explanation() string { return cmp.Or(r.Reason, "a workspace SOP covers this call") }

// Level is Off for an action that is not known.
func (r SOPRule) Level() call.Level {
	switch strings.ToLower(r.Action) {
	case "block":
		return call.Block
	case "require_approval":
		return call.Hold
	case "warn":
		return call.Warn
	}
	return call.Off
}

// A Register answers [RouteSOPRules].
type Register struct {
	Listing
	Rules            []SOPRule `json:"rules"`
	InterventionMode string    `json:"interventionMode"`
}

// SOPRules returns the active rules, less those with no tool pattern or an unknown action.
func (c *Client) SOPRules(ctx context.Context) (Register, error) {
	query := c.inWorkspace()
	query.Set("active", "true")
	whole, rows, err := c.list(ctx, request{route: RouteSOPRules, query: query}, "rules")
	register := Register{InterventionMode: whole.Get("interventionMode").Text()}
	for row := range rows.Items() {
		rule := SOPRule{
			ID:          cmp.Or(idText(row.Get("id")), idText(row.Get("sopId")), "sop"),
			ToolPattern: row.Get("toolPattern", "tool_pattern").Text(), ArgPattern: row.Get("argPattern", "arg_pattern").Text(),
			Action: row.Get("action").Text(), Reason: row.Get("reason").Text(), Origin: row.Get("origin").Text(),
			Revision: row.Get("gateRevision").Text(),
		}
		if rule.ToolPattern != "" && rule.Level() != call.Off {
			register.Rules = append(register.Rules, rule)
		}
	}
	return register, err
}

// idText reads an id that may be a number.
func idText(id *call.Value) string {
	if id == nil || id.IsString() {
		return id.Text()
	}
	return string(id.AppendJSON(nil))
}

// A Policy answers [RoutePolicyResolve]: all that a snapshot is compiled from.
type Policy struct {
	WorkspaceID        string       `json:"workspaceId"`
	InterventionMode   string       `json:"interventionMode"`
	SOPRules           []SOPRule    `json:"sopRules"`
	SQLDropStrictBlock bool         `json:"sqlDropStrictBlock"`
	HoldRules          []HoldRule   `json:"holdRules"`
	GateRecords        []GateRecord `json:"gateRecords"`
	// DecideRules are judged by a model, and have no published shape.
	DecideRules []jsontext.Value `json:"decideRules,omitempty"`
	// AllowedServers is unrestricted if empty.
	AllowedServers []string            `json:"allowedServers"`
	MCPRegistry    *snapshot.MCPPolicy `json:"mcpRegistry"`
	SSOGroupPolicy *snapshot.SSOPolicy `json:"ssoGroupPolicy"`
	Principal      *Principal          `json:"principal"`
	// TeamPolicy is our own server's policy.yaml. The rules and records above are then made from it.
	TeamPolicy string `json:"gatePolicy,omitempty"`
}

// A HoldRule holds the calls that have an action or a phrase.
type HoldRule struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	// Subject is phrase or action.
	Subject    string `json:"subject"`
	IgnoreCase bool   `json:"ignoreCase"`
	// Severity is hold or shadow on the wire.
	Severity  string `json:"severity"`
	Reason    string `json:"reason"`
	Rationale string `json:"rationale"`
}

// A GateRecord is a rule about a session: a prerequisite, a scope or a plan.
type GateRecord struct {
	SOPID string `json:"sopId"`
	// Kind is requires_outcome, scope_paths or plan_approval.
	Kind string `json:"kind"`
	// Rollout is shadow or enforce.
	Rollout    string         `json:"rollout"`
	FallbackID string         `json:"fallbackId"`
	Payload    jsontext.Value `json:"payload"`
}

// A Principal is the member that a policy was resolved for.
type Principal struct {
	MemberID  string   `json:"memberId"`
	Email     string   `json:"email"`
	Role      string   `json:"role"`
	SSOGroups []string `json:"ssoGroups"`
}

// ResolvePolicy returns the workspace's policy for the member behind the key.
func (c *Client) ResolvePolicy(ctx context.Context) (Policy, error) {
	var policy Policy
	err := c.do(ctx, request{route: RoutePolicyResolve, query: c.inWorkspace()}, &policy)
	// Any other object would compile into a snapshot without rules.
	if err == nil && policy.WorkspaceID == "" && policy.SOPRules == nil {
		err = c.garbled()
	}
	return policy, err
}

// A SyncConfig answers [RouteSyncConfig]. Only what bears on a gate is here.
type SyncConfig struct {
	WorkspaceID string `json:"workspaceId"`
	SOPs        []SOP  `json:"sops"`
	Settings    struct {
		ReviewBefore []string `json:"reviewBefore"`
	} `json:"settings"`
}

// An SOP is a procedure's text, front matter included.
type SOP struct {
	SOPID   string `json:"sopId"`
	Title   string `json:"title"`
	Content string `json:"content"`
}

// SyncConfig returns the workspace's SOP texts and settings.
func (c *Client) SyncConfig(ctx context.Context) (SyncConfig, error) {
	body := struct {
		WorkspaceID string `json:"workspaceId"`
	}{c.account.WorkspaceID}
	var config SyncConfig
	err := c.do(ctx, request{route: RouteSyncConfig, body: body}, &config)
	return config, err
}
