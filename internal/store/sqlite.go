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

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// OpenSQLite opens a database file, which it creates for its owner alone if need
// be. Processes that share it wait for each other as long as their contexts allow.
func OpenSQLite(ctx context.Context, file string, schemas ...Schema) (*DB, error) {
	if err := createPrivate(file); err != nil {
		return nil, err
	}
	// A transaction takes the write lock at once: one that first reads could not wait for it.
	// modeof keeps the rollback journal as private as the database.
	name := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(filepath.ToSlash(file)))
	conn, err := driver.Open("file:" + name + "?_txlock=immediate&modeof=" + name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	conn.SetMaxOpenConns(1)
	db, err := New(ctx, conn, schemas...)
	if err == nil {
		return db, nil
	}
	conn.Close()
	if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
		err = fmt.Errorf("%w; the user must move the file aside, and a new one is started", err)
	}
	return nil, fmt.Errorf("%s: %w", file, err)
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
