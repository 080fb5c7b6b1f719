package controlplane

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestWhatAPolicyCompilesTo(t *testing.T) {
	t.Parallel()
	const (
		block = `"sopRules":[{"id":"a","toolPattern":"^Bash$","action":"block","reason":"one\ttwo\nthree"}]`
		plan  = `"gateRecords":[{"sopId":"s","kind":"plan_approval","rollout":"enforce","payload":{"v":1,"ref":"s#plan_approval:1","sopTitle":"T","mode":"strict"}}]`
	)
	// Each case is a policy's members, text that its snapshot has and lacks, and its warning.
	for _, c := range [][4]string{
		{block, "\nsop.a\tblock\t-\ttool\tone two three\t (Bash) \n", "@gate_policy", ""},
		{block + `,"interventionMode":"SILENT_LOG"`, "\nsop.a\tshadow\t", "\tblock\t", ""},
		{`"interventionMode":"OPAQUE"`, "\n@intervention_mode\tOPAQUE\n", "sop.", ""},
		{`"sopRules":[{"id":"a","toolPattern":"Bash","action":"warn"},{"id":"b","toolPattern":"Bash","action":"warn","origin":"guardrail"}]`, "\nsop.b\twarn\t", "sop.a", ""},
		{`"sopRules":[{"id":"a","toolPattern":"\\w+Edit","action":"block"}]`, "", "sop.a", `the escape \w`},
		{`"sopRules":[{"id":"a","toolPattern":"(","action":"block"}]`, "", "sop.a", "its tool pattern is"},
		{`"sqlDropStrictBlock":true,"allowedServers":[]`, "\ndestructive.sql_drop\tblock\t", "@mcp_allowlist", ""},
		{plan, "\n@rule\tplan_approval-fallback:1@043a718774c5\tplan_approval\tenforce\t", "\tshadow\t", ""},
		{plan, "\nplan_approval-fallback:1@043a718774c5\tblock\t", "\tshadow\t", ""},
		{plan + `,"interventionMode":"SILENT_LOG"`, "\n@rule\t-\tplan_approval\tshadow\t", "fallback", ""},
		{`"decideRules":[{}]`, "", "@decide", "decide rules"},
	} {
		var p Policy
		if err := json.Unmarshal([]byte("{"+c[0]+"}"), &p); err != nil {
			t.Fatal(err)
		}
		draft, warnings := p.Compile(Reviews{}, time.Now())
		text, err := draft.Encode()
		warned := strings.Join(warnings, "\n")
		if err != nil || !strings.Contains(string(text), c[1]) || strings.Contains(string(text), c[2]) || !strings.Contains(warned, c[3]) || c[3] == "" && warned != "" {
			t.Errorf("%s: got %v, %q and\n%s", c[0], err, warned, text)
		}
	}
}
