package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// OpenSQLite opens a database file, which it creates for its owner alone if need
// be. Processes that share it wait for each other as long as their contexts allow.
func OpenSQLite(ctx context.Context, file string, schemas ...Schema) (*DB, error) {
	return openSQLite(ctx, file, "", schemas)
}

func openSQLite(ctx context.Context, file, options string, schemas []Schema) (*DB, error) {
	if err := createPrivate(file); err != nil {
		return nil, err
	}
	// A transaction takes the write lock at once: one that first reads could not wait for it.
	// modeof keeps the rollback journal as private as the database.
	name := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(filepath.ToSlash(file)))
	conn, err := driver.Open("file:" + name + "?_txlock=immediate&modeof=" + name + options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	conn.SetMaxOpenConns(1)
	db := &DB{DB: conn}
	if err = db.update(ctx, schemas); err == nil {
		return db, nil
	}
	conn.Close()
	if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
		err = fmt.Errorf("%w; the user must move the file aside, and a new one is started", err)
	}
	return nil, fmt.Errorf("%s: %w", file, err)
}

// openSharedSQLite adds a write-ahead log, so that readers run beside the writer.
func openSharedSQLite(ctx context.Context, file string, schemas []Schema) (*DB, error) {
	// With a log, this build's default would let a power cut undo the last commits.
	db, err := openSQLite(ctx, file, "&_pragma=synchronous(full)", schemas)
	if err != nil {
		return nil, err
	}
	for {
		// This is the one statement that does not wait for another process's lock.
		if _, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); !errors.Is(err, sqlite3.BUSY) || ctx.Err() != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.turn = make(chan struct{}, 1)
	return db, nil
}

func createPrivate(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	created, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return created.Close()
}
