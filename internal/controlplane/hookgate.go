package controlplane

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// A GateRequest puts one call to the hook gate. Its arguments are not redacted:
// looking for secrets in them is the hook gate's job.
type GateRequest struct {
	ToolName    string         `json:"toolName"`
	ToolInput   jsontext.Value `json:"toolInput,omitzero"`
	WorkspaceID string         `json:"workspaceId,omitempty"`
	SessionID   string         `json:"sessionId"`
	HarnessType string         `json:"harnessType,omitempty"`
}

// A GateAnswer is the hook gate's verdict.
type GateAnswer struct {
	Allowed bool `json:"allowed"`
	// Degraded marks a call that was allowed although a check could not run.
	Degraded   bool   `json:"degraded,omitzero"`
	Code       string `json:"code,omitempty"`
	Reason     string `json:"reason,omitempty"`
	RuleID     string `json:"ruleId,omitempty"`
	IncidentID string `json:"incidentId,omitempty"`
	DecisionID string `json:"decisionId,omitempty"`
}

// HookGate asks about a call. An error means that there is no verdict; the
// answer then holds at most a DecisionID. A request that the server rejects as
// invalid, or for the key's scope, is a refusal and not an error.
func (c *Client) HookGate(ctx context.Context, r GateRequest) (GateAnswer, error) {
	r.WorkspaceID, r.SessionID, r.HarnessType = c.account.WorkspaceID, WireID(r.SessionID), WireID(r.HarnessType)
	body, err := c.fetch(ctx, request{route: RouteHookGate, body: r})
	if rejected, ok := errors.AsType[*StatusError](err); ok {
		switch {
		case rejected.Status == http.StatusBadRequest:
			return GateAnswer{Code: CodeInvalidRequest, Reason: rejected.Error()}, nil
		case rejected.Code == CodeInsufficientScope:
			return GateAnswer{Code: CodeInsufficientScope, Reason: rejected.Error()}, nil
		}
		return GateAnswer{DecisionID: rejected.DecisionID}, err
	}
	if err != nil {
		return GateAnswer{}, err
	}
	// Each field is read alone, so that an odd one cannot turn a refusal into an outage.
	object, err := call.ParseLenient(body)
	allowed := string(object.Get("allowed").AppendJSON(nil))
	if err != nil || allowed != "true" && allowed != "false" {
		return GateAnswer{}, c.garbled()
	}
	const longestID, longestReason = 256, 2000
	text := func(key string, limit int) string {
		return call.Shorten(c.account.WithoutKey(object.Get(key).Text()), limit)
	}
	answer := GateAnswer{
		Allowed: allowed == "true", Degraded: object.Get("degraded").IsTrue(), Code: text("code", longestID), Reason: text("reason", longestReason),
		RuleID: text("ruleId", longestID), IncidentID: text("incidentId", longestID), DecisionID: text("decisionId", longestID),
	}
	if !answer.Allowed && answer.Code == CodeUnavailable {
		return GateAnswer{DecisionID: answer.DecisionID}, errors.New("the control plane could not run its checks: " + answer.Reason)
	}
	return answer, nil
}

// RefusalCode returns the code that the gate gives an answer that does not allow.
func (a GateAnswer) RefusalCode() call.Code {
	switch code := call.Code(a.Code); code {
	case call.CodeServerBlocked, call.CodeServerHeld, call.CodeServerNotApproved, call.CodeServerNotAllowed, call.CodeToolDisabled, CodeInsufficientScope:
		return code
	}
	return CodeHookGate
}

// The codes of the refusals that come from a control plane.
const (
	CodeHookGate call.Code = "HOOK_GATE"
	CodeSOPRule  call.Code = "SOP_RULE"
)
