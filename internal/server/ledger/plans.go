package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/controlplane"
)

// A Plan is the steps that a member's session means to take.
type Plan = controlplane.Plan

// PlanLifetime is how long an approval of a plan lasts.
const PlanLifetime = week

func (q queries) plans(where string, args ...any) ([]*Plan, error) {
	plans, err := list(q, func(p *Plan) []any {
		return []any{
			&p.ID, &p.CreatedBy, &p.SessionID, &p.Harness, asJSON(&p.Steps), &p.State,
			asTime((*time.Time)(&p.CreatedAt)), asTime((*time.Time)(&p.UpdatedAt)), &p.ApprovedBy, &p.RejectedBy, &p.Rationale,
		}
	}, `SELECT id, member, session_id, harness, steps, state, created_at, updated_at, approved_by, rejected_by, rationale FROM plans `+where, args...)
	for _, p := range plans {
		if p.State == controlplane.PlanApproved && q.now.Sub(p.UpdatedAt.Std()) >= PlanLifetime {
			p.State = controlplane.PlanCompleted
		}
	}
	return plans, err
}

func (q queries) plan(id string) (*Plan, error) {
	found, err := q.plans(`WHERE id = $1`, id)
	return first(found, err, Refuse(NotFound, "there is no plan %.80q", id))
}

// Plan finds a plan by its id.
func (l *Ledger) Plan(ctx context.Context, id string) (*Plan, error) { return l.read(ctx).plan(id) }

// SessionPlan returns the member's approved plan for a session, or else their
// newest. Nobody can replace another member's plan by naming their session.
func (l *Ledger) SessionPlan(ctx context.Context, member, session string) (*Plan, error) {
	q := l.read(ctx)
	found, err := q.plans(`WHERE member = $1 AND session_id = $2
		ORDER BY (state = 'APPROVED' AND updated_at > $3) DESC, created_at DESC LIMIT 1`, member, session, q.now.Add(-PlanLifetime))
	return first(found, err, Refuse(NotFound, "%s has captured no plan for the session %.80q", member, session))
}

// Plans lists the newest plans in a state, or in any. A member narrows them to their own.
func (l *Ledger) Plans(ctx context.Context, state controlplane.PlanState, member string, limit, offset int) ([]*Plan, error) {
	q := l.read(ctx)
	var c clause
	switch lapsed := q.now.Add(-PlanLifetime); state {
	case controlplane.PlanApproved:
		c.add(`WHERE state = 'APPROVED' AND updated_at > ?`, lapsed)
	case controlplane.PlanCompleted:
		c.add(`WHERE (state = 'COMPLETED' OR state = 'APPROVED' AND updated_at <= ?)`, lapsed)
	default:
		c.add(`WHERE 1 = 1`)
		c.require("state", string(state))
	}
	c.require("member", member)
	c.add(` ORDER BY created_at DESC, id LIMIT ? OFFSET ?`, limit, offset)
	return q.plans(c.text.String(), c.args...)
}

// ReviewedPlans lists the plans that were last approved, rejected, or closed after an approval.
func (l *Ledger) ReviewedPlans(ctx context.Context, limit int) ([]*Plan, error) {
	return l.read(ctx).plans(`WHERE approved_by <> '' OR rejected_by <> '' ORDER BY updated_at DESC LIMIT $1`, limit)
}

