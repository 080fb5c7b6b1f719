package ledger

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/secrets"
)

// MaxRationale bounds a reviewer's reason, in characters.
const MaxRationale = 2000

// A Review is a person's answer to a hold or a plan.
type Review struct {
	By        *Key
	Approve   bool
	Rationale string
}

// MayReview returns why the key cannot review what a member asked for, or nil.
func (k *Key) MayReview(member string) error {
	switch {
	case !k.Role.Reviews():
		return Refuse(Forbidden, "only an OWNER, ADMIN or EM reviews, and this key's role is %s", k.Role)
	case k.Member == member:
		return Refuse(Forbidden, "nobody reviews their own request; ask another OWNER, ADMIN or EM")
	}
	return nil
}

func (r *Review) check(member string) error {
	if err := r.By.MayReview(member); err != nil {
		return err
	}
	if utf8.RuneCountInString(r.Rationale) > MaxRationale {
		return Refuse(Invalid, "the reason is over %d characters; shorten it", MaxRationale)
	}
	r.Rationale = secrets.Redact(strings.TrimSpace(r.Rationale))
	return nil
}

// ReviewHold records the first review of a hold, and refuses any other. An
// approval lets the member's retry through for as long as bypass, if at all.
func (l *Ledger) ReviewHold(ctx context.Context, id string, review Review, bypass time.Duration) (h *Hold, err error) {
	err = l.change(ctx, func(q queries) error {
		if h, err = q.hold(id); err != nil {
			return err
		}
		if err := review.check(h.Member); err != nil {
			return err
		}
		status, expires := controlplane.Rejected, int64(0)
		if review.Approve {
			if status = controlplane.Approved; bypass > 0 {
				expires = q.now.Add(bypass).UnixMilli()
			}
		}
		won, err := q.exec(`UPDATE holds SET status = $1, reviewer = $2, rationale = $3, reviewed_at = $4, expires_at = $5
			WHERE id = $6 AND status = 'PENDING_REVIEW'`, string(status), review.By.Member, review.Rationale, q.now, expires, h.EntryID)
		if err != nil {
			return err
		}
		if h, err = q.hold(h.EntryID); err == nil && !won {
			err = Refuse(Conflict, "%s already %s this hold at %s, and a hold takes one review",
				h.Reviewer, strings.ToLower(string(h.Status)), h.ReviewedAt.Format(time.RFC3339))
		}
		return err
	})
	return h, err
}
