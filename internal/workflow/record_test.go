package workflow

import (
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"intutic-gate/internal/call"
)

func record(kind, payload string) string {
	return kind + "-fallback:2@0123456789ab\t" + kind + "\tenforce\t" + base64.StdEncoding.EncodeToString([]byte(payload))
}

func TestARuleSurvivesItsRecord(t *testing.T) {
	t.Parallel()
	for _, rule := range []Rule{
		{Kind: PlanApproval}, {Kind: PlanApproval, Strict: true, Title: "Stay on plan"}, {Kind: ScopePaths, Paths: []string{"app/", "docs/**"}},
		{Kind: RequiresBefore, Then: "action:deploy"}, {Kind: RequiresBefore, Then: "Promote", Adjacent: true},
	} {
		rule.Level = call.Block
		kind := rule.Kind.RecordKind()
		got, fallbackID, ok := DecodeRecord(record(kind, string(rule.Payload("local:a#b.md#"+kind+":2"))))
		if !ok || !reflect.DeepEqual(got, rule) || fallbackID != kind+"-fallback:2@0123456789ab" {
			t.Errorf("got %+v with %q, want %+v", got, fallbackID, rule)
		}
	}
}

func TestARecordThatIsNotUnderstoodInFullIsLeftToItsFallback(t *testing.T) {
	t.Parallel()
	const kind = "requires_outcome"
	const payload = `{"adjacent":false,"first":"action:run_tests","qualifier":"ok","ref":"s#requires_outcome:2","sopTitle":"T","then":"Ship","v":1}`
	sound := record(kind, payload)
	if _, _, ok := DecodeRecord(sound); !ok {
		t.Fatal("the sound record does not decode")
	}
	flawed := []string{
		sound + "\tmore", sound + "\r", strings.Replace(sound, "enforce", "shadow", 1), strings.Replace(sound, "enforce", "later", 1),
		strings.Replace(sound, ":2@", ":3@", 1), strings.Replace(sound, "ab\t", "AB\t", 1), record("scope_paths", payload), record(kind, "null"),
		record("scope_paths", `{"ref":"s#scope_paths:2","scopePaths":[],"sopTitle":"","v":1}`),
		record("scope_paths", `{"ref":"s#scope_paths:2","scopePaths":["a",null],"sopTitle":"","v":1}`),
		record("plan_approval", `{"mode":"Strict","ref":"s#plan_approval:2","sopTitle":"","v":1}`),
	}
	for old, replacements := range map[string][]string{
		`"v":1`: {`"v":2`, `"V":1`, `"v":1,"v":1`, `"v":1,"mode":""`, `"v":"1"`}, `false`: {`null`, `0`}, `"ok"`: {`"any"`},
		`"T"`: {`null`, `"a\tb"`, `"` + strings.Repeat("é", 81) + `"`, "\"\xff\""}, `s#`: {`#`}, `:2"`: {`:02"`, `:+2"`},
		`Ship`: {`action:run_tests`, `action:teleport`, `9lives`, `a b`, ``},
	} {
		for _, replacement := range replacements {
			flawed = append(flawed, record(kind, strings.Replace(payload, old, replacement, 1)))
		}
	}
	for _, text := range flawed {
		if rule, _, ok := DecodeRecord(text); ok {
			t.Errorf("%q decodes as %+v", text, rule)
		}
	}
}
