package plans

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/workflow"
)

// A Desk takes plans and their reviews. It is safe for concurrent use, also by many processes.
type Desk struct {
	// Dir is the desk's own folder; "" for a gate that stores nothing.
	Dir string
	// Client is nil where plans are reviewed on this machine.
	Client *controlplane.Client
	Now    func() time.Time
}

// A Session is who a plan belongs to. Without an ID, that is the project.
type Session struct{ ID, Project, Harness, User string }

func (s Session) key() string { return workflow.SessionKey(s.ID, s.Project) }

// Capture puts a plan up for review. One that was approved before stays in force until this one is.
func (d *Desk) Capture(ctx context.Context, session Session, steps []jsontext.Value) (*Plan, error) {
	now := controlplane.Time(d.Now())
	p := &Plan{Dir: session.Project, Plan: controlplane.Plan{
		SessionID: session.ID, Harness: session.Harness, State: controlplane.PlanPending, Steps: steps, CreatedBy: session.User, CreatedAt: now, UpdatedAt: now,
	}}
	if d.Client != nil {
		return p, d.captureRemote(ctx, p)
	}
	return p, d.captureLocal(ctx, session.key(), p)
}

// Standing returns where the session's plan stands. It changes nothing: keep
// stores what spares the next call a request.
func (d *Desk) Standing(ctx context.Context, session Session) (_ workflow.Standing, keep func() error) {
	var plans []*Plan
	var err error
	if d.Client == nil {
		plans, err = d.read(d.file(session.key()))
	} else {
		plans, keep, err = d.cachedRemote(ctx, session)
	}
	if err != nil {
		return workflow.Standing{Waiting: true, News: fmt.Sprintf("The session's plan cannot be read (%v), so tell the user", err)}, nil
	}
	return standingOf(plans), keep
}

// OfSession returns the session's plan in force and any newer one, oldest first.
func (d *Desk) OfSession(ctx context.Context, session Session) ([]*Plan, error) {
	if d.Client != nil {
		return d.ofRemoteSession(ctx, session)
	}
	plans, err := d.read(d.file(session.key()))
	newest := len(plans) - 1
	var current []*Plan
	for i, p := range plans {
		if i == newest || p.IsApproved() {
			current = append(current, p)
		}
	}
	return current, err
}

// List returns the plans that wait for a review, or all of them, newest first.
func (d *Desk) List(ctx context.Context, all bool) (plans []*Plan, err error) {
	if d.Client != nil {
		plans, err = d.listRemote(ctx, all)
	} else {
		plans, err = d.listLocal()
	}
	slices.SortStableFunc(plans, func(a, b *Plan) int { return b.CreatedAt.Std().Compare(a.CreatedAt.Std()) })
	return slices.DeleteFunc(plans, func(p *Plan) bool { return !all && p.State != controlplane.PlanPending }), err
}

var errNotFound = errors.New("there is no plan")

// Find returns the plan with this id, or the only one that it is short for.
func (d *Desk) Find(ctx context.Context, id string) (*Plan, error) {
	const shortest = 4
	if d.Client != nil {
		if p, err := d.getRemote(ctx, id); !errors.Is(err, errNotFound) {
			return p, err
		}
	}
	plans, err := d.List(ctx, true)
	if err != nil && !errors.Is(err, errNoList) {
		return nil, err
	}
	plans = slices.DeleteFunc(plans, func(p *Plan) bool { return !holds.IsShortFor(id, p.ID) })
	switch {
	case len(plans) == 0 && err != nil:
		return nil, err
	case len(plans) == 0:
		return nil, fmt.Errorf("%w %.80q; `intutic-gate plan show --all` lists the ids", errNotFound, id)
	case len(plans) > 1 || len(id) < shortest || holds.IsShortFor(id, idPrefix):
		return nil, fmt.Errorf("%q is too short to name one plan, such as %s; give more of the id", id, plans[0].ID)
	}
	return plans[0], nil
}

// Review answers the plan with this id, or with an id that it is short for.
// Rejecting an approved plan takes the approval back.
func (d *Desk) Review(ctx context.Context, id string, review holds.Review) (*Plan, error) {
	p, err := d.Find(ctx, id)
	if errors.Is(err, errNoList) {
		p, err = &Plan{Plan: controlplane.Plan{ID: id}}, nil // such a control plane still takes a review
	}
	if err != nil {
		return nil, err
	}
	if err := review.MayReview(p.SessionID); err != nil {
		return nil, err
	}
	if d.Client != nil {
		return p, d.reviewRemote(ctx, p, review)
	}
	return p, d.reviewLocal(ctx, p, review)
}

func (p *Plan) apply(review holds.Review, now time.Time) {
	p.State, p.ApprovedBy, p.RejectedBy = controlplane.PlanRejected, "", review.Reviewer
	if review.Approve {
		p.State, p.ApprovedBy, p.RejectedBy = controlplane.PlanApproved, review.Reviewer, ""
	}
	p.Rationale, p.UpdatedAt = review.RedactedReason(), controlplane.Time(now)
}
