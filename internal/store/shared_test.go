package store

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"intutic-gate/internal/store/storetest"
)

func openShared(t *testing.T, location string, schemas ...Schema) *DB {
	t.Helper()
	db, err := Open(t.Context(), location, schemas...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func TestAServersDatabaseOnlyMigratesForwardAndWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		openShared(t, location, notes(1))
		db := openShared(t, location, notes(2))
		wantNumber(t, db, `SELECT SUM(stars) FROM notes`, 3)
		if _, err := Open(t.Context(), location, notes(1)); !errors.Is(err, ErrNewer) {
			t.Errorf("an older release got %v, want %v", err, ErrNewer)
		}
		if _, err := Open(t.Context(), location, notes(3)); err == nil {
			t.Error("a migration that is not SQL succeeded")
		}
		wantNumber(t, db, `SELECT version FROM schemas`, 2)
		if _, err := db.ExecContext(t.Context(), `SELECT * FROM half`); err == nil {
			t.Error("half of the failed migration is left")
		}
	})
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if db, err := Open(t.Context(), location, notes(2)); err != nil {
					t.Error(err)
				} else {
					db.Close()
				}
			})
		}
		group.Wait()
		wantNumber(t, openShared(t, location, notes(2)), `SELECT COUNT(*) FROM notes`, 1)
	})
}

func TestAReaderNeitherWaitsForATransactionNorSeesIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		db := openShared(t, location, notes(1))
		err := db.Transact(t.Context(), func(tx Querier) error {
			_, err := tx.ExecContext(t.Context(), `DELETE FROM notes`)
			wantNumber(t, db, `SELECT COUNT(*) FROM notes`, 1)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		wantNumber(t, db, `SELECT COUNT(*) FROM notes`, 0)
	})
}

func TestTheWriteAheadLogIsPrivateAndSynced(t *testing.T) {
	file := storetest.SQLite(t)
	db := openShared(t, file, notes(1))
	if _, err := db.ExecContext(t.Context(), `DELETE FROM notes`); err != nil {
		t.Fatal(err)
	}
	const full = 2
	wantNumber(t, db, `PRAGMA synchronous`, full)
	if info, err := os.Stat(file + "-wal"); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v; want a file for its owner alone", info, err)
	}
}

func TestABadLocationIsRefusedWithoutItsPassword(t *testing.T) {
	for _, location := range []string{
		"", "mysql://ann:hunter2@db/gate", "postgres://ann:hunter2%zz@db:port/gate", "host=db password=hunter2",
		":memory:", "file:gate.db?mode=memory", "sqlite:gate.db", "postgres:/gate", "host=db user=ann", "user=ann dbname=gate",
	} {
		if _, err := Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "postgres://") {
			t.Errorf("%q: got %v", location, err)
		}
	}
}
