package team

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/testtool"
)

func builtIn() []string {
	return []string{"destructive.db.drop", "destructive.git.reset_hard", "secrets.value"}
}

func parse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := Parse("team.yaml", text, builtIn())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheServersKeys(t *testing.T) {
	t.Parallel()
	if p := parse(t, ""); p.Mode != "TRANSPARENT" || p.BypassEnabled || p.ApprovalTTL != 10*time.Minute || p.SSO.Check("Bash", nil) != nil {
		t.Errorf("the defaults are %+v", p)
	}
	p := parse(t, "\uFEFFinterventionMode: OPAQUE\r\nreviewHoldBypassEnabled: true\r\nreviewHoldBypassTtlMinutes: 45\r\n"+
		"ssoGroupPolicy: {highRiskTools: [deploy], requiredGroups: [sre]}\r\n")
	if p.Mode != "OPAQUE" || !p.BypassEnabled || p.ApprovalTTL != 45*time.Minute {
		t.Errorf("got %+v", p)
	}
	if p.SSO.Check("mcp__ops__deploy", []string{"web"}) == nil || p.SSO.Check("mcp__ops__deploy", []string{"web", "sre"}) != nil {
		t.Error("only the required group should be cleared")
	}
}

func TestABadFileIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"\ninterventionMode: opaque":                    `team.yaml:2: interventionMode cannot be "opaque"; did you mean "OPAQUE"?`,
		"reviewHoldBypassEnabled: maybe":                "team.yaml:1: reviewHoldBypassEnabled must be true or false",
		"ssoGroupPolicy: {highRisk: [x]}":               `unknown key "highRisk"`,
		"ssoGroupPolicy: [x]":                           "must be made of",
		`ssoGroupPolicy: {highRiskTools: ["mcp__a_*"]}`: "exact tool names",
		"\xff\xfev\x00":                                 "save it as UTF-8",
		strings.Repeat("#\n", maxText):                  "over the limit of 2 MiB",
	} {
		if _, err := Parse("team.yaml", text, builtIn()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

// A sample is a call, as an SDK gate sees it, and whether a rule's translation should match it.
type sample struct {
	ToolPattern, ArgPattern, Tool, Input string
	Want                                 bool
}

func samples(t *testing.T) (all []sample) {
	t.Helper()
	// Each call is a command, or a tool and its arguments.
	for _, c := range []struct {
		matchers    string
		hit, missed []string
	}{
		{"command: git commit --no-verify", []string{
			"git commit --no-verify", `git commit -m "fix (x)" --no-verify`, "cd a && git -C b commit --no-verify -m x", "ls\ngit commit \\\n --no-verify",
			"sudo A=1 /usr/bin/git commit --no-verify; ls", `run_shell_command {"command":"git commit --no-verify"}`,
		}, []string{
			"git commit -m x", `echo "git commit --no-verify"`, "git commit; echo --no-verify", "git push --no-verify", "git commit --no-verify-ssl",
			"git log --grep commit --no-verify", "gitk commit --no-verify", `Write {"content":"x; git commit --no-verify"}`,
		}},
		{"command: [rm -rf, helm rollback]", []string{"rm -fr x", "rm -r x -f", "helm -n web rollback api"}, []string{"rm -r x", "helm history api", "helm list; rollback"}},
		{"command: psql --dbname=prod*", []string{"psql --dbname prod_eu", `psql -c x --dbname="prod"`}, []string{"psql --dbname=test", "psql prod"}},
		{"command: RAILS_ENV=production rake db:drop", []string{"RAILS_ENV=production rake db:drop"}, []string{"RAILS_ENV=test rake db:drop"}},
		{"command: terraform apply, where: prod", []string{"terraform apply -var env=prod"}, []string{"terraform apply", "terraform plan -var env=prod"}},
		{`tools: ["mcp__mail__*"], where: '"to":"(?!.*@example\.com)'`, []string{`mcp__Mail__send {"to":"a@example.org"}`},
			[]string{`mcp__mail__send {"to":"a@example.com"}`, `mcp__gmail__send {"to":"a@example.org"}`}},
		{"tools: [bash]", []string{"ls"}, []string{`BashOutput {}`}},
		{"where: internal", []string{`WebFetch {"url":"internal"}`}, []string{"ls"}},
		{`writes: ["db/migrations/**", "*.{pem,key}", "v[0-9]/?.é"]`, []string{
			`Write {"file_path":"/p/db/migrations/1.sql"}`, `MultiEdit {"file_path":"db/migrations/a/b"}`, `Edit {"path":"x/a.key"}`, `Write {"path":"v1/a.é"}`,
		}, []string{
			`Read {"file_path":"/p/db/migrations/1.sql"}`, `Write {"file_path":"mydb/migrations/1"}`, `Write {"file_path":"a.keys","content":"a.key"}`,
		}},
		{`writes: a.txt, tools: ["*"]`, []string{`Write {"path":"a.txt"}`}, []string{`Read {"path":"a.txt"}`}},
	} {
		rule := parse(t, "rules: [{id: r, action: hold, "+c.matchers+"}]").Register().Rules[0]
		for i, text := range slices.Concat(c.hit, c.missed) {
			tool, input, isTool := strings.Cut(text, " {")
			if input = "{" + input; !isTool {
				tool, input = "Bash", string(call.NewObject(call.NewString(text).Named("command")).AppendJSON(nil))
			}
			all = append(all, sample{rule.ToolPattern, rule.ArgPattern, tool, input, i < len(c.hit)})
		}
	}
	return all
}

func TestTheRegisterMatchesWhatARuleMeans(t *testing.T) {
	t.Parallel()
	matches := func(source, text string) bool {
		matched, err := pattern.New(source, false).Match(t.Context(), pattern.NewText(text))
		if err != nil {
			t.Fatal(err)
		}
		return matched
	}
	for _, s := range samples(t) {
		if got := matches(s.ToolPattern, s.Tool) && matches(s.ArgPattern, s.Input); got != s.Want {
			t.Errorf("%s %s: got %v from %s", s.Tool, s.Input, got, s.ArgPattern)
		}
	}
}

func TestTheSDKsLanguagesReadThePatternsAlike(t *testing.T) {
	t.Parallel()
	all, err := json.Marshal(samples(t))
	if err != nil {
		t.Fatal(err)
	}
	for program, args := range map[string][]string{
		"python3": {"-W", "error", "-c", `import json, re, sys
for s in json.load(sys.stdin.buffer):
    if bool(re.search(s["ToolPattern"], s["Tool"]) and re.search(s["ArgPattern"], s["Input"])) != s["Want"]: print(s)`},
		"node": {"-e", `for (const s of JSON.parse(require("fs").readFileSync(0, "utf8")))
  if ((RegExp(s.ToolPattern).test(s.Tool) && RegExp(s.ArgPattern).test(s.Input)) !== s.Want) console.log(s)`},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			command := exec.Command(testtool.Require(t, program), args...)
			command.Stdin = strings.NewReader(string(all))
			if out, err := command.CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}

const mixed = `builtin: {destructive.db: block}
rules:
  - {id: prod, action: block, actions: deploy, context: prod*}
  - {id: releases, action: ask, actions: [publish, release]}
  - {id: payments, action: block, actions: payment}
  - {id: joined-block, action: block, actions: deploy, command: helm}
  - {id: joined-hold, action: hold, actions: deploy, command: helm}
  - {id: migrations, action: block, writes: db/**}
  - {id: no-skip, action: block, command: git commit --no-verify}
  - {id: purge, action: block, command: shopctl purge}
  - {id: mail, action: warn, tools: mcp__mail__*}
allow:
  - {rule: purge, context: dev}
`

func TestEachRuleGoesWhereItCanBeSaid(t *testing.T) {
	t.Parallel()
	p := parse(t, mixed)
	resolved := p.Resolve("ws", controlplane.Principal{})
	var got []string
	for _, r := range p.Register().Rules {
		got = append(got, "register "+r.ID+" "+r.Action)
	}
	for _, r := range slices.Concat(resolved.HoldRules, p.sdk.others) {
		got = append(got, fmt.Sprintf("line %s %s %q", r.ID, r.Severity, r.Source))
	}
	for _, r := range p.HookGateRules().Files[0].Rules {
		got = append(got, "hook gate "+r.ID)
	}
	for _, gap := range p.Gaps() {
		got = append(got, fmt.Sprint("gap on line ", gap.Line))
	}
	want := []string{
		"register migrations block", "register no-skip block", "register purge block", "register mail warn",
		`line sop.releases hold " (action:publish|action:release) "`, `line sop.payments block " (action:payment) "`,
		`line sop.no-skip block "git commit --no-verify"`, `line sop.purge block "shopctl purge"`,
		"hook gate sop.payments", "hook gate sop.joined-block", "hook gate sop.no-skip",
		"gap on line 1", "gap on line 3", "gap on line 7", "gap on line 8", "gap on line 13",
	}
	if !slices.Equal(got, want) || !resolved.SQLDropStrictBlock {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestNoRuleThatNeedsItsArgumentsBecomesALineForAWholeTool(t *testing.T) {
	t.Parallel()
	draft, warnings := parse(t, mixed).Resolve("ws", controlplane.Principal{}).Compile(controlplane.Reviews{}, time.Now())
	for _, line := range draft.ForOthers {
		if line.Subject == "tool" {
			t.Errorf("got %+v", line)
		}
	}
	if len(draft.Lines)+len(warnings) > 0 {
		t.Errorf("our own gate gets %v, and is warned of %v", draft.Lines, warnings)
	}
}

func TestASilentTeamStopsNoSDKGate(t *testing.T) {
	t.Parallel()
	p := parse(t, mixed+"interventionMode: SILENT_LOG\n")
	if slices.ContainsFunc(p.Register().Rules, func(r controlplane.SOPRule) bool { return r.Action != "warn" }) || len(p.sdk.others) > 0 ||
		slices.ContainsFunc(p.sdk.holds, func(r controlplane.HoldRule) bool { return r.Severity != "shadow" }) {
		t.Errorf("got %+v", p.sdk)
	}
}

func TestAnEmptyAllowlistStillAdmitsNoServer(t *testing.T) {
	t.Parallel()
	registry := parse(t, "mcp: {approvedServers: [github], allowedServers: []}").Resolve("ws", controlplane.Principal{}).MCPRegistry
	if registry.Check("mcp__github__list") == nil {
		t.Errorf("got %+v", registry)
	}
}

func TestAScopeIsGivenWholeOrNamedAsMissing(t *testing.T) {
	t.Parallel()
	for paths, want := range map[string]string{
		`[src/**, "app/[id]", .]`: `"scopePaths":["src","app/[id]","/"]`,
		`[src, "*.md"]`:           "",
		`[src, ~/notes]`:          "",
		`[src, /srv]`:             "",
		`[../shared]`:             "",
	} {
		p := parse(t, "scope_paths: "+paths)
		records := p.Resolve("ws", controlplane.Principal{}).GateRecords
		if len(records)+len(p.Gaps()) != 1 || (len(records) == 1) != (want != "") || want != "" && !strings.Contains(string(records[0].Payload), want) {
			t.Errorf("%s: got %s, %v", paths, records, p.Gaps())
		}
	}
}
