package snapshot

import (
	"slices"
	"strings"

	"intutic-gate/internal/call"
)

const ssoRulePrefix = "sso_group."

type ssoPolicy struct {
	highRiskTools, requiredGroups, requireOboFor []string
	// memberGroups is empty if the member is unknown.
	memberGroups []string
}

func (p *SSOPolicy) withMember(groups []string) *ssoPolicy {
	return &ssoPolicy{highRiskTools: p.HighRiskTools, requiredGroups: p.RequiredGroups, requireOboFor: p.RequireOboFor, memberGroups: groups}
}

// Check refuses a tool that a member of these groups is not cleared for. A nil policy clears everybody.
func (p *SSOPolicy) Check(tool string, groups []string) []call.Finding {
	if p == nil {
		return nil
	}
	if id, reason := p.withMember(groups).refusal(tool, true); id != "" {
		return refuse(call.CodeSSOGroup, id, "%s", reason)
	}
	return nil
}

func (f *file) decodeSSO() *ssoPolicy {
	payload := f.sso.object()
	policy := payload.Get("policy")
	if !policy.IsObject() || !payload.Get("issuedAt").IsString() {
		return nil
	}
	p := &ssoPolicy{
		highRiskTools:  stringsIn(policy.Get("highRiskTools")),
		requiredGroups: stringsIn(policy.Get("requiredGroups")),
		requireOboFor:  stringsIn(policy.Get("requireOboFor")),
	}
	if member := payload.Get("member"); member.Get("memberId").IsString() {
		p.memberGroups = stringsIn(member.Get("ssoGroups"))
	}
	return p
}

// CheckSSO refuses a tool that the member's SSO groups do not clear. While the
// snapshot is unverified, the policies of the file and of the kept copy both
// apply, and clear nobody.
func (s *Snapshot) CheckSSO(tool string) []call.Finding {
	for _, f := range [...]*file{s.rejected, s.inForce} {
		if f == nil || f.ssoPolicy() == nil {
			continue
		}
		if id, reason := f.ssoPolicy().refusal(tool, !s.unverified()); id != "" {
			return []call.Finding{{Level: call.Block, Code: call.CodeSSOGroup, RuleID: id, Reason: reason, Source: f.place(f.sso.line)}}
		}
	}
	return nil
}

// refusal returns no rule id if the tool may be used.
func (p *ssoPolicy) refusal(tool string, verified bool) (ruleID, reason string) {
	if entry, ok := entryFor(p.requireOboFor, tool); ok {
		return ssoRuleID("require_obo.", entry), entry + " needs an on-behalf-of sign-in, which this gate cannot give; ask the user to run it"
	}
	entry, ok := entryFor(p.highRiskTools, tool)
	switch {
	case !ok:
		return "", ""
	case !verified:
		reason = " is limited to certain SSO groups, and membership is unknown while the policy snapshot is unverified; ask the user to run `intutic-gate doctor`"
	case len(p.requiredGroups) == 0:
		reason = " is high-risk, and no SSO group is cleared for it; ask a workspace admin"
	case slices.ContainsFunc(p.requiredGroups, func(group string) bool { return slices.Contains(p.memberGroups, group) }):
		return "", ""
	default:
		reason = " is limited to the SSO groups " + strings.Join(p.requiredGroups, ", ") + "; ask one of their members, or a workspace admin"
	}
	return ssoRuleID("high_risk.", entry), entry + reason
}

// entryFor finds the tool in a list, where a bare name covers it on every MCP server.
func entryFor(list []string, tool string) (string, bool) {
	if slices.Contains(list, tool) {
		return tool, true
	}
	if rest, ok := strings.CutPrefix(tool, mcpPrefix); ok {
		for _, entry := range list {
			if !strings.HasPrefix(entry, mcpPrefix) && strings.HasSuffix(rest, mcpSeparator+entry) {
				return entry, true
			}
		}
	}
	return "", false
}

func ssoRuleID(kind, entry string) string {
	return ssoRulePrefix + kind + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(".:-", r) {
			return r
		}
		return '_'
	}, entry)
}
