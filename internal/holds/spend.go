package holds

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A Delivery is one arrival of a call at the gate. A harness with the gate in
// two of its hook files delivers each call twice.
type Delivery struct {
	Harness   string `json:"harness,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	UseID     string `json:"useId,omitempty"`
	// Tool is the name as the harness spelled it.
	Tool string `json:"tool,omitempty"`
}

// A spending is the one call that used an approval.
type spending struct {
	At         time.Time  `json:"at,omitzero"`
	Deliveries []Delivery `json:"deliveries,omitempty"`
}

// Some model servers reuse their ids, so an id alone does not prove that two
// deliveries are one call. A harness runs its hooks within moments of each other.
const (
	twinWindow     = 15 * time.Second
	mostDeliveries = 4
)

// includes reports whether the delivery is of the very call that spent the approval.
func (s spending) includes(next Delivery, now time.Time) bool {
	if len(s.Deliveries) == 0 || len(s.Deliveries) >= mostDeliveries || now.Sub(s.At).Abs() > twinWindow {
		return false
	}
	first := s.Deliveries[0]
	if next.SessionID != first.SessionID {
		return false
	}
	if next.UseID != "" && next.UseID == first.UseID {
		return true
	}
	// Copilot gives calls no id, but spells the tool differently for Claude Code's hook file.
	return next.Harness == "copilot" && first.Harness == "copilot" &&
		!slices.ContainsFunc(s.Deliveries, func(seen Delivery) bool { return seen.Tool == next.Tool })
}

// admits reports whether the hold is an approval that lets this delivery through.
func (h *Hold) admits(delivery Delivery, now time.Time) bool {
	return h.Status == Approved || h.Status == Used && h.spent.includes(delivery, now)
}

var errLost = errors.New("the approval is no longer in force")

// Spend uses up those of a call's approvals that are for one call: all of them,
// or none. It returns the index of one that another call took first, or -1.
func (d *Desk) Spend(ctx context.Context, approvals []*Hold, delivery Delivery) (lost int, err error) {
	first := slices.IndexFunc(approvals, func(h *Hold) bool { return h.Once })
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
				h.Status, h.spent = Used, spending{At: t.now}
			}
			h.spent.Deliveries = append(h.spent.Deliveries, delivery)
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
