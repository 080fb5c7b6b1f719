package session

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A review is the end of the wait for one hold.
type review struct {
	pause *pause
	// err is nil if the call should be decided again.
	err error
}

// awaitReviews starts a wait for each held call, and ends those of calls that no longer wait.
func (w *worker) awaitReviews(ctx context.Context) {
	w.held = slices.DeleteFunc(w.held, func(p *pause) bool {
		if p.stopWaiting != nil && !p.waits() {
			p.stopWaiting()
			p.stopWaiting = nil
			w.note("%s no longer waits for its review", p.ID)
		}
		return p.stopWaiting == nil
	})
	for _, p := range w.pauses {
		if p.waits() && p.judged && !p.final && p.stopWaiting == nil {
			waiting, stop := context.WithCancel(ctx)
			p.stopWaiting, w.held = stop, append(w.held, p)
			holdID, until := p.verdict.HoldID, p.heldUntil
			w.tasks.Go(func() {
				err := w.awaitReview(waiting, holdID, until)
				if waiting.Err() != nil {
					return
				}
				select {
				case w.reviews <- review{p, err}:
				case <-waiting.Done():
				}
			})
		}
	}
}

func (w *worker) awaitReview(ctx context.Context, holdID string, until time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if holdID != "" {
		return w.Gate.AwaitReview(ctx, holdID)
	}
	// The hold could not be recorded, as when the control plane is out of reach. A later try may record it.
	const retry = 30 * time.Second
	sleep(ctx, retry)
	return ctx.Err()
}

func (w *worker) conclude(r review) {
	p := r.pause
	if p.stopWaiting == nil {
		return
	}
	p.stopWaiting()
	p.stopWaiting = nil
	w.held = slices.DeleteFunc(w.held, func(other *pause) bool { return other == p })
	// Without a stream, only a read shows whether the call still waits.
	w.stale = w.stale || !w.live
	switch {
	case r.err == nil:
		p.judged = false
		if id := p.verdict.HoldID; id != "" {
			p.reviewed = append(p.reviewed, id)
		}
	case errors.Is(r.err, context.DeadlineExceeded):
		p.final = true
	default:
		w.note("the review of %s cannot be awaited: %v", p.ID, r.err)
		p.final = true
	}
}
