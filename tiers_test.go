package main

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decoding gives a tool other names, so the vectors must hold from outside too.
func TestTierVectorsHoldAsPlainCalls(t *testing.T) {
	t.Parallel()
	read := func(name string) []byte {
		text, err := os.ReadFile("testdata/vectors/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var cases []struct {
		Name, Snapshot, Workspace, Tool string
		Input, Env, Session             jsontext.Value
		Expect                          struct{ Code string }
	}
	if err := json.Unmarshal(read("tiers.json"), &cases, json.MatchCaseInsensitiveNames(true)); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		if c.Snapshot == "" || c.Env != nil || c.Session != nil {
			continue
		}
		d := newDesk(t, map[string]string{homePolicy: "builtin: {'*': off}", ".intutic/hooks/policy-snapshot.rules": string(read("snapshot/" + c.Snapshot))})
		d.expect(c.Name, `{"tool":"`+c.Tool+`","input":`+string(c.Input)+`}`, c.Expect.Code, "--workspace-id", c.Workspace)
	}
}
