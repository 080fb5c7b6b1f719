// Package holds keeps the calls that wait for a person, and the answers given.
//
// A [Desk] is the one way in. Alone, it keeps holds in SQLite. With a control
// plane it files them there, and its own rows only remember what each id is
// bound to.
package holds

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
)

// A Status is how far a hold has come.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Rejected Status = "rejected"
	// Used is an approval for one call, after that call.
	Used Status = "used"
	// Expired is a hold that nobody reviewed in time, or an approval that has run out.
	Expired Status = "expired"
)

// pendingLifetime counts from the agent's last attempt, and keptFor from a hold's expiry.
const (
	pendingLifetime = 7 * 24 * time.Hour
	keptFor         = 30 * 24 * time.Hour
)

// A Hold is one call, stopped by one rule.
type Hold struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// RuleID lists, for a blocked call that a person let through, every rule that it passes.
	RuleID string `json:"ruleId"`
	Request
	// Server is the control plane that reviews the hold; "" for this machine.
	Server    string    `json:"controlPlane,omitempty"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// Attempts counts the times that the call was held under this id.
	Attempts int `json:"attempts,omitzero"`

	Reviewer     string    `json:"reviewer,omitempty"`
	ReviewReason string    `json:"reviewReason,omitempty"`
	ReviewedAt   time.Time `json:"reviewedAt,omitzero"`
	// Once limits an approval to one call.
	Once bool `json:"once,omitzero"`
	// ExpiresAt ends the wait of a pending hold, and the force of a review.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// NoBypass is set when a control plane took an approval but lets no retry through.
	NoBypass bool `json:"noBypass,omitzero"`

	// Binding is the sum of all that must be the same for a call to be this one.
	Binding string `json:"-"`
	// TTL is how long a review of the hold stands.
	TTL time.Duration `json:"-"`

	spent spending
}

// A Request is what a reviewer is shown. It holds no credential.
type Request struct {
	// Reason is the rule's.
	Reason string         `json:"reason,omitempty"`
	Tool   string         `json:"tool,omitempty"`
	Input  jsontext.Value `json:"input,omitzero"`
	Dir    string         `json:"cwd,omitempty"`
	// Clusters are the Kubernetes contexts that the call would use.
	Clusters  []string `json:"clusters,omitempty"`
	User      string   `json:"user,omitempty"`
	Harness   string   `json:"harness,omitempty"`
	SessionID string   `json:"sessionId,omitempty"`
	// PausedCall is the id of the call that opened the hold, if that waits for the review.
	PausedCall string `json:"pausedCall,omitempty"`
	// HoldKey is what a control plane knows the call by.
	controlplane.HoldKey
}

const idPrefix = "hold_"

func newID(now time.Time) string {
	return idPrefix + strconv.FormatInt(now.UnixMilli(), 36) + "_" + call.RandomHex(4)
}

// A Standing is what is known of one call under one rule.
type Standing struct {
	// Hold is the approval that lets the call through, the rejection that stands
	// against it, or the hold that waits. It is nil if there is none of these.
	Hold *Hold
	// Previous is the last hold, where that no longer counts.
	Previous *Hold
}

// Passes reports whether an approval lets the call through.
func (s Standing) Passes() bool {
	return s.Hold != nil && (s.Hold.Status == Approved || s.Hold.Status == Used)
}
