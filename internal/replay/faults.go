package replay

import (
	"time"

	"intutic-gate/internal/chaos"
)

// An injector puts a stream of calls through a plan, on a virtual clock.
type injector struct {
	plan     *chaos.Plan
	step     time.Duration
	counters chaos.Memory
	now      time.Time
	// last is the time of the call before, or zero if it had none.
	last time.Time
}

// take moves the clock on to a call, and lets the faults have it if it is allowed.
// The clock never goes back, so that files out of order leave no hold open for ever.
func (in *injector) take(r *record) chaos.Outcome {
	if in.plan == nil {
		return chaos.Outcome{}
	}
	gap := in.step
	if !r.time.IsZero() && !in.last.IsZero() {
		gap = max(0, r.time.Sub(in.last))
	}
	in.now, in.last = in.now.Add(gap), r.time
	if !r.decision.Verdict.Allowed() {
		return chaos.Outcome{}
	}
	outcome, _ := in.plan.Inject(&in.counters, r.call.Tool, r.call.Input, in.now) // counters in memory cannot fail
	return outcome
}
