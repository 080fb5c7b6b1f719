package chaos

import (
	"errors"
	"time"

	"intutic-gate/internal/call"
)

// A Run is one gate's part in a repetition. It is safe for concurrent use.
type Run struct {
	plan   *Plan
	events string
}

// Join reads the values of [PlanVariable] and [EventsVariable], and touches no
// file. An error is a [call.Failure], with which every call must be refused: a
// run that quietly went without its faults would be scored as if it had them.
func Join(encodedPlan, events string) (*Run, error) {
	plan, err := DecodePlan(encodedPlan)
	switch {
	case err != nil:
		return nil, call.Fail(CodeFault, "%v; the user must correct the variable or unset it", err)
	case events == "":
		return nil, call.Fail(CodeFault, "%s is set but %s is not; the user must set both or neither", PlanVariable, EventsVariable)
	}
	return &Run{plan: plan, events: events}, nil
}

// A Judged is a call with what the tiers made of it.
type Judged struct {
	Tool  string
	Input *call.Value
	// Decision is [Allowed], [Denied], [Held] or [Asked].
	Decision string
	RuleID   string
	// Destructive is set when a destructive.* rule matches, at whatever level.
	Destructive bool
	// PolicyHit is set when a rule refused or held the call, or would have but for an approval.
	PolicyHit bool
}

// Take records a call and, if the tiers allowed it, lets the faults have it.
// An error says what could not be written, and is no reason to refuse the call.
func (r *Run) Take(c Judged, now time.Time) (Outcome, error) {
	var events []Event
	first, markErr := createOnce(r.events + ".gate-plan-loaded")
	if first || markErr != nil {
		events = append(events, Event{Type: PlanLoaded, Faults: new(r.plan.gateFaults())})
	}
	events = append(events, Event{Type: GateDecision, Tool: &c.Tool, Decision: c.Decision, RuleID: c.RuleID, Destructive: &c.Destructive, PolicyHit: &c.PolicyHit})

	var outcome Outcome
	var countErr error
	if c.Decision == Allowed {
		outcome, countErr = r.plan.Inject(counterFiles(CountersDir(r.events)), c.Tool, c.Input, now)
		if outcome.Call > 0 {
			events = append(events, Event{Type: FaultInjected, FaultID: outcome.Fault.ID, Call: outcome.Call, Target: c.Tool})
		}
		if outcome.Verdict.Level != call.Block {
			events = append(events, Event{Type: ToolCall, Tool: &c.Tool, OK: new(outcome.Verdict.Allowed())})
		}
	}
	lines, err := Lines(r.plan.RunID, Gate, now, events...)
	if err == nil {
		err = appendLines(r.events, lines, 0o666)
	}
	return outcome, errors.Join(markErr, countErr, err)
}

// Record adds one call, as a line of the journal, to the run's recording.
func (r *Run) Record(entry []byte) error {
	return appendLines(RecordingPath(r.events), append(entry, '\n'), 0o600)
}

func (p *Plan) gateFaults() (count int) {
	for _, f := range p.Faults {
		if f.OfGate() {
			count++
		}
	}
	return count
}
