package holds

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A Delivery is one arrival of a call at the gate. A harness with the gate in
// two of its hook files delivers each call twice, under one UseID.
type Delivery struct {
	SessionID string `json:"sessionId,omitempty"`
	UseID     string `json:"useId,omitempty"`
}

// A spending is the one call that used an approval.
type spending struct {
	Delivery
	At    time.Time `json:"at,omitzero"`
	Count int       `json:"count,omitzero"`
}

// Some model servers reuse their ids, so an id alone does not prove that two
// deliveries are one call. A harness runs its few hooks within moments of each other.
const (
	twinWindow     = 15 * time.Second
	mostDeliveries = 4
)

// includes reports whether the delivery is of the very call that spent the approval.
func (s spending) includes(next Delivery, now time.Time) bool {
	return next.UseID != "" && next == s.Delivery && s.Count < mostDeliveries && now.Sub(s.At).Abs() <= twinWindow
}

// admits reports whether the hold is an approval that lets this delivery through.
func (h *Hold) admits(delivery Delivery, now time.Time) bool {
	return h.Status == Approved || h.Status == Used && h.spent.includes(delivery, now)
}

// Return undoes [Desk.Spend] for a call that was refused after all.
func (d *Desk) Return(ctx context.Context, approvals []*Hold) error {
	if !slices.ContainsFunc(approvals, isOnce) {
		return nil
	}
	return d.change(ctx, func(t table) error {
		for _, seen := range approvals {
			h, err := t.get(ctx, seen.ID)
			if err == nil && h != nil && h.Status == Used {
				h.Status, h.spent = Approved, spending{}
				err = t.save(ctx, h)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func isOnce(h *Hold) bool { return h.Once }

var errLost = errors.New("the approval is no longer in force")

// Spend uses up those of a call's approvals that are for one call: all of them,
// or none. It returns the index of one that another call took first, or -1.
func (d *Desk) Spend(ctx context.Context, approvals []*Hold, delivery Delivery) (lost int, err error) {
	first := slices.IndexFunc(approvals, isOnce)
	if first < 0 {
		return -1, nil
	}
	lost = first
	err = d.change(ctx, func(t table) error {
		for i, seen := range approvals {
			if !seen.Once {
				continue
			}
			h, err := t.get(ctx, seen.ID)
			if err != nil {
				return err
			}
			if h != nil && h.Server != "" && h.Status != Used {
				h.Status = seen.Status // the control plane has the say
			}
			if h == nil || !h.admits(delivery, t.now) {
				lost = i
				return errLost
			}
			if h.Status == Approved {
				h.Status, h.spent = Used, spending{Delivery: delivery, At: t.now}
			}
			h.spent.Count++
			if err := t.save(ctx, h); err != nil {
				return err
			}
		}
		return nil
	})
	switch {
	case err == nil:
		return -1, nil
	case errors.Is(err, errLost):
		return lost, nil
	}
	return lost, err
}
