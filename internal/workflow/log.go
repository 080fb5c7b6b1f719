package workflow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

// A Log is one session's latest test run in each repository, in a file of its
// own. It is safe for use by many processes. The zero Log keeps nothing.
type Log struct{ file string }

// OpenLog returns the log that dir holds for a [SessionKey]. It reads nothing yet.
func OpenLog(dir, key string) Log { return Log{filepath.Join(dir, key+".json")} }

// SessionKey names a session in a way that is fit for a file name. Calls with no
// session id make one session for each project, or for each folder outside any.
func SessionKey(sessionID, project string) string {
	name := "session " + sessionID
	if sessionID == "" {
		name = "project " + project
	}
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// passLifetime is how long a test run counts.
const passLifetime = 24 * time.Hour

// A testRecord is one test run, and what has happened since it started.
type testRecord struct {
	Root   string
	Result Result
	// At is when it ended, or started if it is still running.
	At time.Time
	// UseID is that of the report, which may arrive twice.
	UseID string
	// Changed lists the paths that calls have changed, from Root, and ChangedBy
	// names a command that changed others.
	Changed   []string
	ChangedBy string
	// Later is set once another call has run.
	Later bool
}

// Exists reports whether the session has run any test.
func (l Log) Exists() bool { return l.file != "" && place.LocalDisk().Exists(l.file) }

func (l Log) lock() *flock.Flock { return atomicfile.NewLock(filepath.Dir(l.file) + ".lock") }

// read returns the runs, oldest first. A file that cannot be read holds none, which meets no rule.
func (l Log) read(ctx context.Context) []testRecord {
	if !l.Exists() {
		return nil
	}
	lock := l.lock()
	defer lock.Close()
	_, _ = lock.TryRLockContext(ctx, time.Millisecond) // without it, the worst is half a file
	return l.load()
}

func (l Log) load() []testRecord {
	const longest = 8 << 20
	text, err := place.LocalDisk().ReadFile(l.file, longest)
	if err != nil {
		return nil
	}
	return decodeLog([]byte(text))
}

// update stores what change makes of the runs. If it cannot, it drops them all,
// so that a pass never outlives news of a failure or an edit.
func (l Log) update(ctx context.Context, now time.Time, change func([]testRecord) []testRecord) error {
	if l.file == "" {
		return nil
	}
	err := l.write(ctx, now, change)
	if err != nil {
		err = errors.Join(err, os.Remove(l.file))
	}
	return err
}

func (l Log) write(ctx context.Context, now time.Time, change func([]testRecord) []testRecord) error {
	const mostRuns = 32
	dir := filepath.Dir(l.file)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := l.lock()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	runs := l.load()
	if runs == nil {
		removeExpired(dir, now)
	}
	runs = change(runs)
	return overwrite(l.file, encodeLog(runs[max(len(runs)-mostRuns, 0):]))
}

// overwrite writes in place, since replacing a file makes ext4 and its like wait for the disk.
func overwrite(file string, text []byte) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK, atomicfile.Private)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Truncate(int64(len(text))), f.Close())
}

func removeExpired(dir string, now time.Time) {
	entries, _ := os.ReadDir(dir) // what is left is removed next time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > 2*passLifetime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Start notes the tests of a call that is about to run. They replace the last
// run at once, since a call that is killed is never reported.
func (l Log) Start(ctx context.Context, s *Subject) error {
	tests := s.testRuns()
	if len(tests) == 0 {
		return nil
	}
	return l.update(ctx, s.Now, func(runs []testRecord) []testRecord {
		for _, root := range s.rootsOf(tests) {
			runs, _ = take(runs, root)
			runs = append(runs, testRecord{Root: root, Result: Running, At: s.Now})
		}
		return runs
	})
}

// Finish notes a call that has run: how its tests ended, and what it changed.
func (l Log) Finish(ctx context.Context, s *Subject) error {
	tests, edits := s.testRuns(), s.edits()
	if len(tests) == 0 && edits.isEmpty() && !slices.ContainsFunc(l.read(ctx), func(run testRecord) bool { return !run.Later && run.Result != Running }) {
		return nil // most calls bring no news
	}
	var result Result
	if len(tests) > 0 {
		result = s.result(tests)
	}
	return l.update(ctx, s.Now, func(runs []testRecord) []testRecord {
		var ended []testRecord
		for _, root := range s.rootsOf(tests) {
			var run testRecord
			// An edit made while the tests ran stands, also when their report comes twice.
			if runs, run = take(runs, root); run.Result != Running && (run.UseID == "" || run.UseID != s.Call.UseID) {
				run = testRecord{}
			}
			run.Root, run.Result, run.At, run.UseID, run.Later = root, result, s.Now, s.Call.UseID, false
			run.note(edits.after(tests[len(tests)-1]))
			ended = append(ended, run)
		}
		for i := range runs {
			runs[i].Later = true
			runs[i].note(edits)
		}
		return append(runs, ended...)
	})
}

// take removes a root's run and returns it.
func take(runs []testRecord, root string) ([]testRecord, testRecord) {
	i := slices.IndexFunc(runs, func(run testRecord) bool { return run.Root == root })
	if i < 0 {
		return runs, testRecord{}
	}
	run := runs[i]
	return slices.Delete(runs, i, i+1), run
}
