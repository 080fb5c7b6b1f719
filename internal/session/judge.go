package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/harness"
)

// harnessName is what the journal and the control plane record these calls under.
const harnessName = "managed-agents"

// A judgement is the gate's word on a pause. It is kept, so that a send that
// fails repeats no journal entry, hold or fault.
type judgement struct {
	verdict call.Verdict
	// dir is the folder that the call was first judged in, which its hold is for.
	dir string
	// judged is set while verdict stands, and final once it is the answer.
	judged, final bool
	// reviewed are the holds that the call has waited for to their end.
	reviewed []string
	// heldUntil is when a held call is denied.
	heldUntil time.Time
	// stopWaiting is set while a review is awaited.
	stopWaiting context.CancelFunc
}

// judgeWaiting puts the calls that wait to the gate, in order, for as long as
// their answers can still go out together without a wait that anyone notices.
func (w *worker) judgeWaiting(ctx context.Context) error {
	const gather = 100 * time.Millisecond
	for start := time.Now(); ; {
		if err := w.drain(); err != nil || w.stale {
			return err
		}
		at := slices.IndexFunc(w.pauses, (*pause).unjudged)
		if at < 0 || time.Since(start) > gather || ctx.Err() != nil {
			w.awaitReviews(ctx)
			return nil
		}
		w.judge(w.pauses[at])
	}
}

func (p *pause) unjudged() bool { return p.waits() && !p.judged }

func (w *worker) anyUnjudged() bool { return slices.ContainsFunc(w.pauses, (*pause).unjudged) }

func (w *worker) judge(p *pause) {
	if p.heldUntil.IsZero() {
		p.dir, p.heldUntil = w.riskiestDir(p.event), time.Now().Add(w.HoldTimeout)
	}
	// The gate may give up on a read that is still going, so that gets a copy.
	e, before := p.event, p.judgement
	v := w.decide(func() (*call.Call, error) {
		c, err := e.call(w.id, before.dir)
		c.AwaitedHolds = before.reviewed
		return c, err
	})
	// A hold that its review did not lift would be reviewed for ever.
	again := slices.Contains(p.reviewed, v.HoldID)
	p.verdict, p.judged = v, true
	// A fault's hold has no review to wait for: it is there for the agent to meet.
	p.final = v.Level != call.Hold || v.Injected || again || !time.Now().Before(p.heldUntil)
	switch {
	case isGateFault(v):
		w.note("%s could not be judged: %s", p.ID, v.Reason)
	case !p.final && v.HoldID != "":
		w.note("%s is held until %s: %s %s; review it with: intutic-gate decision approve|reject %s",
			p.ID, p.heldUntil.Format(time.TimeOnly), p.tool(), w.summary(&p.event), v.HoldID)
	case !p.final && before.verdict.Level != call.Hold:
		w.note("%s is held until %s, with no hold to review yet: %s", p.ID, p.heldUntil.Format(time.TimeOnly), v.Reason)
	}
}

// riskiestDir returns, of the folders that a call may start in, the one where its verdict is strictest.
func (w *worker) riskiestDir(e event) string {
	dirs := w.dirsFor(&e)
	if len(dirs) == 1 {
		return dirs[0]
	}
	riskiest, strictest := dirs[0], call.Warn
	budget := eval.Budget{Start: time.Now(), Limit: w.Deadline}
	for _, dir := range dirs {
		d := w.Gate.EvaluateWithin(budget, eval.Explaining, func() (*call.Call, error) { return e.call(w.id, dir) })
		if d.Verdict.Level > strictest {
			riskiest, strictest = dir, d.Verdict.Level
		}
	}
	return riskiest
}

func (w *worker) decide(read func() (*call.Call, error)) call.Verdict {
	return w.Gate.Decide(eval.Budget{Start: time.Now(), Limit: w.Deadline}, read)
}

// call returns the event as the gate takes it.
// With an error the call is incomplete, but never nil.
func (e *event) call(sessionID, dir string) (*call.Call, error) {
	c := &call.Call{Tool: e.tool(), Dir: dir, SessionID: sessionID, Harness: harnessName, UseID: e.ID, Paused: true}
	switch {
	case e.Name == "" || e.Type == mcpToolUse && e.Server == "":
		return c, call.Fail(call.CodeUnreadable, "the call does not name its tool in full; try it again")
	case e.Type != mcpToolUse:
		c.Aliases = harness.PolicyNames(e.Name)
	case strings.Contains(e.Server+"_", "__"):
		// Cut at its first "__", the name would be another server's.
		c.Readings = []call.Reading{{Server: e.Server, Tool: e.Name, Configured: true}}
	}
	var err error
	if len(e.Input) > 0 {
		c.Input, err = call.Parse(e.Input)
	}
	return c, err
}

// summary returns what a person needs to recognise a call.
func (w *worker) summary(e *event) string {
	const longest = 120
	input := e.input()
	text := cmp.Or(input.Get("command").Text(), input.Get("file_path", "path", "url", "query", "pattern").Text())
	return call.Shorten(w.redact(text), longest)
}

// isGateFault reports whether a reason tells of this machine, and not of the call.
func isGateFault(v call.Verdict) bool {
	return v.Code == call.CodeCrashed || v.Code == call.CodeMisconfigured
}
