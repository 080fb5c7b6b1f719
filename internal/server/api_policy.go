package server

import (
	"context"
	"strings"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/snapshot"
)

func emailOf(key *ledger.Key) string {
	if strings.Contains(key.Member, "@") {
		return key.Member
	}
	return ""
}

func (s *Server) whoAmI(_ context.Context, r request) (any, error) {
	return controlplane.Member{
		MemberID: r.key.Member, WorkspaceID: s.Workspace, OrgID: s.Workspace, Email: emailOf(r.key), DisplayName: r.key.Member,
		Role: string(r.key.Role), IsActive: true, CreatedAt: controlplane.Time(r.key.CreatedAt),
	}, nil
}

// proxyFields are the settings of Intutic's MCP proxy, which expects them in both
// of the policy's routes. A team's file has none of them.
type proxyFields struct {
	AllowedTools      []string          `json:"allowedTools"`
	Descriptions      map[string]string `json:"toolDescriptionOverrides"`
	InjectionPatterns []string          `json:"mcpInjectionPatterns"`
	Budgets           struct {
		Budgets   []string `json:"budgets"`
		WarnAtPct int      `json:"warnAtPct"`
	} `json:"mcpBudgets"`
	PIIDetectors *[]string `json:"piiDetectors"`
	WasmRules    []string  `json:"wasmRules"`
}

func (s *Server) sopRules(ctx context.Context, r request) (any, error) {
	inForce := s.latestPolicy(ctx).inForce
	resolved := inForce.Resolve(s.Workspace, principalOf(r.key))
	return struct {
		controlplane.Register
		AllowedServers []string                `json:"allowedServers"`
		MCPRegistry    *snapshot.MCPPolicy     `json:"mcpRegistry"`
		SSOGroupPolicy *snapshot.SSOPolicy     `json:"ssoGroupPolicy"`
		Principal      *controlplane.Principal `json:"principal"`
		proxyFields
	}{inForce.Register(), resolved.AllowedServers, resolved.MCPRegistry, resolved.SSOGroupPolicy, resolved.Principal, proxyFields{}}, nil
}

func principalOf(key *ledger.Key) controlplane.Principal {
	return controlplane.Principal{MemberID: key.Member, Email: emailOf(key), Role: string(key.Role), SSOGroups: key.Groups}
}

func (s *Server) resolvePolicy(ctx context.Context, r request) (any, error) {
	return struct {
		controlplane.Policy
		RevertHolds []string `json:"revertHolds"`
		proxyFields
	}{Policy: s.latestPolicy(ctx).inForce.Resolve(s.Workspace, principalOf(r.key))}, nil
}

// syncConfig lists no SOP texts, since the whole policy is in [Server.resolvePolicy]'s answer.
func (s *Server) syncConfig(context.Context, request) (any, error) {
	return controlplane.SyncConfig{WorkspaceID: s.Workspace}, nil
}
