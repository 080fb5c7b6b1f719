package eval

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
)

func TestEveryAnswerOfTheHookGate(t *testing.T) {
	t.Parallel()
	const (
		allowed     = ""
		unavailable = `{"allowed":false,"code":"GOVERNANCE_UNAVAILABLE","reason":"DLP is down","decisionId":"hgd_1"}`
	)
	for _, c := range []struct {
		status       int
		body         string
		closed, open call.Code
		says         string
	}{
		{200, `{"allowed":true,"decisionId":"hgd_1"}`, allowed, allowed, ""},
		{200, `{"allowed":true,"degraded":true,"code":"GOVERNANCE_UNAVAILABLE","reason":"r","decisionId":"hgd_1"}`, allowed, allowed, ""},
		{200, `{"allowed":false,"reason":"No exports","ruleId":"dlp.1","decisionId":"hgd_1"}`, "HOOK_GATE", "HOOK_GATE", "No exports [dlp.1]"},
		{200, `{"allowed":false}`, "HOOK_GATE", "HOOK_GATE", "policy does not allow"},
		{200, `{"allowed":false,"reason":7,"code":[]}`, "HOOK_GATE", "HOOK_GATE", ""},
		{200, `{"allowed":false,"code":"HELD"}`, "HOOK_GATE", "HOOK_GATE", ""},
		{200, `{"allowed":false,"code":"SERVER_BLOCKED"}`, "SERVER_BLOCKED", "SERVER_BLOCKED", ""},
		{200, `{"allowed":false,"code":"SERVER_HELD"}`, "SERVER_HELD", "SERVER_HELD", ""},
		{200, `{"allowed":false,"code":"SERVER_NOT_APPROVED"}`, "SERVER_NOT_APPROVED", "SERVER_NOT_APPROVED", ""},
		{200, `{"allowed":false,"code":"SERVER_NOT_ALLOWED"}`, "SERVER_NOT_ALLOWED", "SERVER_NOT_ALLOWED", ""},
		{200, `{"allowed":false,"code":"TOOL_DISABLED"}`, "TOOL_DISABLED", "TOOL_DISABLED", ""},
		{200, `{"allowed":false,"code":"INSUFFICIENT_SCOPE"}`, "INSUFFICIENT_SCOPE", "INSUFFICIENT_SCOPE", ""},
		{400, ``, "HOOK_GATE", "HOOK_GATE", "400"},
		{400, `{"allowed":false,"code":"INVALID_REQUEST","reason":"toolName is too long"}`, "HOOK_GATE", "HOOK_GATE", "toolName is too long"},
		{403, `{"code":"INSUFFICIENT_SCOPE","detail":"read only","requiredScopes":["gateway:use"]}`, "INSUFFICIENT_SCOPE", "INSUFFICIENT_SCOPE", "read only; the user needs a key with the scope gateway:use"},
		{403, `{"code":"INSUFFICIENT_SCOPE","requiredScopes":7}`, "INSUFFICIENT_SCOPE", "INSUFFICIENT_SCOPE", ""},
		{403, unavailable, "HOOK_GATE", allowed, "DLP is down"},
		{503, unavailable, "HOOK_GATE", allowed, "DLP is down"},
		{200, unavailable, "HOOK_GATE", allowed, "DLP is down"},
		{401, `{"error":"Unauthorized"}`, "HOOK_GATE", allowed, "intutic-gate login"},
		{403, `{"allowed":false,"reason":"policy"}`, "HOOK_GATE", allowed, "403"},
		{404, ``, "HOOK_GATE", allowed, "404"},
		{429, `{}`, "HOOK_GATE", allowed, "429"},
		{500, `{"allowed":true}`, "HOOK_GATE", allowed, "500"},
		{307, ``, "HOOK_GATE", allowed, "follows no redirect"},
		{204, ``, "HOOK_GATE", allowed, "did not answer as a control plane"},
		{200, `<html>Sign in</html>`, "HOOK_GATE", allowed, "did not answer as a control plane"},
		{200, `{"allowed":"true"}`, "HOOK_GATE", allowed, ""},
		{200, `{"allowed":1}`, "HOOK_GATE", allowed, ""},
		{200, `{"allowed":true`, "HOOK_GATE", allowed, ""},
		{200, `[true]`, "HOOK_GATE", allowed, ""},
		{200, `null`, "HOOK_GATE", allowed, ""},
		{0, `down`, "HOOK_GATE", allowed, "cannot be reached"},
	} {
		j := newJoined(t)
		j.answer(controlplane.RouteHookGate, c.status, c.body)
		for failClosed, want := range map[bool]call.Code{true: c.closed, false: c.open} {
			j.config.Remote.FailClosed = failClosed
			j.server.SetDown(c.body == "down")
			v := j.decide(j.bash("ls"))
			if v.Code != want || v.Allowed() != (want == allowed) || !v.Allowed() && !strings.Contains(v.Reason, c.says) {
				t.Errorf("%d %s, fail-closed %v: got %+v", c.status, c.body, failClosed, v)
			}
			j.server.SetDown(false)
			// The id of a non-verdict is kept only when it blocks.
			wantID := strings.Contains(c.body, "hgd_1") && (c.body != unavailable || failClosed)
			if e := j.lastEvent(); (e.GateDecisionID == "hgd_1") != wantID || (e.Event == controlplane.ToolAllowed) != v.Allowed() {
				t.Errorf("%d %s, fail-closed %v: the event is %+v", c.status, c.body, failClosed, e)
			}
		}
	}
}

