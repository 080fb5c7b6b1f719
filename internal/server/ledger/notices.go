package ledger

import (
	"context"
	"time"
)

// An Announcer words the notice for something new. The notice is stored in the
// same transaction, so that neither exists without the other. A nil one posts none.
type Announcer[T any] func(*T) string

func (a Announcer[T]) post(q queries, subject *T) error {
	if a == nil {
		return nil
	}
	_, err := q.exec(`INSERT INTO notices (id, body, due_at) VALUES ($1, $2, $3)`, NewID("n_"), a(subject), q.now)
	return err
}

// A Notice is a message that waits to be delivered.
type Notice struct {
	ID, Text string
	// Attempts includes this one.
	Attempts int
}

// ClaimNotice returns the notice that has been due longest, or nil. No replica is
// given it again until the lease has run out.
func (l *Ledger) ClaimNotice(ctx context.Context, lease time.Duration) (*Notice, error) {
	for {
		q := l.read(ctx)
		due, err := list(q, func(n *Notice) []any { return []any{&n.ID, &n.Text, &n.Attempts} },
			`SELECT id, body, attempts + 1 FROM notices WHERE due_at <= $1 ORDER BY due_at, id LIMIT 1`, q.now)
		if len(due) == 0 {
			return nil, err
		}
		n, won := due[0], false
		err = l.change(ctx, func(q queries) (err error) {
			won, err = q.exec(`UPDATE notices SET due_at = $1, attempts = $2 WHERE id = $3 AND attempts < $2`, q.now.Add(lease), n.Attempts, n.ID)
			return err
		})
		if won || err != nil {
			return n, err
		}
	}
}

// PostponeNotice has a notice tried again later.
func (l *Ledger) PostponeNotice(ctx context.Context, n *Notice, delay time.Duration) error {
	return l.change(ctx, func(q queries) error {
		_, err := q.exec(`UPDATE notices SET due_at = $1 WHERE id = $2`, q.now.Add(delay), n.ID)
		return err
	})
}

// DropNotice ends a notice.
func (l *Ledger) DropNotice(ctx context.Context, n *Notice) error {
	return l.change(ctx, func(q queries) error {
		_, err := q.exec(`DELETE FROM notices WHERE id = $1`, n.ID)
		return err
	})
}
