package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/server/ledger"
)

// gateDecisionPrefix starts the id of each of the hook gate's verdicts.
const gateDecisionPrefix = "hgd_"

// answerHookGate refuses with a 200 or a 400 only. Any other status is an outage
// to a gate, which may then run the call.
func (s *Server) answerHookGate(w http.ResponseWriter, r *http.Request) {
	key, err := s.admit(r, writers)
	if err != nil {
		s.writeProblem(w, r, err)
		return
	}
	incoming, asSent, err := readCall(request{r, w, key})
	if err != nil {
		_, reason := s.explain(w, r, err)
		writeJSON(w, http.StatusBadRequest, controlplane.GateAnswer{Code: controlplane.CodeInvalidRequest, Reason: reason})
		return
	}
	decisionID, d := ledger.NewID(gateDecisionPrefix), s.judge(incoming, key)
	if d.Verdict.Allowed() {
		switch holdID, err := s.sharedApproval(r, key.Member, incoming.Tool, asSent); {
		case err != nil:
			s.writeProblem(w, r, err)
			return
		case holdID == "":
			// This is nearly every answer, and needs no encoder. The gate's own event reports the call.
			writeJSONText(w, http.StatusOK, []byte(`{"allowed":true,"decisionId":"`+decisionID+`"}`))
			return
		default:
			d.Verdict = call.Refusal(call.Fail(controlplane.CodeHookGate,
				"another call has just used the approval of %s, which was for one call; if this one must run too, retry it to ask again", holdID))
		}
	}
	writeJSON(w, http.StatusOK, controlplane.GateAnswer{
		Code: string(d.Verdict.Code), Reason: d.Verdict.Reason, RuleID: d.Verdict.RuleID,
		DecisionID: decisionID, IncidentID: s.fileRefusal(decisionID, incoming, key, d),
	})
}

// readCall also returns the arguments as they were sent, which is how the sender hashes them.
func readCall(r request) (c *call.Call, asSent *call.Value, err error) {
	body, err := r.body()
	if err != nil {
		return nil, nil, err
	}
	object, err := call.Parse(body)
	if err != nil {
		return nil, nil, unreadable(err)
	}
	c = &call.Call{
		Tool: object.Get("toolName", "tool_name", "tool").Text(), Input: object.Get("toolInput", "tool_input", "input", "arguments"),
		SessionID: object.Get("sessionId", "session_id").Text(), Harness: object.Get("harnessType", "harness_type", "harness").Text(),
	}
	if c.Tool == "" || len(c.Tool) > longestKey {
		return nil, nil, invalid("the body must be a JSON object whose toolName has 1 to %d bytes", longestKey)
	}
	asSent = c.Input
	return c, asSent, unreadable(harness.ReadRelayed(c))
}

// unreadable turns the failure to read a call, if any, into the refusal of the request.
func unreadable(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*call.Failure](err); ok {
		return invalid("%s", failure.Reason)
	}
	return invalid("%v", err)
}

// judge turns a panic into a refusal, where a dropped connection would be no verdict.
func (s *Server) judge(incoming *call.Call, key *ledger.Key) (d *eval.Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("the hook gate crashed", "member", key.Member, "cause", cause)
			d = eval.Failed(fmt.Errorf("%v", cause))
		}
	}()
	return s.hookGate.Evaluate(context.Background(), incoming, eval.Served{Policy: s.policy.state.Load().inForce, Groups: key.Groups})
}

// fileRefusal records a refusal at once, since a client may never report it. It
// returns the incident's id, or "" if the database failed: the refusal stands either way.
func (s *Server) fileRefusal(decisionID string, incoming *call.Call, key *ledger.Key, d *eval.Decision) string {
	report := controlplane.Event{
		Event: controlplane.ToolBlocked, ToolName: incoming.Tool, Reason: d.Verdict.Reason, SessionID: incoming.SessionID,
		HarnessType: incoming.Harness, GateSource: "sdk", GateDecisionID: decisionID,
	}
	event := s.newEvent(report)
	if f := d.Deciding; f != nil {
		event.Reason, event.RuleID = cleanText(f.Reason), cleanName(f.RuleID) // in full, even under OPAQUE
	}
	if d.Call != nil && d.Verdict.Code != call.CodeTooLarge {
		event.Input = string(s.redact(incoming.Tool, incoming.Input))
	}
	ctx, cancel := context.WithTimeout(context.Background(), eval.HookGateBudget)
	defer cancel()
	if _, err := s.Ledger.AddEvents(ctx, key.Member, []*ledger.Event{event}); err != nil {
		s.Log.Error("a refusal by the hook gate was not recorded", "error", err)
		return ""
	}
	return event.ID
}
