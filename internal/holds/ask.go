package holds

import (
	"context"
	"time"
)

// An Attempt is a call that has reached a rule which holds it.
type Attempt struct {
	Binding, RuleID string
	// TTL is how long the policy lets an approval stand.
	TTL      time.Duration
	Delivery Delivery
	// Awaited are the holds whose review this very call has waited for.
	Awaited []string
	// PausedCall finds such a hold after a restart, by [Request.PausedCall].
	PausedCall string
}

// Look returns where the attempt stands. It changes nothing.
func (d *Desk) Look(ctx context.Context, a Attempt) (Standing, error) {
	t, err := d.read(ctx)
	if err != nil {
		return Standing{}, err
	}
	if d.Client != nil {
		return d.lookRemote(ctx, t, a)
	}
	return t.standing(ctx, a)
}

// Ask puts the attempt to a person: it opens a hold, or joins the one that waits.
// Where the call has been reviewed, it returns that review instead.
func (d *Desk) Ask(ctx context.Context, a Attempt, request Request) (s Standing, err error) {
	if d.Client != nil {
		return d.askRemote(ctx, a, request)
	}
	err = d.change(ctx, func(t table) error {
		switch s, err = t.standing(ctx, a); {
		case err != nil:
			return err
		case s.Hold == nil:
			s.Hold = d.newHold(a, request)
			return t.add(ctx, s.Hold)
		case s.Hold.Status == Pending:
			return t.join(ctx, s.Hold, a)
		}
		return nil
	})
	return s, err
}

func (d *Desk) newHold(a Attempt, request Request) *Hold {
	now := d.now()
	return &Hold{
		ID: newID(now), Status: Pending, RuleID: a.RuleID, Request: request, Server: d.server(),
		CreatedAt: now, Attempts: 1, ExpiresAt: now.Add(pendingLifetime), Binding: a.Binding, TTL: a.TTL,
	}
}

func (t table) join(ctx context.Context, h *Hold, a Attempt) error {
	h.Attempts, h.TTL, h.ExpiresAt = h.Attempts+1, a.TTL, t.now.Add(pendingLifetime)
	return t.save(ctx, h)
}

// history returns the holds of a call under a rule, newest first.
func (t table) history(ctx context.Context, server string, a Attempt) ([]*Hold, error) {
	return t.where(ctx, `binding = $1 AND rule_id = $2 AND server = $3 AND NOT `+isPass, a.Binding, a.RuleID, server)
}

// standing goes by the latest review that is in force, then by a hold that waits.
func (t table) standing(ctx context.Context, a Attempt) (s Standing, err error) {
	history, err := t.history(ctx, "", a)
	for _, h := range history {
		// A policy that was tightened after an approval shortens it.
		if h.Status == Approved && !t.now.Before(h.ReviewedAt.Add(a.TTL)) {
			h.Status = Expired
		}
		counts := h.Status == Pending || h.admits(a.Delivery, t.now) || h.Status == Rejected && t.now.Before(h.ExpiresAt)
		switch {
		case counts && (s.Hold == nil || h.ReviewedAt.After(s.Hold.ReviewedAt)):
			s.Hold = h
		case !counts && s.Previous == nil:
			s.Previous = h
		}
	}
	return s, err
}
