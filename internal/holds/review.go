package holds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/secrets"
)

// MaxReason is the most characters that a reviewer's reason may have.
const MaxReason = 2000

// A Review is a person's answer to a hold.
type Review struct {
	Approve bool
	// Once limits an approval to one call.
	Once bool
	// Lifetime, if set, ends an approval sooner than the policy does.
	Lifetime time.Duration
	// Reason reaches the agent with a rejection.
	Reason   string
	Reviewer string
	// Environ is the reviewer's environment, which shows whether an agent's session started it.
	Environ []string
}

// Review answers the hold with this id, or with an id that it is short for. A
// local review can be changed by another, until its approval has been used.
func (d *Desk) Review(ctx context.Context, id string, review Review) (*Hold, error) {
	h, err := d.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := review.MayReview(h.SessionID); err != nil {
		return nil, err
	}
	if h.Server != "" {
		return h, d.reviewRemote(ctx, h, review)
	}
	id = h.ID
	err = d.change(ctx, func(t table) error {
		switch h, err = t.get(ctx, id); {
		case err != nil:
			return err
		case h == nil:
			return notFound(id)
		case h.Status == Used:
			return fmt.Errorf("%s was approved for one call, which has run; a retry is held under a new id", id)
		case h.Status == Expired:
			return fmt.Errorf("%s has expired; a retry of the call is held under a new id", id)
		case review.Lifetime > h.TTL:
			return fmt.Errorf("the policy lets an approval last %v at most; ask for less, or raise reviewHoldBypassTtlMinutes", h.TTL)
		case h.IsPass() && review.Approve:
			return fmt.Errorf("%s is a blocked call, not a hold; use `intutic-gate decision allow-once %s`", id, id)
		}
		review.apply(h, t.now)
		return t.save(ctx, h)
	})
	return h, err
}

func (r Review) apply(h *Hold, now time.Time) {
	h.Status, h.Once, h.ExpiresAt = Rejected, false, now.Add(h.TTL)
	if r.Approve {
		h.Status, h.Once = Approved, r.Once
	}
	if r.Lifetime > 0 {
		h.ExpiresAt = now.Add(r.Lifetime)
	}
	h.Reviewer, h.ReviewReason, h.ReviewedAt = r.Reviewer, r.RedactedReason(), now
}

// RedactedReason returns the reason as it may be stored and sent.
func (r Review) RedactedReason() string { return call.Shorten(secrets.Redact(r.Reason), MaxReason) }

// MayReview refuses a review from inside the session that asked. Harnesses give
// their shells the session's id under names such as CODEX_THREAD_ID.
func (r Review) MayReview(sessionID string) error {
	for _, variable := range r.Environ {
		name, value, _ := strings.Cut(variable, "=")
		names := func(word string) bool { return strings.Contains(name, word) }
		ofSession := slices.ContainsFunc([]string{"SESSION", "THREAD_ID", "CONVERSATION", "TRAJECTORY", "TASK_ID"}, names) && !strings.HasPrefix(name, "XDG_")
		if ofSession && value != "" && controlplane.WireID(value) == controlplane.WireID(sessionID) {
			return fmt.Errorf("this shell belongs to the session that asked (%s), and a session cannot review its own; a person must do it from a terminal of their own", name)
		}
	}
	return nil
}

// An OutageError says that a wait ended while the control plane was out of reach.
type OutageError struct{ Cause error }

func (e *OutageError) Error() string { return e.Cause.Error() }

// Wait returns the hold once it is no longer pending. If ctx ends first it
// returns ctx's error, which an [OutageError] may be joined to.
func (d *Desk) Wait(ctx context.Context, id string) (*Hold, error) {
	pause := 100 * time.Millisecond
	if d.Client != nil {
		pause = 750 * time.Millisecond // a control plane takes 300 requests a minute
	}
	var outage error
	for {
		h, err := d.get(ctx, id)
		switch {
		case err == nil && h.Status != Pending:
			return h, nil
		case ctx.Err() != nil:
		case err != nil && (d.Client == nil || isLasting(err)):
			return nil, err
		default:
			outage = err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if outage != nil {
				return nil, errors.Join(ctx.Err(), &OutageError{outage})
			}
			return nil, ctx.Err()
		}
	}
}
