package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/store/storetest"
	"intutic-gate/internal/testtool"
)

// sdk runs one of the scripts in testdata/sdk with the real Intutic Python SDK.
func (m machine) sdk(script string, args ...string) string {
	m.Helper()
	path, _ := filepath.Abs(filepath.Join("testdata", "sdk", script))
	cmd := m.command(testtool.Require(m.T, "intutic-clawde-python"), append([]string{path}, args...)...)
	cmd.Stderr = m.Output()
	out, err := cmd.Output()
	if err != nil {
		m.Fatalf("%s: %v", script, err)
	}
	return string(out)
}

type sdkAnswer struct {
	Code     string `json:"code"`
	Reason   string `json:"reason"`
	HoldID   string `json:"holdId"`
	Snapshot string `json:"snapshot"`
}

func (m machine) guard(tool, input, code, reason string) (answer sdkAnswer) {
	m.Helper()
	out := m.sdk("guard.py", tool, input)
	if json.Unmarshal([]byte(out), &answer) != nil || answer.Code != code || !strings.Contains(answer.Reason, reason) {
		m.Fatalf("%s %s: got %s; want %s %s", tool, input, out, code, reason)
	}
	return answer
}

func TestThePythonSDKWorksAgainstServe(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "intutic-clawde-python")
	p := startPlane(t, storetest.SQLite(t), `version: 1
reviewHoldBypassEnabled: true
rules:
  - {id: no-mail, action: block, reason: No outside mail, tools: [send_mail], where: '"to":"(?!.*@example\.com)'}
  - {id: no-skip, action: block, reason: Hooks must run, command: git commit --no-verify}
  - {id: refunds, action: hold, reason: Refunds are reviewed, tools: [refund]}
  - {id: releases, action: hold, reason: Releases are reviewed, actions: [publish]}
mcp: {blockedServers: [pastebin]}
`)
	ann, bo := p.join("ann", "DEVELOPER"), p.join("bo", "EM")
	if err := os.Remove(filepath.Join(ann.home, ".intutic", "hooks", "policy-snapshot.rules")); err != nil {
		t.Fatal(err)
	}
	const token, refund = "ghp_" + "Zq8rT2mXv9Lk4Wb7Nc1Yd5Hs3Jf6Gp0AeU2x", `{"order":"Zoë's <1>","amount":12.50,"id":9007199254740993}`
	ann.guard("shell", `{"command":"git status"}`, "ALLOWED", "")
	ann.guard("send_mail", `{"to":"a@elsewhere.test"}`, "SOP_RULE", "[sop:no-mail] No outside mail")
	ann.guard("send_mail", `{"to":"a@example.com","body":"`+token+`"}`, "HOOK_GATE", "secrets.value")
	ann.guard("shell", `{"command":"git commit --no-'verify'"}`, "HOOK_GATE", "Hooks must run")
	ann.guard("mcp__pastebin__put", `{}`, "SERVER_BLOCKED", "pastebin")

	first, second := ann.guard("refund", refund, "HELD", "Refunds are reviewed"), ann.guard("refund", refund, "HELD", "")
	ann.gate(1, "OWNER, ADMIN or EM", "", "decision", "approve", first.HoldID)
	bo.gate(0, `(?s)Zoë's <1>.*retry`, "", "decision", "approve", second.HoldID)
	bo.guard("refund", refund, "HELD", "")
	ann.guard("refund", `{"order":"another"}`, "HELD", "")
	ann.guard("refund", refund, "ALLOWED", "")
	ann.guard("refund", refund, "HELD", "")

	var arrived []string
	for _, e := range slices.Backward(p.events()) {
		if e.Member == "ann" && e.Kind != controlplane.SnapshotAbsent {
			arrived = append(arrived, strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.RuleID)))
		}
		if strings.Contains(e.Input+e.Reason, token) {
			t.Errorf("the secret was stored: %+v", e)
		}
	}
	want := []string{
		"hold_approved_bypass_used", "tool_allowed", "tool_allowed", "tool_blocked mcp_registry.pastebin", "tool_blocked secrets.value",
		"tool_blocked sop.no-mail", "tool_blocked sop.no-skip", "tool_held sop.refunds", "tool_held sop.refunds", "tool_held sop.refunds", "tool_held sop.refunds",
	}
	if slices.Sort(arrived); !slices.Equal(arrived, want) {
		t.Errorf("the events that arrived are\n%q, want\n%q", arrived, want)
	}

	// A rule on actions reaches the SDK only in a snapshot.
	ann.guard("shell", `{"command":"npm publish"}`, "ALLOWED", "")
	ann.gate(0, "Wrote", "", "policy", "sync")
	held := ann.guard("shell", `{"command":"npm publish"}`, "HELD", "Releases are reviewed")
	if held.Snapshot != "ok" {
		t.Errorf("the SDK finds the snapshot %s", held.Snapshot)
	}
	bo.gate(0, "", "", "decision", "approve", held.HoldID)
	ann.guard("shell", `{"command":"npm publish"}`, "ALLOWED", "")
}

func TestBothGatesFollowAPlanThatWasApprovedOnServe(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "intutic-clawde-python")
	p := startPlane(t, storetest.SQLite(t), "version: 1\nplan_approval: strict\n")
	ann, bo := p.join("ann", "ADMIN"), p.join("bo", "EM")
	const session = "--session-id=sdk-session"
	ann.guard("Bash", `{"command":"make"}`, "PLAN_NOT_APPROVED", "")
	ann.gate(2, "PLAN_NOT_APPROVED", bashCall("make"), "check", session)
	id := ann.gate(0, `plan_\w+`, "- {tool: Bash, command: make}", "plan", "capture", session)
	ann.guard("Bash", `{"command":"make"}`, "PLAN_NOT_APPROVED", "")
	ann.gate(1, "their own", "", "plan", "approve", id)
	bo.gate(0, "", "", "plan", "approve", id)
	ann.guard("Bash", `{"command":"make"}`, "ALLOWED", "")
	ann.guard("send_mail", `{}`, "OFF_PLAN", "")
	ann.gate(0, "^$", bashCall("make"), "check", session)
	ann.gate(2, "OFF_PLAN", bashCall("npm install"), "check", session)
	bo.gate(0, "", "", "plan", "reject", id)
	ann.guard("Bash", `{"command":"make"}`, "PLAN_NOT_APPROVED", "")
}

// TestThePythonSDKDiffersFromTheVectorsOnlyWhereWeMeanTo compares with a list in which each line has its reason.
func TestThePythonSDKDiffersFromTheVectorsOnlyWhereWeMeanTo(t *testing.T) {
	t.Parallel()
	vectors, _ := filepath.Abs("testdata/vectors")
	got, want := newMachine(t).sdk("vectors.py", vectors), ""
	for line := range strings.Lines(readText(t, "testdata/sdk/differences.txt")) {
		if !strings.HasPrefix(line, "#") {
			want += line
		}
	}
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
