package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"intutic-gate/internal/atomicfile"
)

// runLocked does a worker's work once no other process of this user answers the
// session, and leaves nothing running.
func (w *worker) runLocked(ctx context.Context, work func(context.Context) error) error {
	sum := sha256.Sum256([]byte(w.id))
	lock := atomicfile.NewLock(filepath.Join(w.LockDir, hex.EncodeToString(sum[:16])+".lock"))
	if !w.acquire(ctx, lock) {
		return nil
	}
	defer lock.Close()
	defer w.Checkouts.forget(w.id)

	working, stop := context.WithCancel(ctx)
	err := work(working)
	stop()
	w.tasks.Wait()
	if errors.Is(err, errEnded) {
		w.note("the session has ended")
		_ = os.Remove(lock.Path()) // an empty file does no harm
		return nil
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	return redactedError{cause: err, text: w.redact(explained(err).Error())}
}

// acquire reports whether the worker should go on.
func (w *worker) acquire(ctx context.Context, lock *flock.Flock) bool {
	const retry, longestPass = 100 * time.Millisecond, 3 * time.Second
	locked, err := false, os.MkdirAll(w.LockDir, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		w.note("cannot lock the session (%v), so see to it that nothing else answers it", err)
		return true
	}
	if locked {
		return true
	}
	w.note("another intutic-gate is answering this session; waiting to take over")
	if w.once {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, longestPass)
		defer cancel()
	}
	if locked, _ = lock.TryLockContext(ctx, retry); !locked {
		w.note("left to the other intutic-gate")
	}
	return locked
}
