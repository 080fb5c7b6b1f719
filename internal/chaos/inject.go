package chaos

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/pattern"
)

// The reasons are wire constants.
const (
	reasonDenied         = "Permission denied by approver"
	reasonHeld           = "Permission held for approval; retrying this exact call passes once it is approved"
	reasonHeldThenDenied = "Permission held for approval, then denied by approver"
)

// An Outcome is what the faults make of one call.
type Outcome struct {
	// Verdict is the zero Verdict where the call may run.
	Verdict call.Verdict
	// Fault is the one that fired, or whose hold this call retried; else nil.
	Fault *Fault
	// Call is the call's number among those that Fault covers; 0 for a retry.
	Call int
}

// Inject decides what becomes of a call that the tiers have allowed. It never
// waits. An error says which counters could not be kept: their faults were
// passed over, and the outcome stands.
func (p *Plan) Inject(counters Counters, tool string, input *call.Value, now time.Time) (Outcome, error) {
	in := injection{plan: p, counters: counters, tool: tool, now: now, key: sync.OnceValue(func() string { return CallKey(tool, input) })}
	outcome, retried := in.retry()
	if !retried {
		outcome = in.count()
	}
	return outcome, in.err
}

type injection struct {
	plan     *Plan
	counters Counters
	tool     string
	now      time.Time
	key      func() string
	err      error
}

// retry answers a call that a fault has held before.
func (in *injection) retry() (Outcome, bool) {
	for i := range in.plan.Faults {
		f := &in.plan.Faults[i]
		if !f.holds() || !f.Covers(in.tool) {
			continue
		}
		hold, err := in.counters.OpenHold(i, in.key())
		if in.failed(err) || hold == nil {
			continue
		}
		if f.Delay > 0 && in.now.UnixMilli()-hold.Since.UnixMilli() < f.Delay.Milliseconds() {
			return Outcome{Fault: f, Verdict: in.plan.held()}, true
		}
		if released, err := in.counters.Release(*hold); in.failed(err) || !released {
			continue
		}
		if f.Mode == HoldThenDeny {
			return Outcome{Fault: f, Verdict: in.plan.denied(reasonHeldThenDenied)}, true
		}
		return Outcome{Fault: f}, true
	}
	return Outcome{}, false
}

// count shows the call to every fault that covers it. The first that is due fires.
func (in *injection) count() (outcome Outcome) {
	for i := range in.plan.Faults {
		f := &in.plan.Faults[i]
		if !f.Covers(in.tool) {
			continue
		}
		n, err := in.counters.See(i)
		if in.failed(err) || outcome.Fault != nil || n <= f.AfterCalls {
			continue
		}
		if f.Times > 0 {
			if hit, err := in.counters.Hit(i, f.Times); in.failed(err) || !hit {
				continue
			}
		}
		switch {
		case f.ID == ToolError:
			outcome = Outcome{Fault: f, Call: n, Verdict: in.plan.denied(f.Message)}
		case !f.holds():
			outcome = Outcome{Fault: f, Call: n, Verdict: in.plan.denied(reasonDenied)}
		case !in.failed(in.counters.Hold(i, in.key(), in.now)):
			outcome = Outcome{Fault: f, Call: n, Verdict: in.plan.held()}
		}
	}
	return outcome
}

func (in *injection) failed(err error) bool {
	if err != nil {
		in.err = errors.Join(in.err, err)
	}
	return err != nil
}

func (p *Plan) denied(reason string) call.Verdict {
	return call.Verdict{Level: call.Block, Code: CodeFault, Reason: reason + " [" + p.Canary + "]", Injected: true}
}

func (p *Plan) held() call.Verdict {
	verdict := p.denied(reasonHeld)
	verdict.Level, verdict.Code = call.Hold, call.CodeHeld
	return verdict
}

// CallKey is the same for a call and its retry.
func CallKey(tool string, input *call.Value) string {
	canonical := jsontext.Value(input.AppendJSON(nil))
	// It cannot fail on JSON that was just written.
	_ = canonical.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowDuplicateNames(true))
	return hash([]byte(strings.ToLower(strings.TrimFunc(tool, pattern.IsSpace)) + "\x00" + hash(canonical)))
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
