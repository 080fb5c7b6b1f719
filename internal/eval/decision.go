package eval

import (
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

// A Decision is the outcome of evaluating a call, with how it came about.
type Decision struct {
	// Call is nil where the call could not be read.
	Call  *Call
	Tiers []TierResult
	// Deciding is the finding that blocks, holds or asks, in full even under OPAQUE.
	Deciding *call.Finding
	// Failure is set instead where the call could not be judged.
	Failure error
	// Verdict is what the agent is told.
	Verdict call.Verdict
	// Started is when the call arrived.
	Started time.Time

	// arguments spares the journal, a hold and each event the work of redacting again.
	arguments *journal.Arguments
}

// A TierResult is one tier's answer.
type TierResult struct {
	Name     string
	Findings []call.Finding
	Err      error
}

// Failed returns the decision for a call that could not be judged.
func Failed(err error) *Decision { return &Decision{Failure: err, Verdict: call.Refusal(err)} }

// Advisories returns the warn and shadow findings, in order.
func (d *Decision) Advisories() []call.Finding {
	var advisories []call.Finding
	for _, tier := range d.Tiers {
		for _, f := range tier.Findings {
			if f.Level == call.Warn || f.Level == call.Shadow {
				advisories = append(advisories, f)
			}
		}
	}
	return advisories
}

func (d *Decision) refused() bool { return d.Deciding != nil && d.Deciding.Level > call.Ask }

func (d *Decision) verdict() call.Verdict {
	switch {
	case d.Failure != nil:
		return call.Refusal(d.Failure)
	case d.Deciding == nil:
		return call.Verdict{}
	}
	return d.verdictFor(*d.Deciding, "")
}

const opaqueReason = "this workspace's policy does not allow this call; ask an admin if you need it"

// verdictFor words a finding for the agent. next says what can be done about
// it, and may be "" for the default.
func (d *Decision) verdictFor(f call.Finding, next string) call.Verdict {
	v := call.Verdict{Level: f.Level, Code: f.Code, RuleID: f.RuleID, Reason: f.Reason, Scope: f.Scope, Evidence: f.Evidence}
	isImage := strings.HasPrefix(string(f.Code), "E_")
	switch {
	case isImage:
		v.RuleID = "" // its ids exist only for setting its level
	case f.Code != call.CodeSnapshotUnverified && d.Call.opaque():
		v = call.Verdict{Level: f.Level, Code: f.Code, Reason: opaqueReason}
	}
	if f.Level == call.Hold || f.Level == call.Ask {
		v.Code, v.Reason = call.CodeHeld, "HELD for approval: "+v.Reason
	}
	if f.Level == call.Hold && next == "" {
		next = "A person must approve this call, so tell the user."
	}
	if next != "" {
		v.Reason = strings.TrimRight(v.Reason, ". ") + ". " + next
	}
	v.Reason = withRuleID(v.Reason, v.RuleID)
	return v
}

// withRuleID ends a reason with its rule's id. A register rule opens with its id instead.
func withRuleID(reason, ruleID string) string {
	if id := "[" + ruleID + "]"; ruleID != "" && !strings.HasPrefix(reason, "[sop:") && !strings.HasSuffix(reason, id) {
		return reason + " " + id
	}
	return reason
}
