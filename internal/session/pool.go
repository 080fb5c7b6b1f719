package session

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// activeFor is how long a quiet session is still polled. A delivery brings it back.
	activeFor = time.Hour
	// sweptFor is the age of the oldest session that is looked for unasked.
	sweptFor = 7 * 24 * time.Hour
)

// A pool keeps one worker for each session that is active.
type pool struct {
	*Confirmer
	ctx  context.Context
	fail context.CancelCauseFunc
	// only, unless empty, lists all the sessions to answer.
	only []string

	mutex       sync.Mutex
	workers     map[string]member
	running     sync.WaitGroup
	lastRefusal time.Time
}

type member struct {
	wake chan struct{}
	stop context.CancelFunc
}

// poll has a session read soon. Requests that come meanwhile make one more read.
func (p *pool) poll(id string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	select {
	case p.workers[id].wake <- struct{}{}:
	default:
		p.start(id)
	}
}

// adopt sees to it that a session has a worker.
func (p *pool) adopt(id string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.start(id)
}

// start needs the mutex held.
func (p *pool) start(id string) {
	if _, found := p.workers[id]; found || id == "" || p.ctx.Err() != nil || len(p.only) > 0 && !slices.Contains(p.only, id) {
		return
	}
	w := p.newWorker(id)
	if len(p.only) == 0 {
		w.retireAfter = activeFor
	}
	ctx, stop := context.WithCancel(p.ctx)
	p.workers[id] = member{wake: w.wake, stop: stop}
	p.running.Go(func() {
		defer stop()
		if err := w.runLocked(ctx, w.run); status(err) == http.StatusUnauthorized {
			p.fail(err)
		} else if err != nil {
			w.note("%v", err)
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.workers, id)
		if len(w.wake) > 0 && ctx.Err() == nil {
			p.start(id)
		}
	})
}

func (p *pool) drop(id string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if m, found := p.workers[id]; found {
		m.stop()
	}
}

func (p *pool) wait() {
	// Once the lock has been had, no start is under way, and later ones see that ctx has ended.
	p.mutex.Lock()
	running := &p.running
	p.mutex.Unlock()
	running.Wait()
}

// sweepUntilDone finds the sessions whose only delivery was lost, or came while
// no process listened. A session that has a worker is polled by it.
func (p *pool) sweepUntilDone() {
	for _, id := range p.only {
		p.adopt(id)
	}
	for failing := false; len(p.only) == 0 && sleep(p.ctx, p.PollInterval); {
		err := p.api.eachOpenSession(p.ctx, time.Now().Add(-sweptFor), func(s *state) bool {
			if s.Status == "running" || time.Since(s.UpdatedAt) < activeFor {
				p.adopt(s.ID)
			}
			return true
		})
		if err != nil && !failing && p.ctx.Err() == nil {
			p.note("", "cannot list the sessions, so one whose first delivery is lost goes unanswered: %v", err)
		}
		failing = err != nil
	}
	<-p.ctx.Done()
}

// noteRefusal tells of a bad signature once a minute at most, since anyone can send one.
func (p *pool) noteRefusal(err error) {
	p.mutex.Lock()
	due := time.Since(p.lastRefusal) > time.Minute
	if due {
		p.lastRefusal = time.Now()
	}
	p.mutex.Unlock()
	if due {
		p.note("", "refused a delivery (%v); if it was Anthropic's, check ANTHROPIC_WEBHOOK_SIGNING_KEY and the clock", err)
	}
}
