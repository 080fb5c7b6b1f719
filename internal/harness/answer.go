package harness

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// An Answer is what the gate's process prints. The zero Answer is silence,
// which leaves the call to the harness's own permissions.
type Answer struct {
	Stdout []byte
	Stderr string
	// Refuses asks for the exit status that stops the call.
	Refuses bool
}

// A refusal is the object that every refusal prints.
type refusal struct {
	ID *call.Value `json:"id,omitzero"`
	// Decision is "block" for a hold too: any other word runs the call on Gemini.
	Decision   string          `json:"decision"`
	Code       call.Code       `json:"code"`
	RuleID     string          `json:"ruleId,omitempty"`
	Reason     string          `json:"reason"`
	Message    string          `json:"message"`
	HoldID     string          `json:"holdId,omitempty"`
	IncidentID string          `json:"incidentId,omitempty"`
	Scope      call.Scope      `json:"scope,omitzero"`
	Evidence   []call.Evidence `json:"evidence,omitempty"`
	DecisionID string          `json:"decisionId,omitempty"`
}

// A hookRefusal adds the keys that each harness looks for.
type hookRefusal struct {
	refusal
	PermissionDecision       string `json:"permissionDecision"`
	PermissionDecisionReason string `json:"permissionDecisionReason"`
	Permission               string `json:"permission"`
	UserMessage              string `json:"user_message"`
	AgentMessage             string `json:"agent_message"`
	Cancel                   bool   `json:"cancel"`
	ErrorMessage             string `json:"errorMessage"`
}

func newRefusal(v call.Verdict) refusal {
	return refusal{
		Decision: "block", Code: v.Code, RuleID: v.RuleID, Reason: v.Reason, Message: v.Message(), HoldID: v.HoldID,
		IncidentID: v.IncidentID, Scope: v.Scope, Evidence: v.Evidence, DecisionID: v.DecisionID,
	}
}

// hookAnswer refuses in the three ways at once that harnesses honour: the exit
// status, the message on stderr, and one object on stdout.
func hookAnswer(v call.Verdict) Answer {
	if v.Allowed() {
		return Answer{}
	}
	message := v.Message()
	object := hookRefusal{newRefusal(v), "deny", message, "deny", message, message, true, message}
	object.Reason = message
	return Answer{Stdout: jsonLine(object), Stderr: message + "\n", Refuses: true}
}

// An ask has the harness put the call to a person. It takes no key of ours.
type ask struct {
	HookEventName            string `json:"hookEventName,omitempty"`
	PermissionDecision       string `json:"permissionDecision"`
	PermissionDecisionReason string `json:"permissionDecisionReason"`
}

func newAsk(v call.Verdict) ask {
	// A prompt makes no hold, so it must not send anyone looking for one.
	reason := strings.TrimPrefix(v.Reason, "HELD for approval: ")
	return ask{PermissionDecision: "ask", PermissionDecisionReason: "[Intutic Governance] Approval needed: " + reason}
}

// nestedAskAnswer is [hookAnswer] for the harnesses that prompt as Claude Code does.
func nestedAskAnswer(v call.Verdict) Answer {
	if v.Level != call.Ask {
		return hookAnswer(v)
	}
	output := newAsk(v)
	output.HookEventName = "PreToolUse"
	return Answer{Stdout: jsonLine(struct {
		Output ask `json:"hookSpecificOutput"`
	}{output})}
}

// Line words the verdict as one line of a stream.
func (e Event) Line(v call.Verdict) []byte {
	if !v.Allowed() && e.stage == beforeTool {
		object := newRefusal(v)
		object.ID = e.ID
		return jsonLine(object)
	}
	line := []byte("{")
	if e.ID != nil {
		line = append(e.ID.AppendJSON(append(line, `"id":`...)), ',')
	}
	return append(line, `"decision":"allow"}`+"\n"...)
}

func jsonLine(object any) []byte {
	line, _ := json.Marshal(object, jsontext.AllowInvalidUTF8(true)) // the types above always marshal
	return append(line, '\n')
}
