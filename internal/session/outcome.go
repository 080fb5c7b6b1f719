package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
)

// running pairs calls with their results. The zero running is ready.
type running struct {
	// calls have no result yet.
	calls      []started
	lastResult time.Time
}

type started struct {
	use     *event
	allowed bool
}

// follow takes in an event that is new. For the result of a call that ran, it returns the call.
func (r *running) follow(e *event) *event {
	const most = 256
	id := cmp.Or(e.ToolUseID, e.MCPToolUseID)
	at := slices.IndexFunc(r.calls, func(s started) bool { return s.use.ID == id })
	switch {
	case (e.Type == toolUse || e.Type == mcpToolUse) && e.Permission != "deny":
		// A pointer into a page would keep all of the page.
		r.calls = append(slices.Delete(r.calls, 0, len(r.calls)/most), started{use: new(*e), allowed: !e.asks()})
	case at < 0:
	case e.Type == toolConfirmation:
		r.calls[at].allowed = r.calls[at].allowed || e.Result == "allow"
	default:
		s := r.calls[at]
		r.calls = slices.Delete(r.calls, at, at+1)
		// A second read of a long history makes old events new again.
		if s.allowed && !e.at.Before(r.lastResult) {
			r.lastResult = e.at
			return s.use
		}
	}
	return nil
}

// finish takes in the end of a call. The gate hears of it, as from a harness's
// hook, unless it lies in the history that an earlier process may have told it of.
func (w *worker) finish(use, result *event) {
	if dir := w.terminal.dirsOf(use)[0]; w.readOnce {
		outcome := outcomeOf(use, result)
		w.decide(func() (*call.Call, error) {
			c, err := use.call(w.id, dir)
			c.Ran, c.Outcome = true, outcome
			return c, err
		})
	}
	w.terminal.move(use, result)
}

func outcomeOf(use, result *event) call.Outcome {
	var texts []string
	content, _ := call.ParseLenient(result.Content) // a result need have none
	for block := range content.Items() {
		texts = append(texts, block.Get("text").Text())
	}
	outcome := call.Outcome{Output: strings.Join(texts, "\n")}
	switch {
	case result.IsError:
		outcome.Status = call.Failed
	case use.tool() != shellTool: // a result holds no exit code, so it does not show that a command passed
		outcome.Status = call.Passed
	}
	return outcome
}
