package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

var errEnded = errors.New("the session has ended")

// A worker answers one session, from one goroutine.
type worker struct {
	*Confirmer
	id string
	// once makes it return when no call waits.
	once bool
	// retireAfter, if set, makes it return when the session has been quiet for so long.
	retireAfter time.Duration
	// maxFailures bounds the failed requests in a row, unless it is 0.
	maxFailures     int
	interval        time.Duration
	needsGatedShell bool

	feed    <-chan message
	wake    chan struct{}
	reviews chan review
	tasks   sync.WaitGroup

	ledger
	history
	running  running
	terminal terminal
	// stale is set while the ledger may lack an event. Nothing is sent then.
	stale bool
	// readDue asks for a read, but lets the answers in hand go first, so that a
	// stream that keeps breaking cannot starve them. The stream waits meanwhile.
	readDue bool
	// live is set while the stream keeps the ledger current.
	live bool
	// streamErr ends the work, once the calls that are known have their answers.
	streamErr error
	// held are the calls whose review is awaited.
	held []*pause
	// inDoubt are the calls of a send that failed, and may have arrived all the same.
	inDoubt []*pause

	readWaits, sendWaits backoff
}

func (c *Confirmer) newWorker(sessionID string) *worker {
	return &worker{
		Confirmer: c, id: sessionID, interval: c.PollInterval, wake: make(chan struct{}, 1), reviews: make(chan review),
		ledger: newLedger(c.CustomTools), history: history{lastNews: time.Now()}, terminal: terminal{root: c.SandboxRoot},
		readWaits: c.newBackoff(), sendWaits: c.newBackoff(),
	}
}

func (w *worker) note(format string, args ...any) { w.Confirmer.note(w.id, format, args...) }

func (w *worker) run(ctx context.Context) error {
	// With a stream, the first read waits until it is open, so that no event falls between the two.
	w.stale = w.feed == nil
	ticks := time.NewTicker(w.interval)
	defer ticks.Stop()
	for ctx.Err() == nil {
		if err := w.answer(ctx); err != nil {
			return err
		}
		if done, err := w.finished(); done {
			return err
		}
		select {
		case m := <-w.feed:
			if err := w.receive(m); err != nil {
				return err
			}
		case r := <-w.reviews:
			w.conclude(r)
		case <-w.wake:
			w.stale = true
		case <-ticks.C:
			w.stale = true
			for _, p := range w.pauses {
				p.tryAgain()
			}
		case <-ctx.Done():
		}
	}
	return nil
}

// answer returns once every call that waits is answered, held or given up on.
func (w *worker) answer(ctx context.Context) error {
	for ctx.Err() == nil {
		if w.stale || w.readDue {
			w.readDue = false
			if err := w.retrying(ctx, &w.readWaits, w.catchUp(ctx)); err != nil {
				return err
			}
		}
		if err := w.judgeWaiting(ctx); err != nil {
			return err
		}
		if w.stale {
			continue
		}
		batch := w.nextBatch()
		if len(batch) == 0 && !w.anyUnjudged() && !w.readDue {
			return nil
		}
		if err := w.send(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// retrying waits after a request that failed, and returns its error only if the work cannot go on.
func (w *worker) retrying(ctx context.Context, waits *backoff, err error) error {
	_, ungated := errors.AsType[ungatedError](err)
	switch {
	case err == nil:
		waits.reset()
		return nil
	case ungated || fatal(err) || errors.Is(err, errEnded) || ctx.Err() != nil:
		return err
	case w.streamErr != nil:
		return w.streamErr
	case w.maxFailures > 0 && waits.failures >= w.maxFailures:
		return fmt.Errorf("gave up after %d tries: %w", waits.failures+1, err)
	}
	wait := waits.after(err)
	w.note("%v; trying again in %s", err, wait.Round(time.Millisecond))
	sleep(ctx, wait)
	return nil
}

func (w *worker) finished() (bool, error) {
	switch {
	case w.streamErr != nil:
		return true, w.streamErr
	case len(w.held) > 0:
		return false, nil
	case w.once && len(w.waiting()) > 0:
		return true, fmt.Errorf("%d calls still wait, because the API rejects their confirmations", len(w.waiting()))
	}
	return w.once || w.retireAfter > 0 && time.Since(w.lastNews) > w.retireAfter, nil
}

// drain takes in what has come meanwhile, without waiting.
func (w *worker) drain() error {
	// The bound keeps a stream that never lets up from starving the answers.
	for range 2*cap(w.feed) + 1 {
		if w.stale || w.readDue {
			break
		}
		select {
		case m := <-w.feed:
			if err := w.receive(m); err != nil {
				return err
			}
		case r := <-w.reviews:
			w.conclude(r)
		default:
			return nil
		}
	}
	return nil
}

func (w *worker) receive(m message) error {
	switch m.kind {
	case connected:
		w.live, w.readDue = true, true
	case disconnected:
		w.live = false
		w.note("%v", m.err)
	case gaveUp:
		// One more read tells a session that has ended from a failure.
		w.live, w.stale, w.streamErr = false, true, m.err
	case received:
		switch e := m.event; {
		case e.endsSession():
			return errEnded
		case e.Type == sessionUpdated:
			w.readDue = true
		case !w.seen.has(e.ID):
			if w.take(e) {
				w.noteUnanswerable(e)
			}
			// The session may wait for a call whose frame never came.
			w.readDue = len(w.unread) > 0
		}
	}
	return nil
}
