package eval

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"intutic-gate/internal/call"
)

// DefaultDeadline is a second less than the time-out that hook entries are given.
const DefaultDeadline = 9 * time.Second

// commitGrace is the least time that recording a verdict gets, even a late one.
const commitGrace = 250 * time.Millisecond

// A Budget is the time that one call has.
type Budget struct {
	Start time.Time
	Limit time.Duration
}

// Decide evaluates and commits the call that read returns. It answers within
// the budget whatever read or any tier does, and turns a panic into a refusal.
func (g *Gate) Decide(budget Budget, read func() (*call.Call, error)) call.Verdict {
	return await(func(give func(call.Verdict)) { g.DecideHere(budget, read, give) })
}

// DecideHere is [Gate.Decide] on the calling goroutine, which spares a short process
// the waking of threads. It calls give once: before it returns, or else from another
// goroutine when the budget is spent, in which case it may never return.
func (g *Gate) DecideHere(budget Budget, read func() (*call.Call, error), give func(call.Verdict)) {
	g.evaluateHere(budget, Deciding, read, func(d *Decision) {
		budget.Limit = max(budget.Limit, time.Since(budget.Start)+commitGrace)
		watched(budget, func(ctx context.Context) call.Verdict { return g.Commit(ctx, d) }, call.Refusal, give)
	})
}

// EvaluateWithin is the first half of [Gate.Decide].
func (g *Gate) EvaluateWithin(budget Budget, mode Mode, read func() (*call.Call, error)) *Decision {
	return await(func(give func(*Decision)) { g.evaluateHere(budget, mode, read, give) })
}

func (g *Gate) evaluateHere(budget Budget, mode Mode, read func() (*call.Call, error), give func(*Decision)) {
	evaluate := func(ctx context.Context) *Decision {
		incoming, err := read()
		if err != nil {
			return Failed(err)
		}
		return g.Evaluate(ctx, incoming, mode)
	}
	watched(budget, evaluate, Failed, func(d *Decision) {
		d.Started = budget.Start
		give(d)
	})
}

// await runs work on a goroutine of its own, and returns what it gives.
func await[T any](work func(give func(T))) T {
	given := make(chan T, 1)
	go work(func(result T) { given <- result })
	return <-given
}

// watched gives the result of work, or a failure if it panics or outlasts the budget.
func watched[T any](budget Budget, work func(context.Context) T, failed func(error) T, give func(T)) {
	reserveStack(false)
	ctx, cancel := context.WithDeadline(context.Background(), budget.Start.Add(budget.Limit))
	stop := context.AfterFunc(ctx, func() {
		give(failed(call.Fail(call.CodeDeadline, "the call was not received and judged within %d ms; retry, and tell the user if it happens again", budget.Limit.Milliseconds())))
	})
	result := func() (result T) {
		defer func() {
			if cause := recover(); cause != nil {
				result = failed(fmt.Errorf("%v", cause))
			}
		}()
		return work(ctx)
	}()
	inTime := stop()
	if cancel(); inTime {
		give(result)
	}
}

// reserveStack grows the stack once, while it is shallow. Growing it
// deep in a call copies every frame, and pages in each one's tables from the binary.
//
//go:noinline
func reserveStack(touch bool) {
	if touch {
		var frame [12 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
