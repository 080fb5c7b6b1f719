package session

import (
	"encoding/json"
	"errors"
	"time"

	"intutic-gate/internal/call"
)

// The event types that say whether a call waits.
const (
	toolUse           = "agent.tool_use"
	mcpToolUse        = "agent.mcp_tool_use"
	customToolUse     = "agent.custom_tool_use"
	toolConfirmation  = "user.tool_confirmation"
	toolResult        = "agent.tool_result"
	userToolResult    = "user.tool_result"
	mcpToolResult     = "agent.mcp_tool_result"
	customToolResult  = "user.custom_tool_result"
	sessionIdle       = "session.status_idle"
	threadIdle        = "session.thread_status_idle"
	threadTerminated  = "session.thread_status_terminated"
	sessionTerminated = "session.status_terminated"
)

// These count only on the stream.
const (
	sessionDeleted = "session.deleted"
	sessionUpdated = "session.updated"
)

var historyTypes = [...]string{
	toolUse, mcpToolUse, customToolUse, toolConfirmation, toolResult, userToolResult, mcpToolResult, customToolResult,
	sessionIdle, threadIdle, threadTerminated, sessionTerminated,
}

// An event holds the fields that the confirmer reads, of any type of event.
// The SDK's own types keep the input in a map, which loses the order of the
// keys that patterns are matched against, and hides a key that is given twice.
type event struct {
	ID          string          `json:"id"`
	Type        string          `json:"type"`
	ProcessedAt string          `json:"processed_at"`
	Thread      string          `json:"session_thread_id"`
	Name        string          `json:"name"`
	Server      string          `json:"mcp_server_name"`
	Input       json.RawMessage `json:"input"`
	Permission  string          `json:"evaluated_permission"`

	ToolUseID       string `json:"tool_use_id"`
	MCPToolUseID    string `json:"mcp_tool_use_id"`
	CustomToolUseID string `json:"custom_tool_use_id"`
	Result          string `json:"result"`

	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`

	StopReason struct {
		Type     string   `json:"type"`
		EventIDs []string `json:"event_ids"`
	} `json:"stop_reason"`

	// at is zero for a client's event that is still queued.
	at time.Time
}

// UnmarshalJSON passes over a field of another kind, as a new type of event may have.
func (e *event) UnmarshalJSON(data []byte) error {
	type fields event
	err := json.Unmarshal(data, (*fields)(e))
	e.at, _ = time.Parse(time.RFC3339, e.ProcessedAt)
	if _, otherKind := errors.AsType[*json.UnmarshalTypeError](err); otherKind {
		return nil
	}
	return err
}

// asks reports whether a call waits for a confirmation. An unknown permission does.
func (e *event) asks() bool {
	return e.ID != "" && e.Permission != "" && e.Permission != "allow" && e.Permission != "deny"
}

func (e *event) endsSession() bool { return e.Type == sessionTerminated || e.Type == sessionDeleted }

// input returns a call's arguments, or nil if they cannot be read.
func (e *event) input() *call.Value {
	input, _ := call.ParseLenient(e.Input) // the gate reports the error
	return input
}

// tool returns the tool's name as a policy spells it.
func (e *event) tool() string {
	if e.Type == mcpToolUse {
		return call.Reading{Server: e.Server, Tool: e.Name}.Name()
	}
	return e.Name
}
