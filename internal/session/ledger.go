package session

import (
	"cmp"
	"slices"
)

// mostParked bounds the calls that are kept after they stop waiting, in case an idle lists them again.
const mostParked = 256

// A pause is a call that asked for a confirmation, and has had none.
type pause struct {
	event
	// turnEnded and threadStopped each mean that the call no longer waits.
	turnEnded, threadStopped bool
	// closed is set once the call is confirmed or has a result.
	closed bool
	// confirmedAs is the result of the first confirmation.
	confirmedAs string

	judgement
	delivery
}

func (p *pause) waits() bool { return !p.closed && !p.turnEnded && !p.threadStopped }

// A ledger works out from a session's events which calls wait. Its size follows
// the calls that are open, not the history. Applying the end of the history
// again, from any event on, leaves it as it was.
type ledger struct {
	// customTools makes a custom tool's call a pause like any other.
	customTools bool
	// pauses are in the order of their events.
	pauses []*pause
	byID   map[string]*pause
	seen   recent
	// settled and queued hold the ids of calls that need no answer. A queued
	// confirmation may not be listed yet, so no run of old ones may push it out.
	settled, queued recent
	// unread holds the ids that an idle lists, and whose events have not come.
	unread map[string]struct{}
}

func newLedger(customTools bool) ledger {
	return ledger{customTools: customTools, byID: map[string]*pause{}, unread: map[string]struct{}{}}
}

// apply takes in an event, and reports whether it is new.
func (l *ledger) apply(e *event) bool {
	fresh := e.ID == "" || l.seen.add(e.ID)
	delete(l.unread, e.ID)
	switch e.Type {
	case toolUse, mcpToolUse:
		l.open(e)
	case customToolUse:
		if l.customTools {
			l.open(e)
		}
	case toolConfirmation:
		l.confirm(e)
	case toolResult, userToolResult, mcpToolResult, customToolResult:
		l.close(cmp.Or(e.ToolUseID, e.MCPToolUseID, e.CustomToolUseID), "", &l.settled)
	case sessionIdle, threadIdle, threadTerminated:
		l.stop(e)
		l.list(e, fresh)
		l.prune()
	}
	return fresh
}

func (l *ledger) answered(id string) bool { return l.settled.has(id) || l.queued.has(id) }

func (l *ledger) open(e *event) {
	if !e.asks() || l.answered(e.ID) {
		return
	}
	if p := l.byID[e.ID]; p != nil {
		p.turnEnded, p.threadStopped = false, false
		return
	}
	p := &pause{event: *e}
	l.pauses, l.byID[e.ID] = append(l.pauses, p), p
}

func (l *ledger) confirm(e *event) {
	if e.at.IsZero() {
		l.close(e.ToolUseID, e.Result, &l.queued)
	} else {
		l.close(e.ToolUseID, e.Result, &l.settled)
	}
}

func (l *ledger) close(id, result string, into *recent) {
	into.add(id)
	delete(l.unread, id)
	if p := l.byID[id]; p != nil {
		p.closed, p.confirmedAs = true, result
		delete(l.byID, id)
		l.pauses = slices.DeleteFunc(l.pauses, func(other *pause) bool { return other == p })
	}
}

// stop ends the waits that an idle or a thread's end leaves behind.
func (l *ledger) stop(e *event) {
	reason := e.StopReason.Type
	endsTurn := e.Type == sessionIdle && reason != "requires_action" && reason != "retries_exhausted"
	if endsTurn {
		clear(l.unread)
	}
	for _, p := range l.pauses {
		switch {
		case !e.at.IsZero() && p.at.After(e.at):
		case endsTurn:
			p.turnEnded = true
		case e.Type != sessionIdle && p.Thread == e.Thread:
			p.threadStopped = true
		}
	}
}

// list makes the calls that an idle names wait again.
func (l *ledger) list(e *event, fresh bool) {
	for _, id := range e.StopReason.EventIDs {
		p := l.byID[id]
		switch {
		case p != nil:
			p.turnEnded, p.threadStopped = false, false
			if fresh {
				p.tryAgain()
			}
		case fresh && !l.seen.has(id) && !l.answered(id) && len(l.unread) < remembered:
			l.unread[id] = struct{}{}
		}
	}
}

// prune forgets the oldest of the calls that no longer wait.
func (l *ledger) prune() {
	excess := -mostParked
	for _, p := range l.pauses {
		if !p.waits() {
			excess++
		}
	}
	l.pauses = slices.DeleteFunc(l.pauses, func(p *pause) bool {
		if p.waits() {
			return false
		}
		if excess--; excess >= 0 {
			delete(l.byID, p.ID)
		}
		return excess >= 0
	})
}

// waiting returns the calls that wait, oldest first.
func (l *ledger) waiting() []*pause {
	return slices.DeleteFunc(slices.Clone(l.pauses), func(p *pause) bool { return !p.waits() })
}
