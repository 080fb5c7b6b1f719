package controlplane

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
)

// An EventKind says what an event reports. A server tolerates kinds that it does not know.
type EventKind string

// What became of a call.
const (
	ToolAllowed    EventKind = "tool_allowed"
	ToolBlocked    EventKind = "tool_blocked"
	ToolHeld       EventKind = "tool_held"
	ToolFlagged    EventKind = "tool_flagged"
	ToolWouldBlock EventKind = "tool_would_block"
	BypassUsed     EventKind = "hold_approved_bypass_used"
	GuardsDisabled EventKind = "guards_disabled"
)

// What is wrong with the policy snapshot.
const (
	SnapshotAbsent      EventKind = "snapshot_absent"
	SnapshotStale       EventKind = "snapshot_stale"
	SnapshotInvalid     EventKind = "snapshot_invalid"
	SnapshotEmpty       EventKind = "snapshot_empty"
	SnapshotFormatNewer EventKind = "snapshot_format_newer"
)

// An Event is one report from a gate.
type Event struct {
	Event       EventKind `json:"event"`
	ToolName    string    `json:"toolName"`
	Reason      string    `json:"reason"`
	WorkspaceID string    `json:"workspaceId"`
	SessionID   string    `json:"sessionId"`
	HarnessType string    `json:"harnessType"`
	Timestamp   Time      `json:"timestamp"`
	// EventID lets a server process an event once, however often it arrives.
	EventID    string         `json:"eventId,omitempty"`
	GateSource string         `json:"gateSource,omitempty"`
	ToolInput  jsontext.Value `json:"toolInput,omitzero"`
	// GateDecisionID is the hook gate's id for the same call.
	GateDecisionID string `json:"gateDecisionId,omitempty"`
	IncidentID     string `json:"incidentId,omitempty"`
	FilePath       string `json:"filePath,omitempty"`
}

// An EventBatch holds encoded events, because each is valid or not by itself.
type EventBatch struct {
	Events []jsontext.Value `json:"events"`
}

// An EventReceipt answers a batch.
type EventReceipt struct {
	OK      bool `json:"ok"`
	Summary struct {
		Total    int `json:"total"`
		Rejected int `json:"rejected"`
		Replayed int `json:"replayed"`
	} `json:"summary"`
}

// SendEvents delivers at most [MaxBatch] encoded events. A 2xx that is not a JSON
// object, such as a proxy's sign-in page, is no delivery.
func (c *Client) SendEvents(ctx context.Context, events []jsontext.Value) error {
	return c.do(ctx, request{route: RouteHookEvents, body: EventBatch{Events: events}}, &struct{}{})
}
