package holds

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/store"
)

// A Desk takes holds and their reviews. It is safe for concurrent use, also by
// many processes, and opens its database only when it must.
type Desk struct {
	// Dir is the desk's own folder.
	Dir string
	// Client is nil where holds are reviewed on this machine.
	Client *controlplane.Client
	Now    func() time.Time

	mutex  sync.Mutex
	db     *store.DB
	opened os.FileInfo
}

// Close lets go of the database.
func (d *Desk) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.closeLocked()
}

func (d *Desk) closeLocked() error {
	db := d.db
	if d.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

func (d *Desk) file() string { return filepath.Join(d.Dir, "holds.db") }

// server keeps the holds of each control plane apart, and apart from local ones.
func (d *Desk) server() string {
	if d.Client == nil {
		return ""
	}
	return d.Client.Account().URL
}

// open returns nil for a database that does not exist, unless it is to create one.
func (d *Desk) open(ctx context.Context, create bool) (db *store.DB, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	info, err := os.Stat(d.file())
	if d.db != nil && err == nil && os.SameFile(info, d.opened) {
		return d.db, nil
	}
	_ = d.closeLocked() // the file was moved aside under a process that keeps running
	if place.IsMissing(err) && !create {
		return nil, nil
	}
	if d.db, err = store.OpenSQLite(ctx, d.file(), schema()); err == nil {
		d.opened, err = os.Stat(d.file())
	}
	return d.db, err
}

// read returns the holds, and creates nothing.
func (d *Desk) read(ctx context.Context) (table, error) {
	db, err := d.open(ctx, false)
	t := table{now: d.now()}
	if db != nil {
		t.db = db
	}
	return t, err
}

// change runs work in a transaction.
func (d *Desk) change(ctx context.Context, work func(table) error) error {
	db, err := d.open(ctx, true)
	if err != nil {
		return err
	}
	var failed error
	err = db.Transact(ctx, func(tx store.Querier) error {
		failed = work(table{db: tx, now: d.now()})
		return failed
	})
	if err != nil && !errors.Is(err, failed) {
		return fmt.Errorf("%s: %w", d.file(), err)
	}
	return err
}

func (d *Desk) now() time.Time { return fromMillis(d.Now().UnixMilli()) }
