package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func notes(version int) Schema {
	return Schema{Name: "notes", Migrations: []string{
		`CREATE TABLE notes (body TEXT NOT NULL); INSERT INTO notes (body) VALUES ('first')`,
		`ALTER TABLE notes ADD COLUMN stars BIGINT NOT NULL DEFAULT 3`,
		`CREATE TABLE half (id TEXT); NOT SQL`,
	}[:version]}
}

func open(t *testing.T, file string, schemas ...Schema) *DB {
	t.Helper()
	db, err := OpenSQLite(t.Context(), file, schemas...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func wantNumber(t *testing.T, db *DB, query string, want int) {
	t.Helper()
	var got int
	if err := db.QueryRowContext(t.Context(), query).Scan(&got); err != nil || got != want {
		t.Errorf("%s gives %d (error: %v), want %d", query, got, err, want)
	}
}

func TestAnOlderDatabaseIsMigratedAndKeepsItsRows(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	open(t, file, notes(1))
	wantNumber(t, open(t, file, notes(2)), `SELECT SUM(stars) FROM notes`, 3)
}

func TestAFailedMigrationLeavesNothingBehind(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	db := open(t, file, notes(1))
	if _, err := OpenSQLite(t.Context(), file, notes(3)); err == nil || !strings.Contains(err.Error(), "version 3") {
		t.Fatalf("got %v, want the migration that failed", err)
	}
	wantNumber(t, db, `SELECT version FROM schemas`, 1)
	wantNumber(t, db, `SELECT COUNT(*) FROM sqlite_schema WHERE name = 'half'`, 0)
}

func TestAFileThatCannotBeUsedIsRefusedAndLeftAlone(t *testing.T) {
	newer, damaged := filepath.Join(t.TempDir(), "db"), filepath.Join(t.TempDir(), "db")
	open(t, newer, notes(2))
	if err := os.WriteFile(damaged, bytes.Repeat([]byte("not a database\n"), 100), 0o600); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{newer: "upgrade", damaged: "move the file aside"} {
		before, _ := os.ReadFile(file)
		_, err := OpenSQLite(t.Context(), file, notes(1))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("got %v, want the file's name and %q", err, want)
		}
		if after, _ := os.ReadFile(file); !bytes.Equal(before, after) {
			t.Errorf("the file that gives %q was changed", want)
		}
	}
}

func TestOpeningAtOnceMigratesOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			db, err := OpenSQLite(t.Context(), file, notes(2))
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	group.Wait()
	wantNumber(t, open(t, file, notes(2)), `SELECT COUNT(*) FROM notes`, 1)
}

func TestAFailedTransactionIsUndone(t *testing.T) {
	db, failure := open(t, filepath.Join(t.TempDir(), "db"), notes(1)), errors.New("no")
	err := db.Transact(t.Context(), func(tx Querier) error {
		_, err := tx.ExecContext(t.Context(), `DELETE FROM notes`)
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Fatal(err)
	}
	wantNumber(t, db, `SELECT COUNT(*) FROM notes`, 1)
}

func TestTheFileIsPrivateWhateverItsName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the name and the mode are not ones that Windows has")
	}
	file := filepath.Join(t.TempDir(), "Zoë's 100% home?mode=ro#x & c++", "db")
	db := open(t, file, notes(1))
	err := db.Transact(t.Context(), func(tx Querier) error {
		_, err := tx.ExecContext(t.Context(), `DELETE FROM notes`)
		for _, name := range []string{file, file + "-journal"} {
			if info, err := os.Stat(name); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
				t.Errorf("%s: got %v, %v; want a file in use, for its owner alone", name, info, err)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
