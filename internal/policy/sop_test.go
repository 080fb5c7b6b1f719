package policy

import (
	"fmt"
	"strings"
	"testing"
)

func sopRules(text string) string {
	rules, problems := ReadSOP("s.md", text).Rules()
	var lines []string
	for _, problem := range problems {
		lines = append(lines, problem.String())
	}
	for _, rule := range rules {
		lines = append(lines, fmt.Sprint(rule.Level, " ", strings.TrimPrefix(rule.ID, "sop.")))
	}
	return strings.Join(lines, ", ")
}

func TestSOPFrontMatter(t *testing.T) {
	t.Parallel()
	const both = "hold local.review_before.action:deploy, hold local.review_before.Write"
	for _, c := range [][2]string{
		{"review_before: action:deploy, Write", both},
		{"title: Deploys: how\nreview_before: [\"action:deploy\", 'Write'] # why", both},
		{"review_before:\n  - action:deploy\n\n  # files\n  - Write\nowner: ops", both},
		{"review_before:\n- action:deploy\n- Write\ntags:\n- Bash", both},
		{"review_before: [\n  action:deploy,\n  Write,\n]", both},
		{"review_before: action:deploy\nreview_before: Write", both},
		{"Review-Before: action:deploy, Write\nMode: shadow", both},
		{"deny_tools: WebFetch", "block local.deny_tools.WebFetch"},
		{"deny_tools: WebFetch\nmode: SHADOW", "shadow local.deny_tools.WebFetch"},
		{"deny_tools: WebFetch\nmeta:\n  mode: shadow", "block local.deny_tools.WebFetch"},
		{"deny_tools: WebFetch\nintutic_enforced: false", ""},
		{"closed_lanes: irreversible\nopen_actions: action:publish, payment", "hold lane.irreversible.action:destroy, hold lane.irreversible.action:force_push"},
		{"closed_lanes: irreversable", `s.md:2: closed_lanes cannot hold "irreversable"; did you mean "irreversible"?`},
		{"reviewbefore: Write", `s.md:2: the key "reviewbefore" is ignored; did you mean "review_before"?`},
		{"review_before: deploy", "s.md:2: deploy names a tool here; write action:deploy for the action, hold local.review_before.deploy"},
		{"allow_commands: ls, pwd", "s.md:2: this gate does not enforce allow_commands; write a rule in policy.yaml for it"},
		{"title: Notes\nmodel: any", ""},
	} {
		text := "---\n" + c[0] + "\n---\n# Body\ndeny_tools: Bash\n"
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := sopRules(saved); got != c[1] {
				t.Errorf("%q: got %q, want %q", saved, got, c[1])
			}
		}
	}
	if got := sopRules("---\ndeny_tools: Bash\n"); !strings.Contains(got, "s.md:1: the front matter that starts here never ends") {
		t.Errorf("open front matter: got %q", got)
	}
}

func FuzzSOP(f *testing.F) {
	f.Add("---\nreview_before:\n  - action:deploy\ndeny_tools: [a,\n b]\nclosed_lanes: irreversible\nrisk_tier: high\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		rules, problems := ReadSOP("s.md", text).Rules()
		for _, rule := range rules {
			if len(problems) == 0 && rule.isEmpty() {
				t.Errorf("%s would match every call", rule.ID)
			}
		}
	})
}
