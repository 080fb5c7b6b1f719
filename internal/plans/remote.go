package plans

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/holds"
)

// errNoList is the answer of a control plane that has only the Intutic SDK's routes.
var errNoList = errors.New("this control plane does not list its plans; name the session with --session-id")

func (d *Desk) captureRemote(ctx context.Context, p *Plan) error {
	if p.SessionID == "" {
		return errors.New("a plan on a control plane belongs to a session; give its id with --session-id")
	}
	filed, err := d.Client.CapturePlan(ctx, controlplane.PlanCapture{Harness: cmp.Or(p.Harness, "generic"), Steps: p.Steps, SessionID: p.SessionID})
	p.ID, p.CreatedBy = filed.ID, cmp.Or(filed.CreatedBy, p.CreatedBy)
	d.removeOld(d.cacheDir())
	return err
}

func (d *Desk) ofRemoteSession(ctx context.Context, session Session) ([]*Plan, error) {
	if session.ID == "" {
		return nil, nil
	}
	found, err := d.Client.SessionPlan(ctx, session.ID)
	if controlplane.HasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []*Plan{{Plan: found}}, nil
}

func (d *Desk) cacheDir() string { return filepath.Join(d.Dir, "cache") }

// cachedRemote remembers only an approval, so that a new one counts at once.
func (d *Desk) cachedRemote(ctx context.Context, session Session) (plans []*Plan, keep func() error, err error) {
	const cacheLifetime = 30 * time.Second
	account := d.Client.Account()
	file := filepath.Join(d.cacheDir(), Session{ID: account.Label() + " " + account.KeyFingerprint() + " " + session.ID}.key()+".json")
	if cached, _ := d.read(file); len(cached) == 1 { // one that cannot be read is fetched again
		if age := d.Now().Sub(cached[0].UpdatedAt.Std()); 0 <= age && age < cacheLifetime {
			return cached, nil, nil
		}
	}
	if plans, err = d.ofRemoteSession(ctx, session); len(plans) == 0 || !plans[0].IsApproved() || d.Dir == "" {
		return plans, nil, err
	}
	plans[0].UpdatedAt = controlplane.Time(d.Now())
	return plans, func() error { return write(file, plans, atomicfile.WriteCache) }, nil
}

func (d *Desk) getRemote(ctx context.Context, id string) (*Plan, error) {
	found, err := d.Client.Plan(ctx, id)
	if controlplane.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		return nil, errNotFound
	}
	found.ID = cmp.Or(found.ID, id)
	return &Plan{Plan: found}, err
}

func (d *Desk) listRemote(ctx context.Context, all bool) ([]*Plan, error) {
	state := controlplane.PlanPending
	if all {
		state = ""
	}
	found, err := d.Client.Plans(ctx, state)
	if controlplane.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		return nil, errNoList
	}
	plans := make([]*Plan, len(found))
	for i := range found {
		plans[i] = &Plan{Plan: found[i]}
	}
	return plans, err
}

func (d *Desk) reviewRemote(ctx context.Context, p *Plan, review holds.Review) error {
	route, body := controlplane.RouteRejectPlan, controlplane.PlanReview{Rationale: cmp.Or(review.RedactedReason(), "No reason was given")}
	switch {
	case review.Approve:
		route = controlplane.RouteApprovePlan
	case p.IsApproved():
		route, body.Outcome = controlplane.RouteClosePlan, "ABORTED"
	}
	if err := d.Client.ReviewPlan(ctx, route, p.ID, body); err != nil {
		return err
	}
	if reviewed, err := d.getRemote(ctx, p.ID); err == nil {
		*p = *reviewed
	} else {
		p.apply(review, d.Now())
	}
	_ = os.RemoveAll(d.cacheDir()) // at worst this machine too hears of it within the cache's lifetime
	return nil
}
