package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"intutic-gate/internal/call"
)

// An MCP tool is named mcp__SERVER__TOOL.
const (
	mcpPrefix    = "mcp__"
	mcpSeparator = "__"
)

const allowlistRuleID = "mcp_allowlist"

// An MCPPolicy says which MCP servers and tools may be used. The zero policy allows all.
type MCPPolicy struct {
	// DefaultPolicy "deny" refuses the servers that are not approved.
	DefaultPolicy   string   `json:"defaultPolicy" yaml:"defaultPolicy"`
	ApprovedServers []string `json:"approvedServers" yaml:"approvedServers"`
	BlockedServers  []string `json:"blockedServers" yaml:"blockedServers"`
	HeldServers     []string `json:"heldServers" yaml:"heldServers"`
	// DisabledTools lists tools by their server.
	DisabledTools map[string][]string `json:"disabledTools" yaml:"disabledTools"`
	// AllowedServers is unrestricted if nil, and admits none if empty.
	AllowedServers []string `json:"allowedServers,omitzero" yaml:"allowedServers"`
}

// Check returns the policy's first objection to a tool, if it has one. The finding has no Source.
func (p *MCPPolicy) Check(tool string) []call.Finding {
	return p.check(mcpUse{readings: readMCPName(tool)})
}

// CheckReadings is [MCPPolicy.Check] for a tool whose name leaves its server in doubt.
func (p *MCPPolicy) CheckReadings(readings []call.Reading) []call.Finding {
	return p.check(mcpUse{readings: readings, inDoubt: true})
}

func (p *MCPPolicy) check(use mcpUse) []call.Finding {
	if len(use.readings) == 0 {
		return nil
	}
	if server, ok := use.anyOf(p.BlockedServers); ok {
		return use.refuse(call.CodeServerBlocked, "mcp_registry."+server, "the MCP server %.80q is blocked; do without it", server)
	}
	if server, ok := use.anyOf(p.HeldServers); ok {
		return use.refuse(call.CodeServerHeld, "mcp_registry."+server, "the MCP server %.80q is waiting for review; ask the policy's owner to approve it", server)
	}
	if server, ok := use.outside(p.ApprovedServers); ok && p.DefaultPolicy == "deny" {
		return use.refuse(call.CodeServerNotApproved, "mcpDefaultPolicy", "the MCP server %.80q is not approved; ask the policy's owner to approve it", server)
	}
	if server, tool, ok := use.anyToolOf(p.DisabledTools); ok {
		return use.refuse(call.CodeToolDisabled, "mcp_registry."+server+"."+tool, "the tool %.80q of the MCP server %.80q is disabled; do without it", tool, server)
	}
	if server, ok := use.outside(p.AllowedServers); ok && p.AllowedServers != nil {
		return use.refuse(call.CodeServerNotAllowed, allowlistRuleID, "the MCP server %.80q is not on the allowlist; ask the policy's owner to add it", server)
	}
	return nil
}

func refuse(code call.Code, ruleID, format string, args ...any) []call.Finding {
	return []call.Finding{{Level: call.Block, Code: code, RuleID: ruleID, Reason: fmt.Sprintf(format, args...)}}
}

// readMCPName returns each way to cut a name, shortest server first; none if it
// is not an MCP tool's.
func readMCPName(name string) (readings []call.Reading) {
	const longestServer = 1 << 10 // bounds the work on a name that is all separators
	rest, ok := strings.CutPrefix(name, mcpPrefix)
	for i := 0; ok && i < len(rest) && (i <= longestServer || len(readings) == 0); i++ {
		if tool, found := strings.CutPrefix(rest[i:], mcpSeparator); found {
			readings = append(readings, call.Reading{Server: rest[:i], Tool: tool})
		}
	}
	return readings
}

// CheckMCP judges an MCP tool by the snapshot's registry and allowlist. An
// unverified snapshot refuses them all.
func (s *Snapshot) CheckMCP(tool string) []call.Finding {
	return s.checkMCP(mcpUse{readings: readMCPName(tool)})
}

// CheckMCPReadings is [Snapshot.CheckMCP] for a tool whose name leaves its server in doubt.
func (s *Snapshot) CheckMCPReadings(readings []call.Reading) []call.Finding {
	return s.checkMCP(mcpUse{readings: readings, inDoubt: true})
}

func (s *Snapshot) checkMCP(use mcpUse) []call.Finding {
	f := s.inForce
	if len(use.readings) == 0 || f == nil && !s.unverified() {
		return nil
	}
	if s.unverified() {
		findings := refuse(call.CodeSnapshotUnverified, "policy_snapshot", "no MCP tool can be used until the user mends this: %s", s.problem)
		findings[0].Source = s.source.Path
		return findings
	}
	findings := f.mcpPolicy().check(use)
	for i := range findings {
		finding := &findings[i]
		finding.Source = f.place(f.mcpRegistry.line)
		if finding.RuleID == allowlistRuleID {
			finding.Source = f.place(f.mcpAllowlist.line)
			if f.allowlistShadows() {
				finding.Level = call.Shadow
			}
		}
	}
	return findings
}

func (f *file) allowlistShadows() bool { return strings.HasPrefix(f.mcpAllowlist.value, "shadow\t") }

func (f *file) decodeMCP() *MCPPolicy {
	registry := f.mcpRegistry.object()
	p := &MCPPolicy{
		DefaultPolicy:   registry.Get("defaultPolicy").Text(),
		ApprovedServers: stringsIn(registry.Get("approvedServers")),
		BlockedServers:  stringsIn(registry.Get("blockedServers")),
		HeldServers:     stringsIn(registry.Get("heldServers")),
		DisabledTools:   map[string][]string{},
	}
	if disabled := registry.Get("disabledTools"); disabled.IsObject() {
		for tools := range disabled.Items() {
			p.DisabledTools[tools.Name()] = stringsIn(tools)
		}
	}
	if columns := strings.Split(f.mcpAllowlist.value, "\t"); len(columns) == 2 {
		p.AllowedServers = slices.DeleteFunc(strings.Split(columns[1], ","), func(name string) bool { return name == "" })
	}
	return p
}