// CapturePlan files a plan, which replaces any of the session's that still waits.
func (l *Ledger) CapturePlan(ctx context.Context, member string, capture controlplane.PlanCapture, announce Announcer[Plan]) (p *Plan, err error) {
	steps, err := encode(capture.Steps)
	if err != nil {
		return nil, err
	}
	err = l.change(ctx, func(q queries) error {
		// The newest plan must sort last, even where replicas' clocks differ.
		var latest int64
		err := q.row(`SELECT COALESCE(MAX(created_at), 0) FROM plans WHERE member = $1 AND session_id = $2`, member, capture.SessionID).Scan(&latest)
		if err != nil {
			return err
		}
		id, at := NewID("plan_"), max(q.now.UnixMilli(), latest+1)
		_, withdrawErr := q.exec(`UPDATE plans SET state = 'COMPLETED', outcome = 'ABORTED', rationale = $1, updated_at = $2
			WHERE member = $3 AND session_id = $4 AND session_id <> '' AND state = 'PENDING_APPROVAL'`, "replaced by "+id, at, member, capture.SessionID)
		_, err = q.exec(`INSERT INTO plans (id, member, session_id, harness, steps, state, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, 'PENDING_APPROVAL', $6, $6)`, id, member, capture.SessionID, capture.Harness, steps, at)
		if err = cmp.Or(withdrawErr, err); err != nil {
			return err
		}
		if p, err = q.plan(id); err != nil {
			return err
		}
		return announce.post(q, p)
	})
	return p, err
}

// ReviewPlan records the first review of a plan, and refuses any other. An approval ends the session's earlier plan.
func (l *Ledger) ReviewPlan(ctx context.Context, id string, review Review) (*Plan, error) {
	return l.movePlan(ctx, id, func(q queries, p *Plan) (bool, error) {
		if err := review.check(p.CreatedBy); err != nil {
			return false, err
		}
		state, reviewer := controlplane.PlanRejected, "rejected_by"
		if review.Approve {
			state, reviewer = controlplane.PlanApproved, "approved_by"
		}
		won, err := q.exec(`UPDATE plans SET state = $1, `+reviewer+` = $2, rationale = $3, updated_at = $4 WHERE id = $5 AND state = 'PENDING_APPROVAL'`,
			string(state), review.By.Member, review.Rationale, q.now, id)
		if won && review.Approve && p.SessionID != "" {
			_, err = q.exec(`UPDATE plans SET state = 'COMPLETED', updated_at = $1 WHERE member = $2 AND session_id = $3 AND state = 'APPROVED' AND id <> $4`,
				q.now, p.CreatedBy, p.SessionID, id)
		}
		return won, err
	})
}

// ClosePlan ends a plan. That lets nothing through, so a reviewer may close their own.
func (l *Ledger) ClosePlan(ctx context.Context, id string, review Review, outcome string) (*Plan, error) {
	return l.movePlan(ctx, id, func(q queries, _ *Plan) (bool, error) {
		if err := review.check(""); err != nil {
			return false, err
		}
		if !slices.Contains([]string{"SUCCESS", "FAILED", "PARTIAL", "ABORTED"}, outcome) {
			return false, Refuse(Invalid, "outcome must be SUCCESS, FAILED, PARTIAL or ABORTED")
		}
		// The reason must not pass for that of whoever approved the plan.
		rationale := strings.TrimSuffix("closed by "+review.By.Member+": "+review.Rationale, ": ")
		return q.exec(`UPDATE plans SET state = 'COMPLETED', outcome = $1, rationale = $2, updated_at = $3
			WHERE id = $4 AND state IN ('PENDING_APPROVAL', 'APPROVED')`, outcome, rationale, q.now, id)
	})
}

// movePlan runs a change of state, which reports whether the plan was in a state that allows it.
func (l *Ledger) movePlan(ctx context.Context, id string, move func(queries, *Plan) (bool, error)) (p *Plan, err error) {
	err = l.change(ctx, func(q queries) error {
		if p, err = q.plan(id); err != nil {
			return err
		}
		moved, err := move(q, p)
		if err != nil {
			return err
		}
		switch p, err = q.plan(id); {
		case err != nil || moved:
			return err
		case p.State == controlplane.PlanCompleted:
			return Refuse(Conflict, "this plan is closed, or a newer one has replaced it")
		}
		return Refuse(Conflict, "%s already %s this plan, and a plan takes one review", cmp.Or(p.ApprovedBy, p.RejectedBy), strings.ToLower(string(p.State)))
	})
	return p, err
}
