package team

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/testtool"
)

// judgeWithSDK prints the refusal code, or "allowed", for each line of a tool and its arguments.
const judgeWithSDK = `import json, sys
from intutic_clawde.gate import Gate, GateConfig, IntuticGateRefusal
gate = Gate(GateConfig(workspace_id="ws_test"))
for line in sys.stdin:
    tool, arguments = line.split(" ", 1)
    try:
        gate.guard(tool, json.loads(arguments))
        print("allowed")
    except IntuticGateRefusal as refusal:
        print(refusal.code)
`

func TestTheIntuticSDKEnforcesATeamsSnapshot(t *testing.T) {
	t.Parallel()
	python := testtool.Require(t, "intutic-clawde-python")
	resolved, err := json.Marshal(parse(t, `
rules:
  - {id: releases, action: hold, actions: [publish, release]}
  - {id: no-skip, action: block, command: git commit --no-verify}
  - {id: mail, action: block, tools: mcp__mail__*, where: '"to":"(?!.*@example\.com)'}
scope_paths: [src/**, ./docs/]
requires_before: action:run_tests[ok] -> action:deploy
mcp: {blockedServers: [pastebin]}
ssoGroupPolicy: {highRiskTools: [restart, scale], requiredGroups: [sre]}
`).Resolve("ws_test", controlplane.Principal{MemberID: "m", SSOGroups: []string{"web"}}))
	if err != nil {
		t.Fatal(err)
	}
	s := newSyncing(t, string(resolved))
	s.LocalReviews = []string{"NotebookEdit"}
	s.mustRun()
	var calls, want strings.Builder
	for _, c := range [][2]string{
		{`Bash {"command":"git commit -m x"}`, "allowed"},
		{`Bash {"command":"git commit --no-verify"}`, "SNAPSHOT"},
		{`Bash {"command":"npm publish"}`, "HELD"},
		{`Write {"file_path":"src/a.go"}`, "allowed"},
		{`Write {"file_path":"docs/a.md"}`, "allowed"},
		{`Write {"file_path":"go.mod"}`, "OUT_OF_SCOPE"},
		{`Bash {"command":"git push"}`, "PREREQUISITE_UNMET"},
		{`NotebookEdit {}`, "HELD"},
		{`mcp__mail__send {"to":"a@example.com"}`, "allowed"},
		{`mcp__mail__send {"to":"a@example.org"}`, "SNAPSHOT"},
		{`mcp__pastebin__post {}`, "SERVER_BLOCKED"},
		{`mcp__ops__restart {}`, "SSO_GROUP"},
	} {
		calls.WriteString(c[0] + "\n")
		want.WriteString(c[1] + "\n")
	}
	sdk := exec.Command(python, "-c", judgeWithSDK)
	sdk.Dir, sdk.Env, sdk.Stdin = s.StateDir, []string{"HOME=" + s.StateDir, "INTUTIC_SNAPSHOT_RULES=" + s.SnapshotPath}, strings.NewReader(calls.String())
	if got, err := sdk.Output(); err != nil || string(got) != want.String() {
		t.Errorf("%v: got\n%swant\n%s", err, got, &want)
	}
}
