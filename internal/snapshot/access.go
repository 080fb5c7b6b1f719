package snapshot

import (
	"maps"
	"slices"
	"strings"

	"intutic-gate/internal/call"
)

// AccessRules describes the SSO and MCP records in force, each with its settings as the reason.
func (s *Snapshot) AccessRules() []Rule {
	f := s.inForce
	if f == nil {
		return nil
	}
	var rules []Rule
	add := func(id string, level call.Level, line int, settings string) {
		if settings != "" {
			rules = append(rules, Rule{ID: id, Level: level, Reason: settings, Source: f.place(line)})
		}
	}
	if p := f.ssoPolicy(); p != nil {
		add("sso_group", call.Block, f.sso.line, Describe(map[string][]string{
			"highRiskTools": p.highRiskTools, "requiredGroups": p.requiredGroups, "requireOboFor": p.requireOboFor,
		}))
	}
	registry, level := *f.mcpPolicy(), call.Block
	allowlist := MCPPolicy{AllowedServers: registry.AllowedServers}
	if registry.AllowedServers = nil; f.allowlistShadows() {
		level = call.Shadow
	}
	add("mcp_registry", call.Block, f.mcpRegistry.line, registry.Describe())
	add(allowlistRuleID, level, f.mcpAllowlist.line, allowlist.Describe())
	return rules
}

// Describe returns the policy's settings for a person to read.
func (p *MCPPolicy) Describe() string {
	settings := map[string][]string{
		"defaultPolicy": {p.DefaultPolicy}, "approvedServers": p.ApprovedServers, "blockedServers": p.BlockedServers,
		"heldServers": p.HeldServers, "allowedServers": p.AllowedServers,
	}
	if p.AllowedServers != nil && len(p.AllowedServers) == 0 {
		settings["allowedServers"] = []string{"(none)"}
	}
	for server, tools := range p.DisabledTools {
		settings["disabledTools."+server] = tools
	}
	return Describe(settings)
}

// Describe joins the settings that have a value.
func Describe(settings map[string][]string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if value := strings.Join(settings[key], ", "); value != "" {
			parts = append(parts, key+": "+value)
		}
	}
	return strings.Join(parts, "; ")
}
