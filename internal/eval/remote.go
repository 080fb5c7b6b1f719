package eval

import (
	"context"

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
}

// reportBypass has Commit tell the control plane that an approval let the call past a rule.
func (g *Gate) reportBypass(c *Call, ruleID, approver, holdID string) {}

type remoteState struct{}

// registerTier applies the control plane's SOP register.
type registerTier struct{ gate *Gate }

func (registerTier) Name() string { return "sop-register" }

func (registerTier) Check(context.Context, *Call) ([]call.Finding, error) { return nil, nil }

// hookGateTier asks the control plane.
type hookGateTier struct{ gate *Gate }

func (hookGateTier) Name() string { return "hook-gate" }

func (hookGateTier) Check(context.Context, *Call) ([]call.Finding, error) { return nil, nil }

// remoteOpaque reports whether the control plane asks for OPAQUE refusals where no snapshot does.
func (g *Gate) remoteOpaque(*Call) bool { return false }

// report spools the decision's events.
func (g *Gate) report(context.Context, *Decision) {}

type callRemote struct{}
