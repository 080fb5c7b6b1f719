package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
)

// A Hold is a call that waits for review, or did. Repeats of it share one Hold,
// and each of their ids finds it.
type Hold struct {
	EntryID string
	// Member is whose key filed it.
	Member string
	// Hold is the first attempt.
	controlplane.Hold
	CreatedAt time.Time
	Attempts  int

	Status              controlplane.Status
	Reviewer, Rationale string
	ReviewedAt          time.Time
	// ExpiresAt is zero unless an approval let retries through.
	ExpiresAt time.Time
	spent     spending
}

const holdColumns = `id, member, filed, input, created_at, attempts, status, reviewer, rationale, reviewed_at, expires_at, spent`

func (h *Hold) columns() []any {
	input := scanner(func(column any) error {
		if text, _ := column.(string); text != "" {
			h.Context.ToolInput = jsontext.Value(text)
		}
		return nil
	})
	return []any{
		&h.EntryID, &h.Member, asJSON(&h.Hold), input, asTime(&h.CreatedAt), &h.Attempts,
		&h.Status, &h.Reviewer, &h.Rationale, asTime(&h.ReviewedAt), asTime(&h.ExpiresAt), &h.spent,
	}
}

func (q queries) holds(where string, args ...any) ([]*Hold, error) {
	return list(q, (*Hold).columns, `SELECT `+holdColumns+` FROM holds `+where, args...)
}

// isTracked reports whether a hold comes from one of our own gates. Those bind
// each id to a folder and its files, and count the uses of its approval themselves.
func isTracked(h controlplane.Hold) bool {
	return h.Context.Source == "gate_sdk" && h.Context.Dir != ""
}

// mergeKey is the same for the holds that one review may answer.
func mergeKey(member string, h controlplane.Hold) string {
	parts := []string{member, h.RuleID, h.ToolNameNormalized, h.TargetHash, h.Context.Dir, string(h.Context.ToolInput)}
	if isTracked(h) {
		parts = append(parts, h.HoldID)
	}
	return hashOf(fmt.Sprintf("%q", parts))
}

// FileHolds returns the entry id of each hold, or "" for one whose id another
// member has used. Filing a hold again changes nothing.
func (l *Ledger) FileHolds(ctx context.Context, member string, holds []controlplane.Hold, announce Announcer[Hold]) ([]string, error) {
	// Transactions that lock their rows in one order cannot deadlock.
	keys, order := make([]string, len(holds)), make([]int, len(holds))
	for i, h := range holds {
		keys[i], order[i] = mergeKey(member, h), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	ids := make([]string, len(holds))
	return ids, l.change(ctx, func(q queries) (err error) {
		for _, i := range order {
			if ids[i], err = q.fileHold(&Hold{EntryID: NewID("dec_"), Member: member, Hold: holds[i]}, keys[i], announce); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q queries) fileHold(h *Hold, mergeKey string, announce Announcer[Hold]) (entryID string, err error) {
	var owner string
	err = q.row(`INSERT INTO hold_ids (hold_id, member, entry_id) VALUES ($1, $2, $3)
		ON CONFLICT (hold_id) DO UPDATE SET member = hold_ids.member RETURNING member, entry_id`, h.HoldID, h.Member, h.EntryID).Scan(&owner, &entryID)
	if err != nil || owner != h.Member {
		return "", err
	}
	if entryID != h.EntryID {
		return entryID, nil
	}
	bare := h.Hold
	bare.Context.ToolInput = nil
	filed, err := encode(bare)
	if err != nil {
		return "", err
	}
	err = q.row(`INSERT INTO holds (id, member, filed, input, target_hash, merge_key, created_at, status) VALUES ($1, $2, $3, $4, $5, $6, $7, 'PENDING_REVIEW')
		ON CONFLICT (merge_key) WHERE status = 'PENDING_REVIEW' DO UPDATE SET attempts = holds.attempts + 1 RETURNING id`,
		h.EntryID, h.Member, filed, string(h.Context.ToolInput), h.TargetHash, mergeKey, q.now).Scan(&entryID)
	if err != nil {
		return "", err
	}
	if entryID == h.EntryID {
		return entryID, announce.post(q, h)
	}
	_, err = q.exec(`UPDATE hold_ids SET entry_id = $1 WHERE hold_id = $2`, entryID, h.HoldID)
	return entryID, err
}

// Hold finds a hold by its entry id, or by any id that a gate gave it.
func (l *Ledger) Hold(ctx context.Context, id string) (*Hold, error) { return l.read(ctx).hold(id) }

func (q queries) hold(id string) (*Hold, error) {
	// An entry id goes first, so that no client can name its hold after another's entry.
	found, err := q.holds(`WHERE id = $1`, id)
	if err == nil && len(found) == 0 {
		found, err = q.holds(`WHERE id = (SELECT entry_id FROM hold_ids WHERE hold_id = $1)`, id)
	}
	return first(found, err, Refuse(NotFound, "there is no hold %.80q", id))
}

// Holds lists the holds with a status, or all of them, newest first.
func (l *Ledger) Holds(ctx context.Context, status controlplane.Status, limit, offset int) ([]*Hold, error) {
	var c clause
	c.add(`WHERE 1 = 1`)
	c.require("status", string(status))
	c.add(` ORDER BY created_at DESC, id LIMIT ? OFFSET ?`, limit, offset)
	return l.read(ctx).holds(c.text.String(), c.args...)
}

// ReviewedHolds lists the latest reviews.
func (l *Ledger) ReviewedHolds(ctx context.Context, limit int) ([]*Hold, error) {
	return l.read(ctx).holds(`WHERE reviewed_at > 0 ORDER BY reviewed_at DESC LIMIT $1`, limit)
}

// Waiting counts what waits for a review.
func (l *Ledger) Waiting(ctx context.Context) (holds, plans int, err error) {
	err = l.read(ctx).row(`SELECT (SELECT COUNT(*) FROM holds WHERE status = 'PENDING_REVIEW'),
		(SELECT COUNT(*) FROM plans WHERE state = 'PENDING_APPROVAL')`).Scan(&holds, &plans)
	return holds, plans, err
}
