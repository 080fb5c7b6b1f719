package eval

import (
	"os"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
)

const noRollback = `{"id":"rollback","toolPattern":"^Bash$","argPattern":"rollback(?!.*--dry-run)","action":"block","reason":"Ask the on-call"}`

func TestTheRegistersMostSevereMatchDecides(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.answer(controlplane.RouteSOPRules, 200, `{"rules":[
		{"id":"note","toolPattern":"Bash","argPattern":"pip","action":"warn","reason":"Noted"},
		{"id":"review","toolPattern":"Bash","argPattern":"shopctl","action":"REQUIRE_APPROVAL","reason":"Reviewed"},
		`+noRollback+`,
		{"id":"second","toolPattern":"Bash","argPattern":"rollback now","action":"block"},
		{"sopId":7,"tool_pattern":"Mail","arg_pattern":"\"to\":\"<é>\",\"cc\"","action":"block"},
		{"id":"broken","toolPattern":"Bash","argPattern":"(","action":"block"},
		{"id":"unknown","toolPattern":"Bash","action":"explode"}, {"id":"nameless","action":"block"}, 3]}`)
	aliased := j.tool("run_shell_command", `{"command":"shopctl rollback"}`)
	aliased.Aliases = []string{"Bash"}
	for _, c := range []struct {
		call   *call.Call
		code   call.Code
		ruleID string
	}{
		{j.bash("ls"), "", ""},
		{j.bash("pip list"), "", ""},
		{j.bash("shopctl rollback now"), "SOP_RULE", "sop.rollback"},
		{j.bash("shopctl rollback --dry-run"), "HELD", "sop.review"},
		{j.bash("echo ROLLBACK"), "", ""},
		{aliased, "SOP_RULE", "sop.rollback"},
		{j.tool("SendMailNow", `{"to":"<é>","cc":1}`), "SOP_RULE", "sop.7"},
		{j.tool("SendMailNow", `{"cc":1,"to":"<é>"}`), "", ""},
	} {
		if v := j.decide(c.call); v.Code != c.code || v.RuleID != c.ruleID {
			t.Errorf("%s: got %+v", c.call.Serialised(), v)
		}
	}
	if v := j.decide(j.bash("shopctl rollback")); v.Reason != "[sop:rollback] Ask the on-call" {
		t.Errorf("the reason is %q", v.Reason)
	}
	if events := j.events(); events[1].ToolName != "sop_rules" || !strings.HasSuffix(events[1].Reason, "skipped: sop.broken") {
		t.Errorf("the broken rule is reported as %+v", events[1])
	}
	if fetches, asks := len(j.asked(controlplane.RouteSOPRules)), len(j.asked(controlplane.RouteHookGate)); fetches != 1 || asks != 4 {
		t.Errorf("%d fetches, and %d calls reached the hook gate", fetches, asks)
	}
}

func TestTheLastGoodRulesOutlastEveryFailure(t *testing.T) {
	t.Parallel()
	for _, failure := range []controlplanetest.Answer{{Status: 401}, {Status: 403}, {Status: 429}, {Status: 500}, {Status: 200, Body: "<html>"}, {Status: 200, Body: `{"ok":true}`}} {
		j := newJoined(t)
		blocked := func() bool { return j.decide(j.bash("shopctl rollback")).RuleID == "sop.rollback" }
		j.server.Script(controlplane.RouteSOPRules, failure)
		if v := j.decide(j.bash("shopctl rollback")); !v.Allowed() {
			t.Errorf("%+v: with no rules yet, got %+v", failure, v)
		}
		j.answer(controlplane.RouteSOPRules, 200, "["+noRollback+"]")
		if !blocked() {
			t.Errorf("%+v: the rules were not asked for again", failure)
		}
		j.server.Script(controlplane.RouteSOPRules, failure)
		for range 3 {
			j.now = j.now.Add(time.Minute)
			if asking, cached := blocked(), blocked(); !asking || !cached {
				t.Errorf("%+v: the rule was lost", failure)
			}
		}
		if got, fetches := kinds(j.events()), len(j.asked(controlplane.RouteSOPRules)); strings.Count(got, "tool_flagged") != 1 || fetches != 5 {
			t.Errorf("%+v: %d fetches, events %s", failure, fetches, got)
		}
		j.answer(controlplane.RouteSOPRules, 200, "[]")
		if j.now = j.now.Add(registerRetry); blocked() {
			t.Errorf("%+v: a withdrawn rule still applies", failure)
		}
	}
}

func TestWhatMakesCachedRulesStale(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*joined){
		"time":             func(j *joined) { j.now = j.now.Add(registerTTL) },
		"a clock set back": func(j *joined) { j.now = j.now.Add(-time.Hour) },
		"a damaged cache":  func(j *joined) { _ = os.WriteFile(New(j.config).registerFile(), []byte(`{"rules":[`), 0o600) },
		"another key": func(j *joined) {
			j.config.Remote.Client = controlplane.NewClient(j.server.Account(controlplanetest.AdminKey), time.Minute)
		},
	} {
		j := newJoined(t)
		j.decide(j.bash("ls"))
		j.answer(controlplane.RouteSOPRules, 200, "["+noRollback+"]")
		change(j)
		if v := j.decide(j.bash("shopctl rollback")); v.RuleID != "sop.rollback" || j.lastEvent().GateDecisionID != "" {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestStaleRulesAreFetchedBesideTheHookGate(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.decide(j.bash("ls"))
	j.now = j.now.Add(registerTTL)
	j.server.Script(controlplane.RouteSOPRules, controlplanetest.Answer{Delay: time.Hour})
	verdict := make(chan call.Verdict)
	go func() { verdict <- j.decide(j.bash("ls")) }()
	// The register does not answer, so the hook gate is asked now or only after a time-out.
	for giveUp := time.Now().Add(20 * time.Second); len(j.asked(controlplane.RouteHookGate)) < 2 || len(j.asked(controlplane.RouteSOPRules)) < 2; time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Error("the hook gate waits for the register")
			break
		}
	}
	j.server.Close()
	<-verdict
}

func TestTheRegisterSetsOpaqueWhereThereIsNoSnapshot(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.answer(controlplane.RouteSOPRules, 200, `{"interventionMode":"OPAQUE","rules":[`+noRollback+`]}`)
	if v := j.decide(j.bash("shopctl rollback")); v.Code != "SOP_RULE" || v.RuleID != "" || v.Reason != opaqueReason {
		t.Errorf("got %+v", v)
	}
	if e := j.lastEvent(); e.Reason != "[sop:rollback] Ask the on-call" {
		t.Errorf("the event says %q", e.Reason)
	}
	j.answer(controlplane.RouteHookGate, 401, "")
	if v := j.decide(j.bash("ls")); !strings.Contains(v.Reason, "intutic-gate login") {
		t.Errorf("an outage is hidden: %+v", v)
	}
	j.writeSnapshot()
	if v := j.decide(j.bash("shopctl rollback")); v.RuleID != "sop.rollback" {
		t.Errorf("with a snapshot, got %+v", v)
	}
}
