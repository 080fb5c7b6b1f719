// Package ledger is a control plane's database: keys, holds, plans, events and
// notices, and the rules on who may change them. Every change is one
// transaction, so any number of replicas may share a database.
package ledger

import (
	"context"
	"fmt"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/store"
)

// A Ledger is safe for concurrent use.
type Ledger struct {
	db  *store.DB
	now func() time.Time
	// Workspace is an id that was made up when the database was created.
	Workspace string
}

// Open opens a postgres:// URL or an SQLite file, and brings its tables up to date.
func Open(ctx context.Context, location string, now func() time.Time) (*Ledger, error) {
	db, err := store.Open(ctx, location, schema())
	if err != nil {
		return nil, err
	}
	l := &Ledger{db: db, now: now}
	err = l.change(ctx, func(q queries) error {
		if _, err := q.exec(`INSERT INTO facts (name, value) VALUES ('workspace', $1) ON CONFLICT DO NOTHING`, NewID("ws_")); err != nil {
			return err
		}
		return q.row(`SELECT value FROM facts WHERE name = 'workspace'`).Scan(&l.Workspace)
	})
	if err != nil {
		db.Close()
		return nil, err
	}
	return l, nil
}

// Close closes the database.
func (l *Ledger) Close() error { return l.db.Close() }

// NewID returns a random id.
func NewID(prefix string) string { return prefix + call.RandomHex(8) }

// A Refusal is a request that the ledger will not carry out. Any other error is the database's.
type Refusal struct {
	Kind RefusalKind
	// Reason names the cause and the fix.
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// A RefusalKind sorts refusals.
type RefusalKind int

// The kinds.
const (
	Invalid RefusalKind = iota
	Forbidden
	NotFound
	Conflict
)

// Refuse returns a [Refusal].
func Refuse(kind RefusalKind, format string, args ...any) error {
	return &Refusal{kind, fmt.Sprintf(format, args...)}
}
