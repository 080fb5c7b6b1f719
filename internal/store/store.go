// Package store opens the gate's SQL databases and keeps their tables current.
//
// The SQL that goes through it must run on SQLite and on PostgreSQL alike: TEXT
// and BIGINT columns, times as Unix milliseconds, and the placeholders $1, $2…
// SQLite numbers those as it meets them, so each must first appear in order.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A DB is a database whose tables are current. It is safe for concurrent use.
type DB struct {
	*sql.DB
	// turn, if set, queues this process's transactions. SQLite has one writer, and
	// would have the others poll for its lock.
	turn chan struct{}
	// migrationLock, if set, is a statement that keeps other processes from migrating.
	migrationLock string
}

// Open opens the database of a server: a postgres:// URL, or else an SQLite file.
// Reading it never waits for a transaction.
func Open(ctx context.Context, location string, schemas ...Schema) (*DB, error) {
	switch {
	case strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://"):
		return openPostgres(ctx, location, schemas)
	case !IsFile(location):
		return nil, errors.New("the database must be a file's path, or a URL such as postgres://USER@HOST/NAME")
	}
	return openSharedSQLite(ctx, location, schemas)
}

// IsFile tells a file's path from the ways in which other programs name a
// database. Taken for a path, those would give an empty one, or one in memory.
func IsFile(location string) bool {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(location), ":")
	isURI := strings.Contains(location, "://") || hasScheme && slices.Contains([]string{"", "file", "sqlite", "sqlite3", "postgres", "postgresql"}, scheme)
	isKeywords := strings.HasPrefix(location, "host=") || strings.Contains(location, "dbname=") || strings.Contains(location, "password=")
	return location != "" && !isURI && !isKeywords
}

// A Querier is a [DB], or a transaction in one.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A Schema is the tables of one package. Its version is the number of its
// migrations, so a released migration is never edited or removed.
type Schema struct {
	Name       string
	Migrations []string
}

// ErrNewer is the error for tables that a later release wrote.
var ErrNewer = errors.New("was written by a newer intutic-gate; upgrade this one")

// update applies the migrations that the database lacks. It writes nothing to
// one that is current, or newer.
func (db *DB) update(ctx context.Context, schemas []Schema) error {
	for _, schema := range schemas {
		// A failure here, such as a missing table, is met again inside the transaction.
		if version, err := schema.stored(ctx, db); err == nil && version == len(schema.Migrations) {
			continue
		}
		err := db.Transact(ctx, func(tx Querier) error {
			if db.migrationLock != "" {
				if _, err := tx.ExecContext(ctx, db.migrationLock); err != nil {
					return err
				}
			}
			return schema.migrate(ctx, tx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Transact runs work in a transaction, and commits unless it returns an error.
func (db *DB) Transact(ctx context.Context, work func(tx Querier) error) error {
	if db.turn != nil {
		select {
		case db.turn <- struct{}{}:
			defer func() { <-db.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s Schema) stored(ctx context.Context, db Querier) (version int, err error) {
	err = db.QueryRowContext(ctx, `SELECT version FROM schemas WHERE name = $1`, s.Name).Scan(&version)
	return version, err
}

func (s Schema) migrate(ctx context.Context, tx Querier) error {
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS schemas (name TEXT PRIMARY KEY, version BIGINT NOT NULL)`); err != nil {
		return err
	}
	var version int
	err := tx.QueryRowContext(ctx, `INSERT INTO schemas (name, version) VALUES ($1, 0)
		ON CONFLICT (name) DO UPDATE SET version = schemas.version RETURNING version`, s.Name).Scan(&version)
	if err != nil {
		return err
	}
	if version < 0 || version > len(s.Migrations) {
		return fmt.Errorf("its %s format is version %d, not %d, so it %w", s.Name, version, len(s.Migrations), ErrNewer)
	}
	for i, migration := range s.Migrations[version:] {
		if _, err := tx.ExecContext(ctx, migration); err != nil {
			return fmt.Errorf("bringing %s to version %d: %w", s.Name, version+i+1, err)
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE schemas SET version = $1 WHERE name = $2`, len(s.Migrations), s.Name)
	return err
}
