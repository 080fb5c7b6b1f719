package holds

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"intutic-gate/internal/atomicfile"
)

// A pass is a hold for a call that was blocked: it is born approved, for one
// call, and takes the id of the decision that it overrules. It is always local.
// An empty file named for its binding tells every other blocked call, by being
// absent, that the database has nothing for it.

const ruleSeparator = ", "

func (d *Desk) marker(binding string) string { return filepath.Join(d.Dir, "passes", binding) }

// IsPass reports whether the hold lets a blocked call through.
func (h *Hold) IsPass() bool { return h.Server == "" && !strings.HasPrefix(h.ID, idPrefix) }

// A Block is a decision that a person may overrule.
type Block struct {
	DecisionID, Binding string
	RuleIDs             []string
	Request
}

// AllowOnce lets the blocked call through once, within the review's Lifetime.
func (d *Desk) AllowOnce(ctx context.Context, b Block, review Review) (*Hold, error) {
	if b.Binding == "" || strings.Trim(b.Binding, "0123456789abcdef") != "" {
		return nil, fmt.Errorf("the record of %s is damaged; have the call made again, and use its new decision id", b.DecisionID)
	}
	pass := &Hold{ID: b.DecisionID, RuleID: strings.Join(b.RuleIDs, ruleSeparator), Request: b.Request, Binding: b.Binding, TTL: review.Lifetime}
	if err := review.MayReview(pass.SessionID); err != nil {
		return nil, err
	}
	review.Approve, review.Once = true, true
	return pass, d.change(ctx, func(t table) error {
		pass.CreatedAt = t.now
		review.apply(pass, t.now)
		if err := t.add(ctx, pass); err != nil {
			return err
		}
		return d.mark(ctx, t)
	})
}

// mark leaves a marker for each pass that has not expired, and no other.
func (d *Desk) mark(ctx context.Context, t table) error {
	live, err := t.where(ctx, `expires_at > $1 AND `+isPass, toMillis(t.now))
	if err != nil {
		return err
	}
	dir := d.marker("")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	old, _ := os.ReadDir(dir) // a marker too many only costs its call a look at the database
	for _, marker := range old {
		if !slices.ContainsFunc(live, func(h *Hold) bool { return h.Binding == marker.Name() }) {
			_ = os.Remove(d.marker(marker.Name()))
		}
	}
	for _, h := range live {
		if err := atomicfile.WriteCache(d.marker(h.Binding), nil); err != nil {
			return err
		}
	}
	return nil
}

// LookForPass returns the pass that lets a call past a rule that blocks it, or nil.
func (d *Desk) LookForPass(ctx context.Context, a Attempt) (*Hold, error) {
	if _, err := os.Lstat(d.marker(a.Binding)); err != nil {
		return nil, nil
	}
	t, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	passes, err := t.where(ctx, `binding = $1 AND `+isPass, a.Binding)
	for _, h := range passes {
		if h.admits(a.Delivery, t.now) && t.now.Before(h.ReviewedAt.Add(a.TTL)) && slices.Contains(strings.Split(h.RuleID, ruleSeparator), a.RuleID) {
			return h, nil
		}
	}
	return nil, err
}
