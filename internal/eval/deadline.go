package eval

import (
	"context"
	"fmt"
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
	d := g.EvaluateWithin(budget, Deciding, read)
	budget.Limit = max(budget.Limit, time.Since(budget.Start)+commitGrace)
	verdict, err := within(budget, func(ctx context.Context) call.Verdict { return g.Commit(ctx, d) })
	if err != nil {
		return call.Refusal(err)
	}
	return verdict
}

// EvaluateWithin is the first half of [Gate.Decide].
func (g *Gate) EvaluateWithin(budget Budget, mode Mode, read func() (*call.Call, error)) *Decision {
	d, err := within(budget, func(ctx context.Context) *Decision {
		incoming, err := read()
		if err != nil {
			return Failed(err)
		}
		return g.Evaluate(ctx, incoming, mode)
	})
	if err != nil {
		d = Failed(err)
	}
	d.Started = budget.Start
	return d
}

// within runs work, and abandons it when the budget is spent.
func within[T any](budget Budget, work func(context.Context) T) (T, error) {
	ctx, cancel := context.WithDeadline(context.Background(), budget.Start.Add(budget.Limit))
	defer cancel()
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fmt.Errorf("%v", cause)}
			}
		}()
		done <- outcome{result: work(ctx)}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, call.Fail(call.CodeDeadline, "the call was not received and judged within %d ms; retry, and tell the user if it happens again", budget.Limit.Milliseconds())
	}
}