func TestASilentControlPlaneGivesItsVerdictBeforeTheDeadline(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ timeout, deadline time.Duration }{
		"a short time-out":             {50 * time.Millisecond, time.Minute},
		"a time-out past the deadline": {time.Hour, 5 * time.Second},
	} {
		for failClosed, want := range map[bool]call.Code{true: "HOOK_GATE", false: ""} {
			t.Run(name+" "+cmp.Or(string(want), "allowed"), func(t *testing.T) {
				t.Parallel()
				j := newJoined(t)
				j.server.Script(controlplane.RouteHookGate, controlplanetest.Answer{Delay: time.Hour})
				j.server.Script(controlplane.RouteSOPRules, controlplanetest.Answer{Delay: time.Hour})
				j.config.Remote.FailClosed, j.config.Remote.Client = failClosed, j.config.Remote.Client.WithTimeout(c.timeout)
				d := New(j.config).EvaluateWithin(Budget{Start: time.Now(), Limit: c.deadline}, Deciding, func() (*call.Call, error) { return j.bash("ls"), nil })
				if d.Verdict.Code != want {
					t.Errorf("got %+v", d.Verdict)
				}
			})
		}
	}
}

func TestTheHookGateGetsTheCallAndItsRefusalKeepsItsIDs(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.answer(controlplane.RouteHookGate, 200, `{"allowed":false,"reason":"No","incidentId":"inc_9","decisionId":"hgd_9"}`)
	c := j.tool("mcp_wiki_save", `{"z":"<é>","a":1}`)
	c.SessionID, c.Aliases = strings.Repeat("s", 65), []string{"mcp__wiki__save"}
	if v := j.decide(c); v.IncidentID != "inc_9" || v.DecisionID != "hgd_9" {
		t.Errorf("got %+v", v)
	}
	want := `{"toolName":"mcp__wiki__save","toolInput":{"z":"<é>","a":1},"workspaceId":"ws_test","sessionId":"` + controlplane.WireID(c.SessionID) + `","harnessType":"generic"}`
	if got := j.asked(controlplane.RouteHookGate); len(got) != 1 || got[0] != want {
		t.Errorf("asked %q", got)
	}
}

func TestWhatTheHookGateIsNotAskedAbout(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.decide(j.bash("git reset --hard"))
	j.decide(j.tool("read_file", `{"path":"a"}`))
	j.decide(&call.Call{Tool: "Bash", Dir: j.project, Ran: true})
	if requests := j.server.Requests(); len(requests) > 0 {
		t.Errorf("asked %+v", requests)
	}
	j.config.Remote.UseHookGate, j.config.Remote.UseSOPRules = false, false
	if v := j.decide(j.bash("ls")); !v.Allowed() || len(j.server.Requests()) > 0 || j.lastEvent().Event != controlplane.ToolAllowed {
		t.Errorf("with both tiers off: %+v", v)
	}
}

func TestExplainingLeavesNoTrace(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.config.SessionID = ""
	j.answer(controlplane.RouteSOPRules, 200, `[{"id":"ls","toolPattern":"Bash","action":"block"}]`)
	d := New(j.config).Evaluate(t.Context(), j.bash("ls"), Explaining)
	if _, err := os.Stat(j.config.StateDir); err == nil || d.Verdict.RuleID != "sop.ls" || len(j.server.Requests()) != 1 {
		t.Errorf("got %+v after %+v", d.Verdict, j.server.Requests())
	}
}

func TestAControlPlaneNeedsASession(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.config.SessionID, j.config.Remote.FailClosed = "", false
	if v := j.decide(j.bash("ls")); v.Code != call.CodeMisconfigured || !strings.Contains(v.Reason, "INTUTIC_SESSION_ID") {
		t.Errorf("got %+v", v)
	}
}

func TestObservingLetsEveryAnswerPass(t *testing.T) {
	t.Parallel()
	for _, status := range []int{200, 400, 500} {
		j := newJoined(t)
		j.config.Observe = true
		j.answer(controlplane.RouteHookGate, status, `{"allowed":false}`)
		if v := j.decide(j.bash("ls")); !v.Allowed() || kinds(j.events()) != "snapshot_absent tool_flagged tool_allowed" {
			t.Errorf("%d: got %+v", status, v)
		}
	}
}
