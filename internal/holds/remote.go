package holds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
)

// lookRemote honours only the approval of an id that this machine filed for this
// very binding: a control plane's own key leaves out the folder and the files.
func (d *Desk) lookRemote(ctx context.Context, t table, a Attempt) (Standing, error) {
	history, err := t.history(ctx, d.server(), a)
	if len(history) == 0 {
		return Standing{}, err
	}
	bypasses, err := d.Client.Bypasses(ctx)
	if err != nil {
		return Standing{}, err
	}
	for _, h := range history {
		if h.adopt(bypasses, t.now) && h.admits(a.Delivery, t.now) {
			return Standing{Hold: h}, nil
		}
	}
	return d.lookAwaited(ctx, history, a)
}

// adopt takes on the hold's approval, if one of the bypasses is that.
func (h *Hold) adopt(bypasses []controlplane.Bypass, now time.Time) bool {
	at := slices.IndexFunc(bypasses, func(b controlplane.Bypass) bool { return b.HoldID == h.ID && b.Covers(h.RuleID, h.HoldKey, now) })
	if at < 0 {
		return false
	}
	b := bypasses[at]
	h.Reviewer, h.ReviewedAt, h.ExpiresAt = b.DecidedBy, b.DecidedAt.Std(), b.ExpiresAt.Std()
	if h.Status != Used {
		h.Status = Approved
	}
	return true
}

func (d *Desk) askRemote(ctx context.Context, a Attempt, request Request) (s Standing, err error) {
	// A hold is filed only where its binding can be remembered.
	if _, err := d.open(ctx, true); err != nil {
		return s, err
	}
	unlock, err := d.lockCall(ctx, a.Binding)
	if err != nil {
		return s, err
	}
	defer unlock()
	t, err := d.read(ctx)
	if err != nil {
		return s, err
	}
	history, err := t.history(ctx, d.server(), a)
	if err != nil {
		return s, err
	}
	if len(history) > 0 {
		if s, err = d.follow(ctx, history[0], a); err != nil || s.Hold != nil {
			return s, err
		}
	}
	h := d.newHold(a, request)
	if err := d.Client.RecordHold(ctx, h.wire()); err != nil {
		return Standing{}, err
	}
	s.Hold = h
	return s, d.change(ctx, func(t table) error { return t.add(ctx, h) })
}

// lockCall makes the deliveries of one call take turns, so that they file one
// hold. The database's own lock would keep every other call waiting for the network.
func (d *Desk) lockCall(ctx context.Context, binding string) (unlock func(), err error) {
	dir := filepath.Join(d.Dir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := atomicfile.NewLock(filepath.Join(dir, fmt.Sprintf("%.2s", binding)))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("another process is still filing a hold: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

// follow asks what has become of the call's last hold.
func (d *Desk) follow(ctx context.Context, h *Hold, a Attempt) (Standing, error) {
	now := d.now()
	if h.Status == Used || h.Status == Rejected && !now.Before(h.ExpiresAt) {
		return Standing{Previous: h}, nil
	}
	decision, err := d.Client.Decision(ctx, h.ID)
	if controlplane.HasStatus(err, http.StatusNotFound) {
		return Standing{}, nil
	}
	if err != nil {
		return Standing{}, err
	}
	switch decision.Status {
	case controlplane.Approved:
		bypasses, err := d.Client.Bypasses(ctx)
		if err != nil || h.adopt(bypasses, now) {
			return Standing{Hold: h}, err
		}
		h.Status, h.ReviewedAt = Expired, now
		return Standing{Previous: h}, nil
	case controlplane.Rejected:
		if h.Status == Rejected {
			return Standing{Hold: h}, nil
		}
		// A control plane's rejection is final, so it stands from when the agent first hears of it.
		Review{Reason: decision.Rationale}.apply(h, now)
		return Standing{Hold: h}, d.change(ctx, func(t table) error { return t.save(ctx, h) })
	}
	h.Status = Pending
	return Standing{Hold: h}, d.change(ctx, func(t table) error {
		current, err := t.get(ctx, h.ID) // a reviewer may have marked it meanwhile
		if current == nil || current.Status == Used {
			return err
		}
		current.Status = Pending
		return t.join(ctx, current, a)
	})
}

func (d *Desk) reviewRemote(ctx context.Context, h *Hold, review Review) error {
	switch {
	case review.Lifetime != 0:
		return errors.New("the control plane sets how long its approvals last; approve without a duration")
	case review.Once && h.Binding == "":
		return errors.New("a control plane has no approval for one call only, so that works only on the machine where the call was held; approve it there, or for every retry")
	case h.Status != Pending:
		return fmt.Errorf("%s is already %s, and a control plane takes one review of a hold", h.ID, h.Status)
	}
	// The limit is set first, since a retry can come the moment that the approval does.
	if err := d.limitToOnce(ctx, h, review.Once); err != nil {
		return err
	}
	answer := controlplane.Review{Action: controlplane.Reject, Reason: review.RedactedReason()}
	if review.Approve {
		answer.Action = controlplane.Approve
	}
	receipt, err := d.Client.Review(ctx, h.ID, answer)
	if err != nil {
		if isLasting(err) { // any other failure may have left the approval standing
			err = cmp.Or(d.limitToOnce(ctx, h, false), err)
		}
		return err
	}
	h.Status, h.ReviewReason, h.ReviewedAt = statusOf(receipt.Status), answer.Reason, d.now()
	h.NoBypass = h.Status == Approved && !receipt.BypassWritten
	return nil
}

func (d *Desk) limitToOnce(ctx context.Context, h *Hold, once bool) error {
	if h.Once == once {
		return nil
	}
	h.Once = once
	return d.change(ctx, func(t table) error {
		stored, err := t.get(ctx, h.ID)
		if stored == nil {
			return cmp.Or(err, notFound(h.ID))
		}
		stored.Once = once
		return t.save(ctx, stored)
	})
}

// isLasting reports whether asking the control plane again would get the same failure.
func isLasting(err error) bool {
	answer, answered := errors.AsType[*controlplane.StatusError](err)
	return errors.Is(err, ErrNotFound) ||
		answered && answer.Status < http.StatusInternalServerError && answer.Status != http.StatusTooManyRequests && answer.Status != http.StatusRequestTimeout
}
