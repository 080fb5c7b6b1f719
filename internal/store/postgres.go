package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

func openPostgres(ctx context.Context, url string, schemas []Schema) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The error would repeat the URL, and with it perhaps a password.
		return nil, errors.New("the database's URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/NAME?OPTION=VALUE, " +
			"percent-encode any punctuation in the password, and check the options and the files that they name")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	// Without the lock, two processes can both find that the table of versions is missing.
	db := &DB{DB: stdlib.OpenDB(*config), migrationLock: `SELECT pg_advisory_xact_lock(hashtext('intutic-gate migrations'))`}
	const connections = 16
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	if err = db.PingContext(ctx); err == nil {
		err = db.update(ctx, schemas)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("the PostgreSQL database %q on %s: %w", config.Database, config.Host, err)
	}
	return db, nil
}
