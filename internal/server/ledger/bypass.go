package ledger

import (
	"context"
	"slices"
	"strings"

	"intutic-gate/internal/controlplane"
)

// A spending is how far an approval for one call has been used. The Intutic SDK
// cannot claim an approval, so its events stand in for that.
type spending int

const (
	unspent spending = iota
	// passedRule is an approval that let a call past its rule. Another rule may yet hold that call.
	passedRule
	ran
)

// Bypasses lists the member's approvals that are in force.
func (l *Ledger) Bypasses(ctx context.Context, member string) ([]*Hold, error) {
	approved, err := l.read(ctx).unexpired(member)
	return slices.DeleteFunc(approved, func(h *Hold) bool { return h.spent != unspent }), err
}

// IsUsed reports whether the hold's approval was for one call, and that call has come.
func (h *Hold) IsUsed() bool { return h.spent != unspent }

func (q queries) unexpired(member string) ([]*Hold, error) {
	return q.holds(`WHERE member = $1 AND expires_at > $2 ORDER BY id`, member, q.now)
}

// spendApprovals follows the member's approvals through new events, in their order.
func (q queries) spendApprovals(member string, events []*Event) error {
	approved, err := q.unexpired(member)
	if err != nil {
		return err
	}
	for _, h := range approved {
		before := h.spent
		for _, e := range events {
			h.spent = h.spentAfter(e)
		}
		if h.spent != before && !isTracked(h.Hold) {
			if _, err := q.exec(`UPDATE holds SET spent = $1 WHERE id = $2 AND spent < $3`, int(h.spent), h.EntryID, int(ran)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Hold) spentAfter(e *Event) spending {
	switch {
	case h.spent == unspent && e.Kind == controlplane.BypassUsed && strings.Contains(e.Reason, h.HoldID):
		return passedRule
	case h.spent != passedRule || e.Key != h.HoldKey:
		return h.spent
	case e.Kind == controlplane.ToolAllowed:
		return ran
	case e.Kind == controlplane.ToolHeld && e.RuleID != h.RuleID:
		// Otherwise a call that two rules hold could never have both approvals at once.
		return unspent
	}
	return h.spent
}

// showArguments gives a hold that came without arguments those of the event that
// reported it. The hash proves that they are the ones held.
func (q queries) showArguments(member string, events []*Event) error {
	for _, e := range events {
		if e.Kind == controlplane.ToolHeld && e.Input != "" {
			_, err := q.exec(`UPDATE holds SET input = $1 WHERE target_hash = $2 AND member = $3 AND input = ''`, e.Input, e.Key.TargetHash, member)
			if err != nil {
				return err
			}
		}
	}
	return nil
}
