package server

import (
	"context"
	"strings"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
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

func (s *Server) sopRules(ctx context.Context, _ request) (any, error) {
	return s.latestPolicy(ctx).inForce.Register(), nil
}

func (s *Server) resolvePolicy(ctx context.Context, r request) (any, error) {
	member := controlplane.Principal{MemberID: r.key.Member, Email: emailOf(r.key), Role: string(r.key.Role), SSOGroups: r.key.Groups}
	return s.latestPolicy(ctx).inForce.Resolve(s.Workspace, member), nil
}

// syncConfig lists no SOP texts, since the whole policy is in [Server.resolvePolicy]'s answer.
func (s *Server) syncConfig(context.Context, request) (any, error) {
	return controlplane.SyncConfig{WorkspaceID: s.Workspace}, nil
}
