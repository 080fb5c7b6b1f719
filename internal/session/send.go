package session

import (
	"context"
	"net/http"
	"slices"
	"time"

	"intutic-gate/internal/call"
)

// A Confirmation is the answer to one pause. Its JSON names are the API's.
type Confirmation struct {
	Time      time.Time `json:"time"`
	SessionID string    `json:"session_id"`
	ToolUseID string    `json:"tool_use_id"`
	Tool      string    `json:"tool"`
	// Summary is the start of the call's command or path.
	Summary string `json:"summary,omitempty"`
	// Result is "allow" or "deny".
	Result      string    `json:"result"`
	DenyMessage string    `json:"deny_message,omitempty"`
	Code        call.Code `json:"code,omitempty"`
	RuleID      string    `json:"rule_id,omitempty"`
	HoldID      string    `json:"hold_id,omitempty"`
	DecisionID  string    `json:"decision_id,omitempty"`
}

const (
	longestDenyMessage = 2000
	largestBatch       = 100
	// After so many rejections an answer goes alone, so that it cannot hold up the others.
	rejectionsInBatch = 2
	// After so many it waits for the next idle that lists the call, or the next poll.
	mostRejections = 4
)

// A delivery is how sending a pause's answer has gone.
type delivery struct{ rejections int }

func (d *delivery) tryAgain() { d.rejections = min(d.rejections, mostRejections-1) }

func (w *worker) confirmation(p *pause) Confirmation {
	v := p.verdict
	c := Confirmation{
		SessionID: w.id, ToolUseID: p.ID, Tool: p.tool(), Result: "allow",
		Code: v.Code, RuleID: v.RuleID, HoldID: v.HoldID, DecisionID: v.DecisionID,
	}
	if isGateFault(v) {
		v.Reason = "gate crashed (" + string(v.Code) + "), so the call was not judged; tell the user, whose log has the cause"
	}
	if !v.Allowed() {
		c.Result, c.DenyMessage = "deny", call.Shorten(v.Message(), longestDenyMessage)
	}
	return c
}

// nextBatch returns the answers to send in one request. Separate requests for
// calls that paused together can race in the server.
func (w *worker) nextBatch() []*pause {
	ready := slices.DeleteFunc(w.waiting(), func(p *pause) bool { return !p.final || p.rejections >= mostRejections })
	together := slices.DeleteFunc(slices.Clone(ready), func(p *pause) bool { return p.rejections >= rejectionsInBatch })
	if len(together) > 0 || len(ready) == 0 {
		return together[:min(len(together), largestBatch)]
	}
	return []*pause{slices.MinFunc(ready, func(a, b *pause) int { return a.rejections - b.rejections })}
}

// send makes one try. After any failure the history is read before the next.
func (w *worker) send(ctx context.Context, batch []*pause) error {
	if len(batch) == 0 {
		return nil
	}
	confirmations := make([]Confirmation, len(batch))
	for i, p := range batch {
		confirmations[i] = w.confirmation(p)
	}
	sending, cancel := outliving(ctx, time.Second)
	defer cancel()
	err := w.api.send(sending, w.id, confirmations)
	w.stale = err != nil
	switch code := status(err); {
	case err == nil:
		for i, p := range batch {
			w.close(p.ID, confirmations[i].Result, &w.queued)
			w.running.follow(&event{Type: toolConfirmation, ToolUseID: p.ID, Result: confirmations[i].Result})
			w.report(p)
		}
	case code == http.StatusBadRequest:
		w.rejected(ctx, batch, err)
		return nil
	case code == http.StatusNotFound:
		return w.unlessDeleted(ctx, err)
	case code < http.StatusBadRequest || code == http.StatusRequestTimeout || code >= http.StatusInternalServerError:
		w.inDoubt = batch
	}
	return w.retrying(ctx, &w.sendWaits, err)
}

// rejected takes a 400, which mostly means that a call of the batch has stopped waiting.
func (w *worker) rejected(ctx context.Context, batch []*pause, err error) {
	for _, p := range batch {
		p.rejections++
	}
	switch p := batch[0]; {
	case p.rejections >= mostRejections:
		w.note("the answer to %s is rejected, though the call seems to wait: %v", p.ID, err)
	case p.rejections >= rejectionsInBatch:
		sleep(ctx, w.BackoffStart)
	}
}

// settleDoubts reports the answers of a failed send that did arrive. Once the
// whole history has been read, the others did not.
func (w *worker) settleDoubts(allRead bool) {
	w.inDoubt = slices.DeleteFunc(w.inDoubt, func(p *pause) bool {
		if p.confirmedAs == w.confirmation(p).Result {
			w.report(p)
			w.sendWaits.reset()
			return true
		}
		return allRead
	})
}

func (w *worker) report(p *pause) {
	c := w.confirmation(p)
	c.Time, c.Summary = time.Now(), w.summary(&p.event)
	w.Reporter.Confirmed(c)
}

// outliving returns a context that ends a grace after ctx does, so that a signal lets a send finish.
func outliving(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { stop(); cancel() }
}
