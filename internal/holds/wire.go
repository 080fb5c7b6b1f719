package holds

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/secrets"
)

func (h *Hold) wire() controlplane.Hold {
	return controlplane.Hold{
		HoldID: h.ID, RuleID: h.RuleID, Tool: h.Tool, At: controlplane.Time(h.CreatedAt), SessionID: h.SessionID, HoldKey: h.HoldKey,
		Context: controlplane.HoldContext{
			Source: "gate_sdk", Harness: h.Harness, Tool: h.Tool, Rule: h.Reason, Dir: h.Dir, ToolInput: h.Input, User: h.User, Clusters: h.Clusters,
		},
	}
}

func statusOf(status controlplane.Status) Status {
	switch status {
	case controlplane.Approved:
		return Approved
	case controlplane.Rejected:
		return Rejected
	}
	return Pending
}

// fromWire describes a control plane's decision, from this machine's own record if there is one.
func (d *Desk) fromWire(ctx context.Context, t table, decision controlplane.Decision, askedFor string) (*Hold, error) {
	var filed controlplane.Hold
	if json.Unmarshal(decision.OriginalToolCall, &filed, jsontext.AllowDuplicateNames(true)) != nil || filed.HoldID == "" {
		// The shape is the server's own, so the reviewer gets all of it.
		filed = controlplane.Hold{Tool: filed.Tool, Context: controlplane.HoldContext{ToolInput: decision.OriginalToolCall}}
	}
	id := cmp.Or(askedFor, filed.HoldID, decision.EntryID)
	if id == decision.EntryID {
		id = cmp.Or(filed.HoldID, id)
	}
	h, err := t.get(ctx, id)
	if err != nil {
		return nil, err
	}
	if h == nil || h.Server != d.server() {
		seen := filed.Context
		h = &Hold{ID: id, RuleID: filed.RuleID, Server: d.server(), CreatedAt: decision.CreatedAt.Std(), Request: Request{
			Reason: seen.Rule, Tool: cmp.Or(filed.Tool, seen.Tool), Input: seen.ToolInput, Dir: seen.Dir, Clusters: seen.Clusters, User: seen.User,
			Harness: seen.Harness, SessionID: cmp.Or(decision.SessionID, filed.SessionID), HoldKey: filed.HoldKey,
		}}
	}
	// The member's name is the control plane's own word, and the user's only the client's.
	h.User, h.Reviewer = cmp.Or(decision.RequestedBy, h.User), cmp.Or(decision.ReviewedBy, h.Reviewer)
	if h.Status != Used {
		h.Status = statusOf(decision.Status)
	}
	h.ReviewReason, h.ExpiresAt = secrets.Redact(decision.Rationale), fromMillis(0)
	return h, nil
}

func (d *Desk) getRemote(ctx context.Context, t table, id string) (*Hold, error) {
	decision, err := d.Client.Decision(ctx, id)
	if controlplane.HasStatus(err, http.StatusNotFound) {
		return nil, notFound(id)
	}
	if err != nil {
		return nil, err
	}
	h, err := d.fromWire(ctx, t, decision, id)
	if err == nil && h.Status == Approved {
		bypasses, _ := d.Client.Bypasses(ctx) // they only add who approved, and until when
		h.adopt(bypasses, t.now)
	}
	return h, err
}

// MaxListed is the most holds that are fetched from a control plane.
const MaxListed = 10 * controlplane.DecisionsPerPage

func (d *Desk) listRemote(ctx context.Context, t table, all bool) (list []*Hold, err error) {
	status := controlplane.Pending
	if all {
		status = ""
		if list, err = t.where(ctx, isPass); err != nil {
			return nil, err
		}
	}
	for page := 1; page <= MaxListed/controlplane.DecisionsPerPage; page++ {
		decisions, err := d.Client.Decisions(ctx, status, page)
		if err != nil {
			return nil, err
		}
		for _, decision := range decisions {
			h, err := d.fromWire(ctx, t, decision, "")
			if err != nil {
				return nil, err
			}
			// A hold filed meanwhile pushes another on to the next page.
			if (all || h.Status == Pending) && !slices.ContainsFunc(list, func(seen *Hold) bool { return seen.ID == h.ID }) {
				list = append(list, h)
			}
		}
		if len(decisions) < controlplane.DecisionsPerPage {
			break
		}
	}
	slices.SortStableFunc(list, func(a, b *Hold) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list, nil
}
