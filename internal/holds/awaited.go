package holds

import (
	"context"
	"slices"

	"intutic-gate/internal/controlplane"
)

// lookAwaited lets a call through that has waited for the approval itself. A
// control plane writes a bypass only for retries, and by default writes none.
func (d *Desk) lookAwaited(ctx context.Context, history []*Hold, a Attempt) (Standing, error) {
	for _, h := range history {
		waited := slices.Contains(a.Awaited, h.ID) || a.PausedCall != "" && a.PausedCall == h.PausedCall
		if h.Status == Used || !waited {
			continue
		}
		decision, err := d.Client.Decision(ctx, h.ID)
		if err != nil {
			return Standing{}, err
		}
		if decision.Status == controlplane.Approved {
			h.Status = Approved
			return Standing{Hold: h}, nil
		}
	}
	return Standing{}, nil
}
