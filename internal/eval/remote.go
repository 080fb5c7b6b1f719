package eval

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
)

// Remote describes the control plane. The zero Remote is none.
type Remote struct {
	// Client is nil where the gate works alone.
	Client *controlplane.Client
	// UseSOPRules and UseHookGate switch on the two tiers.
	UseSOPRules, UseHookGate bool
	// FailClosed refuses a call on which the hook gate gives no verdict.
	FailClosed bool
	// ReadOnlyTools skip both tiers, and are not reported when allowed.
	ReadOnlyTools []string
	// StartCourier starts a process that outlives this one and delivers the spooled events.
	StartCourier func() error
	// StartRefresh starts one that fetches the policy, if that is the gate's to do.
	StartRefresh func() error
}

type remoteState struct {
	// register spares a gate that judges many calls the reading of its cache.
	register atomic.Pointer[register]
}

// callRemote is what one call has had to do with the control plane.
type callRemote struct {
	// register is nil until it is needed, and fetched is set if this call asked for it.
	register *register
	fetched  bool
	// asked yields the hook gate's reply, once the question is on its way.
	asked <-chan hookGateReply
	// answer is empty unless the hook gate's reply counted.
	answer controlplane.GateAnswer
	// unchecked is set when the call runs although the hook gate gave no verdict.
	unchecked bool
	bypasses  []string
}

// governs reports whether the control plane has a say in the call.
func (r *Remote) governs(c *Call) bool {
	return r.Client != nil && !slices.Contains(r.ReadOnlyTools, c.Tool)
}

// requireSession fails for a call that the control plane could put in no session.
func (r *Remote) requireSession(c *Call) error {
	if r.Client == nil || c.SessionID != "" || c.Mode == Explaining {
		return nil
	}
	return call.Fail(call.CodeMisconfigured, "a control plane is set up, but the call has no session id; send session_id with it, or have the user set INTUTIC_SESSION_ID")
}

// share returns a context with this fraction of the time that is left, so that
// a slow control plane ends in its own verdict and not in the gate's deadline.
func share(ctx context.Context, fraction float64) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(fraction*float64(time.Until(deadline))))
}
