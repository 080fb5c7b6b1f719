package spool

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
)

// NeedsCourier reports whether no courier is at work. One that is will see
// every event that was appended before the question.
func (s *Spool) NeedsCourier() bool {
	lock := atomicfile.NewLock(s.path(courierLock))
	free, _ := lock.TryLock()
	return free && lock.Unlock() == nil
}

// Dismiss ends the courier of every spool under stateDir, since each holds a key in memory.
func Dismiss(stateDir string) (err error) {
	root := filepath.Join(stateDir, "spool")
	for _, name := range place.LocalDisk().Names(root) {
		// Emptying the file works where removing one that is open does not.
		if failure := os.Truncate(filepath.Join(root, name, courierFile), 0); !place.IsMissing(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// A Pace is how a courier spends its time.
type Pace struct {
	// Step is how often it looks for events, and for its dismissal.
	Step time.Duration
	// Gap is the least time between deliveries, in which events gather into a batch.
	Gap time.Duration
	// LongestGap bounds the gap, which doubles with each failure.
	LongestGap time.Duration
	// Linger is how long it waits for more events, which spares their calls the start of a process.
	Linger time.Duration
	// Patience is how long it goes on failing. The next call starts another courier.
	Patience time.Duration
}

// UsualPace stays well within a control plane's 300 requests a minute.
func UsualPace() Pace {
	return Pace{Step: 100 * time.Millisecond, Gap: time.Second, LongestGap: 8 * time.Second, Linger: 30 * time.Second, Patience: time.Hour}
}

// Serve is a courier's work: it delivers events until none has come for a
// while. It returns at once if the spool has a courier already.
func (s *Spool) Serve(ctx context.Context, send Sender, pace Pace) error {
	lock := atomicfile.NewLock(s.path(courierLock))
	for {
		if taken, err := lock.TryLock(); !taken {
			return err
		}
		err := s.shift(ctx, send, pace)
		// Whoever appended just before the lock was free has started no courier.
		if err = errors.Join(err, lock.Unlock()); err != nil || !s.Pending() {
			return err
		}
	}
}

var errDismissed = errors.New("the courier was dismissed")

// shift returns nil when there has been nothing to do for long enough.
func (s *Spool) shift(ctx context.Context, send Sender, pace Pace) error {
	if err := os.WriteFile(s.path(courierFile), []byte("at work\n"), 0o600); err != nil {
		return err
	}
	ticker := time.NewTicker(pace.Step)
	defer ticker.Stop()
	delivered, next, gap := time.Now(), time.Time{}, pace.Gap
	for s.size(courierFile) > 0 {
		switch pending := s.Pending(); {
		case !pending && time.Since(delivered) >= pace.Linger:
			return nil
		case !pending || time.Now().Before(next):
		default:
			_, err := s.Flush(ctx, send)
			switch {
			case err == nil:
				delivered, gap = time.Now(), pace.Gap
				next = delivered.Add(gap)
			case time.Since(delivered) >= pace.Patience, controlplane.KeyRefused(err):
				return err // the next call's courier may have a better key
			default:
				next, gap = time.Now().Add(controlplane.RetryDelay(err, gap)), min(2*gap, pace.LongestGap)
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errDismissed
}
