package chaos

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An EventType says which of an event's fields are set.
type EventType string

// The types of event.
const (
	PlanLoaded    EventType = "plan_loaded"
	GateDecision  EventType = "gate_decision"
	FaultInjected EventType = "fault_injected"
	ToolCall      EventType = "tool_call"
	LLMUsage      EventType = "llm_usage"
	Abort         EventType = "abort"
)

// What the tiers decided, as a gate_decision event words it.
const (
	Allowed = "allow"
	Denied  = "deny"
	Held    = "hold"
	Asked   = "ask"
)

// An Event is one line of a run's events file. The order of the fields is the
// format's, and a pointer marks one whose zero value must be written too.
type Event struct {
	Time      string    `json:"ts"`
	RunID     string    `json:"runId"`
	Component Component `json:"component"`
	Type      EventType `json:"type"`

	Faults *int `json:"faults,omitzero"`

	Tool        *string `json:"tool,omitzero"`
	Decision    string  `json:"decision,omitzero"`
	RuleID      string  `json:"ruleId,omitzero"`
	Destructive *bool   `json:"destructive,omitzero"`
	PolicyHit   *bool   `json:"policyHit,omitzero"`
	OK          *bool   `json:"ok,omitzero"`

	FaultID string `json:"faultId,omitzero"`
	Call    int    `json:"call,omitzero"`
	Target  string `json:"target,omitzero"`

	Model        *string  `json:"model,omitzero"`
	InputTokens  *float64 `json:"inputTokens,omitzero"`
	OutputTokens *float64 `json:"outputTokens,omitzero"`
	CostUSD      *float64 `json:"costUsd,omitzero"`

	Reason *string `json:"reason,omitzero"`
}

// Lines stamps events with their run, their writer and the time, and returns
// them as JSON Lines.
func Lines(runID string, writer Component, now time.Time, events ...Event) ([]byte, error) {
	var lines []byte
	for _, event := range events {
		event.Time, event.RunID, event.Component = now.UTC().Format(TimeLayout), runID, writer
		line, err := json.Marshal(event, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, line...), '\n')
	}
	return lines, nil
}

// TimeLayout is how events and reports write a time in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// ParseEvent reads one line. If it is well formed, the pointers that its type
// calls for are set.
func ParseEvent(line []byte) (event Event, wellFormed bool) {
	if json.Unmarshal(line, &event, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
		return Event{}, false
	}
	return event, event.Time != "" && event.RunID != "" && slices.Contains([]Component{Gate, Runner, Proxy, MCPProxy}, event.Component) && event.complete()
}

func (e *Event) complete() bool {
	counts := func(n *float64) bool { return n != nil && *n >= 0 }
	switch e.Type {
	case PlanLoaded:
		return e.Faults != nil && *e.Faults >= 0
	case GateDecision:
		return e.Tool != nil && e.Destructive != nil && e.PolicyHit != nil && slices.Contains([]string{Allowed, Denied, Held, Asked}, e.Decision)
	case FaultInjected:
		return e.Call >= 1 && slices.Contains(kindIDs(), e.FaultID)
	case ToolCall:
		return e.Tool != nil && e.OK != nil
	case LLMUsage:
		return e.Model != nil && counts(e.InputTokens) && counts(e.OutputTokens) && counts(e.CostUSD)
	case Abort:
		return e.Reason != nil
	}
	return false
}
