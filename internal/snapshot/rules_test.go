package snapshot

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"intutic-gate/internal/call"
)

func TestRuleLines(t *testing.T) {
	t.Parallel()
	subject := Subject{Tools: []string{"exec", "Bash"}, Commands: []string{"ls a", "b"}, Input: func() string { return `{"k":1}` }}
	for _, c := range []struct{ lines, want string }{
		{"a→block→-→tool→r→ Bash ", "a"},
		{"a→block→-→command→r→ b ", "a"},
		{`a→block→-→command→r→a\s+b`, ""},
		{"a→block→-→content→r→ ls ", "a"},
		{"a→block→-→target→r→.*", "a"},
		{"a→hold→-→any→r→ls\nb→warn→-→any→r→ls\nc→block→-→any→r→ls\nd→block→-→any→r→ls", "a b c"},
		{"a→block→-→tool→r→Bash→" + b64(`"k":1`) + "→later", "a"},
		{"a→block→-→tool→r→Bash→" + b64(`"k":2`), ""},
		{"a→block→-→tool→r→Bash→" + b64(`absent(`), "a"},
		{"a→block→-→tool→r→Bash→not base64", "a"},
		{"a→block→-→phrase→r→ls a→" + b64(`"k":2`), ""},
		{"a→block→-→phrase→r→ls a|(", ""},
		{"a→block→-→phrase→r→ls a\na→block→-→action→r→(", "a"},
	} {
		if got := ruleIDs(t, Load(sourceOf(t, signed(c.lines))), subject); got != c.want {
			t.Errorf("%q gave %q; want %q", c.lines, got, c.want)
		}
	}
}

func TestTheInputIsSerialisedOnlyIfNeeded(t *testing.T) {
	t.Parallel()
	s := Load(sourceOf(t, signed("a→block→-→tool→r→ Mail →"+b64("x"))))
	ruleIDs(t, s, Subject{Tools: []string{"Bash"}, Input: func() string { t.Error("it was serialised"); return "" }})
}

func TestADeadlineNamesTheRuleUnlessOpaque(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for text, named := range map[string]bool{signed(haltRule): true, guarded(): false} {
		_, err := Load(sourceOf(t, text)).CheckRules(ctx, Subject{Commands: []string{"poweroff"}})
		if err == nil || call.Refusal(err).Code != call.CodeDeadline || strings.Contains(err.Error(), "[halt]") != named {
			t.Errorf("got %v; want the rule named: %v", err, named)
		}
	}
}

func TestRulesAndWarningsNameTheirLines(t *testing.T) {
	t.Parallel()
	path := vector("lines.rules")
	s := Load(Source{Path: path})
	rules, warnings := s.Rules(), s.Warnings()
	if want := (Rule{"sop.note_pip", call.Warn, "command", "Package install noted", path + ":5"}); len(rules) != 16 || rules[0] != want {
		t.Errorf("got %+v", rules)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], ":10: rule sop.bad_clause") || !strings.Contains(warnings[1], ":22: rule sop.bad_source") {
		t.Errorf("got %q", warnings)
	}
}

func TestOddMCPNamesDoNotSlipThrough(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		policy     MCPPolicy
		tool, want string
	}{
		{MCPPolicy{}, "mcp____x", ""},
		{MCPPolicy{DefaultPolicy: "deny"}, "mcp____x", "mcpDefaultPolicy"},
		{MCPPolicy{AllowedServers: []string{}}, "mcp____x", "mcp_allowlist"},
		{MCPPolicy{BlockedServers: []string{"a__b"}}, "mcp__a__b__c", "mcp_registry.a__b"},
		{MCPPolicy{BlockedServers: []string{"a__b"}}, "mcp__a__b", ""},
		{MCPPolicy{HeldServers: []string{"a_"}}, "mcp__a___c", "mcp_registry.a_"},
		{MCPPolicy{DisabledTools: map[string][]string{"a__b": {"c"}}}, "mcp__a__b__c", "mcp_registry.a__b.c"},
		{MCPPolicy{DefaultPolicy: "deny", ApprovedServers: []string{"a__b"}}, "mcp__a__b__c", "mcpDefaultPolicy"},
	} {
		if got := ids(c.policy.Check(c.tool)); got != c.want {
			t.Errorf("%+v on %s gave %q; want %q", c.policy, c.tool, got, c.want)
		}
	}
}

func TestMCPRecords(t *testing.T) {
	t.Parallel()
	for lines, want := range map[string]string{
		"@mcp_allowlist→block→":                              "mcp_allowlist",
		"@mcp_allowlist→block→b, a":                          "mcp_allowlist",
		"@mcp_allowlist→block→b→c":                           "",
		"@mcp_allowlist→block→b\n@mcp_allowlist→block→a":     "",
		"@mcp_registry→" + b64(`{"blockedServers":[1,"a"]}`): "mcp_registry.a",
		"@mcp_registry→" + b64(`{"blockedServers":"a"}`):     "",
		"@mcp_registry→damaged":                              "",
	} {
		if got := ids(Load(sourceOf(t, signed(lines))).CheckMCP("mcp__a__x")); got != want {
			t.Errorf("%q gave %q; want %q", lines, got, want)
		}
	}
}

func thousandRules() string {
	shapes := []string{
		"block→-→command→%s→ (terraform|tofu) .*destroy-%d ",
		"warn→i→command→%s→ git push .*release-%[2]d| git tag v%[2]d ",
		"block→i→target→%s→secrets/team-%d/.*\\.(pem|key)",
		"hold→i→tool→%s→ (Deploy%[2]d|mcp__.+__Deploy%[2]d) ",
		"block→-→any→%s→ledger-%d\\.db",
		"hold→i→action→%s→ (action:custom_%d) ",
		"block→i→phrase→%s→drop table t%[2]d|truncate table t%[2]d",
		"block→-→tool→%s→ (Bash) →%.0[2]d",
	}
	lines := make([]string, 1000)
	for i := range lines {
		line := fmt.Sprintf(shapes[i%len(shapes)], "This change needs a review by its owners", i)
		if before, ok := strings.CutSuffix(line, fmt.Sprint("→", i)); ok {
			line = before + "→" + b64(fmt.Sprintf(`^(?=[\s\S]*helm\ rollback\ app%d)(?![\s\S]*\-\-dry\-run)`, i))
		}
		lines[i] = fmt.Sprintf("sop.rule_%d→%s", i, line)
	}
	return signed(lines...)
}

func BenchmarkThousandRules(b *testing.B) {
	src := sourceOf(b, thousandRules())
	subject := Subject{Tools: []string{"Bash"}, Commands: []string{"git status"}, Input: func() string { return `{"command":"git status"}` }}
	must(b, Load(src).Keep())
	b.ReportAllocs()
	for b.Loop() {
		s := Load(src)
		if findings, err := s.CheckRules(b.Context(), subject); findings != nil || err != nil || s.State() != OK {
			b.Fatal(findings, err, s.Problem())
		}
		must(b, s.Keep())
	}
}
