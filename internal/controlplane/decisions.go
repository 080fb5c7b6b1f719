package controlplane

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A HoldKey is what an approval is for. A server returns it byte for byte.
type HoldKey struct {
	ToolNameNormalized string `json:"toolNameNormalized"`
	TargetHash         string `json:"targetHash"`
}

// A Hold asks for a person's review of a call.
type Hold struct {
	// V is the format, 1.
	V      int    `json:"v"`
	HoldID string `json:"holdId"`
	// RuleID travels under the name "reason".
	RuleID    string `json:"reason"`
	Tool      string `json:"tool"`
	At        Time   `json:"at"`
	SessionID string `json:"sessionId"`
	HoldKey
	Context     HoldContext `json:"context,omitzero"`
	WorkspaceID string      `json:"workspaceId,omitempty"`
}

// A HoldContext is what the reviewer sees. Its arguments are redacted.
type HoldContext struct {
	Source  string `json:"source,omitempty"`
	Harness string `json:"harness,omitempty"`
	Tool    string `json:"tool,omitempty"`
	// Rule is the rule's reason.
	Rule      string         `json:"rule,omitempty"`
	Dir       string         `json:"cwd,omitempty"`
	ToolInput jsontext.Value `json:"toolInput,omitzero"`
	// User is the account on the machine, and Clusters the Kubernetes contexts that the call reaches.
	User     string   `json:"user,omitempty"`
	Clusters []string `json:"clusters,omitempty"`
}

// A HoldBatch holds encoded holds, because each is valid or not by itself.
type HoldBatch struct {
	Holds []jsontext.Value `json:"holds"`
}

// A HoldReceipt answers a batch.
type HoldReceipt struct {
	Accepted int      `json:"accepted"`
	Dropped  int      `json:"dropped"`
	EntryIDs []string `json:"entryIds"`
}

// RecordHold files one hold, and fills in its V. Without an error it can be
// reviewed under its HoldID.
func (c *Client) RecordHold(ctx context.Context, hold Hold) error {
	hold.V, hold.SessionID = 1, WireID(hold.SessionID)
	batch := struct {
		Holds []Hold `json:"holds"`
	}{[]Hold{hold}}
	var receipt HoldReceipt
	err := c.do(ctx, request{route: RouteRecordHolds, body: batch}, &receipt)
	if err == nil && receipt.Accepted != 1 {
		err = errors.New("the control plane did not accept the hold")
	}
	return err
}

// A Bypass is an approval in force.
type Bypass struct {
	WorkspaceID string `json:"workspaceId"`
	RuleID      string `json:"sopRuleId"`
	HoldKey
	HoldID    string `json:"holdId"`
	DecidedBy string `json:"decidedBy"`
	DecidedAt Time   `json:"decidedAt"`
	ExpiresAt Time   `json:"expiresAt"`
}

// A BypassList answers [RouteBypasses].
type BypassList struct {
	Listing
	Bypasses []Bypass `json:"bypasses"`
}

// Covers reports whether the approval is for this rule and call, and has not expired.
func (b Bypass) Covers(ruleID string, key HoldKey, now time.Time) bool {
	return b.RuleID == ruleID && b.HoldKey == key && now.Before(b.ExpiresAt.Std())
}

// Bypasses returns the approvals of the client's workspace.
func (c *Client) Bypasses(ctx context.Context) ([]Bypass, error) {
	_, rows, err := c.list(ctx, request{route: RouteBypasses}, "bypasses")
	var ours []Bypass
	for _, b := range decodeRows[Bypass](rows) {
		if c.account.WorkspaceID == "" || b.WorkspaceID == c.account.WorkspaceID {
			ours = append(ours, b)
		}
	}
	return ours, err
}

// A Status is how far the review of a hold has come.
type Status string

// The statuses.
const (
	Pending  Status = "PENDING_REVIEW"
	Approved Status = "APPROVED"
	Rejected Status = "REJECTED"
)

// A Decision is a hold as a server keeps it. Its keys are read in snake or camel case.
type Decision struct {
	EntryID     string `json:"entry_id,case:ignore"`
	WorkspaceID string `json:"workspace_id,case:ignore"`
	SessionID   string `json:"session_id,case:ignore"`
	// OriginalToolCall has no published shape. Our own servers put the [Hold] there.
	OriginalToolCall jsontext.Value `json:"original_tool_call,case:ignore"`
	HijackedToolCall jsontext.Value `json:"hijacked_tool_call,case:ignore"`
	Outcome          string         `json:"outcome"`
	TraceID          *string        `json:"trace_id,case:ignore"`
	Rationale        string         `json:"rationale"`
	Status           Status         `json:"status"`
	CreatedAt        Time           `json:"created_at,case:ignore"`
	// RequestedBy and ReviewedBy name members. Only our own servers send them.
	RequestedBy string `json:"requested_by,omitempty"`
	ReviewedBy  string `json:"reviewed_by,omitempty"`
}

// A DecisionList answers [RouteDecisions].
type DecisionList struct {
	Listing
	Decisions []Decision `json:"decisions"`
}

// DecisionsPerPage is the size of a full page of decisions.
const DecisionsPerPage = 100

// Decisions returns one page, counted from 1. An empty status lists them all.
func (c *Client) Decisions(ctx context.Context, status Status, page int) ([]Decision, error) {
	query := url.Values{"page": {strconv.Itoa(page)}, "limit": {strconv.Itoa(DecisionsPerPage)}}
	if status != "" {
		query.Set("status", string(status))
	}
	_, rows, err := c.list(ctx, request{route: RouteDecisions, query: query}, "decisions")
	return decodeRows[Decision](rows), err
}

// Decision returns the decision with an entry id or a hold id.
func (c *Client) Decision(ctx context.Context, id string) (Decision, error) {
	var decision Decision
	err := c.do(ctx, request{route: RouteDecision, id: id}, &decision)
	if err == nil && decision.EntryID == "" {
		err = c.garbled()
	}
	return decision, err
}

// The actions of a [Review].
const (
	Approve = "approve"
	Reject  = "reject"
)

// A Review is a person's answer to a hold.
type Review struct {
	Action string `json:"action"`
	// Reason has at most 2,000 characters.
	Reason string `json:"reason,omitempty"`
}

// A ReviewReceipt answers a review.
type ReviewReceipt struct {
	OK     bool   `json:"ok"`
	Status Status `json:"status"`
	// BypassWritten says that a retry of the call will pass.
	BypassWritten bool `json:"bypassWritten"`
}

// Review approves or rejects the decision with an entry id or a hold id.
func (c *Client) Review(ctx context.Context, id string, review Review) (ReviewReceipt, error) {
	var receipt ReviewReceipt
	err := c.do(ctx, request{route: RouteReview, id: id, body: review}, &receipt)
	if err == nil && receipt.Status == "" {
		err = c.garbled()
	}
	return receipt, err
}
