package session

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// overlap is how far before the last event a read starts, since one that is
// copied from a subagent's thread can be listed late.
const overlap = 5 * time.Second

// A history is how far a worker has read.
type history struct {
	// readTo is zero until an event has been read.
	readTo   time.Time
	lastNews time.Time
	// found is set once the session is known to exist.
	found bool
	// readOnce is set once all that had happened before the worker started has been read.
	readOnce bool
	// gaps are those that the operator has been told of.
	gaps []string
}

// catchUp brings the ledger up to date.
func (w *worker) catchUp(ctx context.Context) error {
	err := w.readSession(ctx)
	if err == nil {
		err = w.unlessDeleted(ctx, w.readEvents(ctx))
	}
	w.settleDoubts(err == nil)
	w.stale = err != nil
	return err
}

// unlessDeleted returns a request's error, or errEnded if its cause is that the session has gone.
func (w *worker) unlessDeleted(ctx context.Context, err error) error {
	if status(err) == http.StatusNotFound && errors.Is(w.readSession(ctx), errEnded) {
		return errEnded
	}
	return err
}

func (w *worker) readSession(ctx context.Context) error {
	s, err := w.api.session(ctx, w.id)
	switch {
	case w.found && status(err) == http.StatusNotFound:
		return errEnded // it was deleted
	case err != nil:
		return err
	case s.ended():
		return errEnded
	}
	w.found = true
	w.Checkouts.note(w.id, s)
	gaps := s.Agent.gaps()
	if at := slices.IndexFunc(gaps, gap.opensShell); at >= 0 && w.needsGatedShell {
		return ungatedError{gaps[at]}
	}
	told := w.gaps
	w.gaps = nil
	for _, g := range gaps {
		text := g.String()
		if !slices.Contains(told, text) && !slices.Contains(w.gaps, text) {
			w.note("%s", text)
		}
		w.gaps = append(w.gaps, text)
	}
	return nil
}

func (w *worker) readEvents(ctx context.Context) error {
	const mostShown = 20
	var unanswerable []event
	left := 0
	whole := w.readTo.IsZero()
	err := w.readOn(ctx, func(e *event) {
		if unanswerable = append(unanswerable, *e); len(unanswerable) > mostShown {
			unanswerable, left = unanswerable[1:], left+1
		}
	})
	if left > 0 {
		w.note("%d earlier calls did not come to the gate; the last %d follow", left+mostShown, mostShown)
	}
	for _, e := range unanswerable {
		w.noteUnanswerable(&e)
	}
	if err == nil && !whole && len(w.unread) > 0 {
		// The session waits for a call that is older than where the read began.
		w.readTo, whole = time.Time{}, true
		err = w.readOn(ctx, func(*event) {})
	}
	if err != nil {
		return err
	}
	if w.readOnce = true; whole {
		clear(w.unread)
		return nil
	}
	return w.readQueued(ctx)
}

// readOn applies every event from a little before the last one read.
func (w *worker) readOn(ctx context.Context, unanswerable func(*event)) error {
	q, ended := query{types: historyTypes[:], limit: w.PageSize}, false
	if !w.readTo.IsZero() {
		q.since = w.readTo.Add(-overlap)
	}
	err := w.api.eachEvent(ctx, w.id, q, func(e *event) bool {
		if w.take(e) {
			unanswerable(e)
		}
		ended = e.endsSession()
		return !ended
	})
	if ended {
		return errEnded
	}
	return err
}

// readQueued looks for confirmations that the server has yet to process. They
// have no time, so a read that starts at a time may leave them out.
func (w *worker) readQueued(ctx context.Context) error {
	const usual = 200
	waiting := w.waiting()
	if len(waiting) == 0 {
		return nil
	}
	oldest := slices.MinFunc(waiting, func(a, b *pause) int { return a.at.Compare(b.at) }).at
	q := query{types: []string{toolConfirmation}, newestFirst: true, limit: min(usual, w.PageSize)}
	return w.api.eachEvent(ctx, w.id, q, func(e *event) bool {
		if e.Type == toolConfirmation {
			w.confirm(e)
		}
		return e.at.IsZero() || !e.at.Before(oldest)
	})
}

// take applies an event, and reports whether it is news of a call that the gate does not get to answer.
func (w *worker) take(e *event) bool {
	if !e.at.IsZero() {
		w.readTo = e.at
	}
	if !w.apply(e) {
		return false
	}
	w.lastNews = time.Now()
	if use := w.running.follow(e); use != nil {
		w.finish(use, e)
	}
	if e.Type == customToolUse && !w.customTools {
		return e.asks()
	}
	return (e.Type == toolUse || e.Type == mcpToolUse || e.Type == customToolUse) && e.Permission == "allow"
}

func (w *worker) noteUnanswerable(e *event) {
	if e.asks() {
		w.note("%s is a custom tool's pause, left to its application unless --custom-tools is given: %s", e.ID, e.tool())
	} else {
		w.note("%s ran ungated: %s %s", e.ID, e.tool(), w.summary(e))
	}
}
