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
	return slices.DeleteFunc(approved, (*Hold).IsUsed), err
}

// IsUsed reports whether the hold's approval was for one call, and that call has come.
func (h *Hold) IsUsed() bool { return h.spent != unspent }

// IsForOneCall reports whether the server, and not the gate, must see that an approval is used once.
func (h *Hold) IsForOneCall() bool { return !isTracked(h.Hold) }

// AllApprovals lists every member's approvals that have not expired, used or not.
func (l *Ledger) AllApprovals(ctx context.Context) ([]*Hold, error) {
	q := l.read(ctx)
	return q.holds(`WHERE expires_at > $1`, q.now)
}

// ClaimApprovals is for a call that is about to run. Calls made at one moment can
// all find the same approval, and each reports that it passed the rule before it
// comes here. The first claim wins; a later one gets the id of the hold.
func (l *Ledger) ClaimApprovals(ctx context.Context, member string, key controlplane.HoldKey) (lostHoldID string, err error) {
	approved, err := l.read(ctx).unexpired(member)
	approved = slices.DeleteFunc(approved, func(h *Hold) bool { return h.HoldKey != key || !h.IsForOneCall() })
	if err != nil || len(approved) == 0 {
		return "", err
	}
	err = l.change(ctx, func(q queries) error {
		won, lost := map[string]bool{}, []*Hold{}
		for _, h := range approved {
			claims, err := list(q, func(n *int) []any { return []any{n} },
				`UPDATE holds SET claims = claims + 1 WHERE id = $1 AND claims < passes RETURNING claims`, h.EntryID)
			if err != nil {
				return err
			}
			if len(claims) > 0 && *claims[0] == 1 {
				won[h.RuleID] = true
			} else if len(claims) > 0 {
				lost = append(lost, h)
			}
		}
		// An earlier call may have passed and never come, which must not cost a new approval.
		if at := slices.IndexFunc(lost, func(h *Hold) bool { return !won[h.RuleID] }); at >= 0 {
			lostHoldID = lost[at].HoldID
		}
		return nil
	})
	return lostHoldID, err
}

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
		// passes counts the calls that got past the rule, and go on to the hook gate.
		before, passes := h.spent, 0
		for _, e := range events {
			after := h.spentAfter(e)
			if h.isUsedBy(e) {
				passes++
			} else if after < h.spent {
				passes--
			}
			h.spent = after
		}
		if h.IsForOneCall() && (h.spent != before || passes != 0) {
			_, err := q.exec(`UPDATE holds SET spent = CASE WHEN spent < $1 THEN $2 ELSE spent END, passes = passes + $3 WHERE id = $4`,
				int(ran), int(h.spent), passes, h.EntryID)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Hold) isUsedBy(e *Event) bool {
	return e.Kind == controlplane.BypassUsed && strings.Contains(e.Reason, h.HoldID)
}

func (h *Hold) spentAfter(e *Event) spending {
	switch {
	case h.spent == unspent && h.isUsedBy(e):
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
