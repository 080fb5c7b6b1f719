package eval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/team"
)

// A HookGate is a control plane's gate. It has the tiers that need no folder or
// file, holds no call, and touches no disk. It is safe for concurrent use.
type HookGate struct{ gate Gate }

// Served is what a control plane knows of a call besides the call itself.
type Served struct {
	Policy *team.Policy
	// Groups are the SSO groups of the member who asks.
	Groups []string

	// unread says why the call's analysis stopped short, if it did.
	unread error
	// skimmed is set while the call has an empty analysis, since nothing so far could depend on one.
	skimmed bool
}

func (s *Served) opaque() bool { return s.Policy.Mode == controlplane.ModeOpaque }

// NewHookGate returns a control plane's gate.
func NewHookGate() *HookGate {
	return &HookGate{Gate{
		config: Config{Sandbox: Sandbox{Root: "/workspace"}},
		tiers:  []Tier{servedReadTier{}, secretScanTier{}, teamRulesTier{}, servedAccessTier{}},
	}}
}

// HookGateBudget bounds the search for a team's patterns in one call. Gates wait 2 s.
const HookGateBudget = 750 * time.Millisecond

// Evaluate judges a call. Its verdict allows or blocks.
func (h *HookGate) Evaluate(ctx context.Context, incoming *call.Call, served Served) *Decision {
	if served.Policy.HookGateHasPatterns() {
		// Nothing else heeds the context, and a timer is dear beside the rest of a call.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, HookGateBudget)
		defer cancel()
	}
	d := &Decision{Call: h.newCall(incoming, served), Tiers: make([]TierResult, 0, len(h.gate.tiers))}
	h.gate.runTiers(ctx, d)
	if !d.Verdict.Allowed() {
		d.Verdict = d.Verdict.Cleaned(secrets.Redact)
	}
	return d
}

// Redact returns the arguments of a reported call, fit to be stored.
func (h *HookGate) Redact(incoming *call.Call, served Served) []byte {
	d := &Decision{Call: h.newCall(incoming, served)}
	_, d.Failure = servedReadTier{}.Check(context.Background(), d.Call)
	if d.Failure == nil {
		d.Call.finishAnalysis()
	}
	d.Failure = cmp.Or(d.Failure, d.Call.served.unread)
	return d.Arguments().JSON
}

func (h *HookGate) newCall(incoming *call.Call, served Served) *Call {
	c := h.gate.newCall(incoming, Deciding)
	c.served, c.Policy = &served, served.Policy.HookGateRules()
	return c
}

// servedReadTier reads as much of a call as it can. Other gates' tools may have a
// shell's name and no command, so what it cannot read is left to the tiers that need it.
type servedReadTier struct{}

func (servedReadTier) Name() string { return "size" }

func (servedReadTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	if _, err := (sizeTier{}).Check(ctx, c); err != nil {
		if failure, _ := errors.AsType[*call.Failure](err); failure == nil || failure.Code != call.CodeUnreadable {
			return nil, err
		}
		c.Request.Commands = append(c.Request.Commands, possibleCommands(c.Input)...)
	}
	c.Analysis, c.served.skimmed = new(effects.Analysis), true
	if len(c.Request.Commands) > 0 || c.served.Policy.HookGateHasActions() {
		c.finishAnalysis()
	}
	return nil, nil
}

func (c *Call) finishAnalysis() {
	if c.served.skimmed {
		c.served.skimmed, c.served.unread = false, c.analyse()
	}
}

// possibleCommands reads each argument of a shell tool as far as it parses, where none has the name of a command.
func possibleCommands(input *call.Value) (commands []call.Command) {
	arguments := []*call.Value{input}
	if !input.IsArray() {
		arguments = slices.Collect(input.Items())
	}
	for _, argument := range arguments {
		request, _ := call.ReadRequest(&call.Call{Tool: "shell", Input: call.NewObject(argument.Named("command"))}, nil) // it may be no text
		for _, command := range request.Commands {
			command.Syntax = call.MaybeShell
			commands = append(commands, command)
		}
	}
	return commands
}

// secretScanTier applies the one built-in rule that depends on nothing but the arguments.
type secretScanTier struct{}

func (secretScanTier) Name() string { return "secret-scan" }

// SecretScanRule is the rule under which a [HookGate] refuses a live credential.
const SecretScanRule = "secrets.value"

func (t secretScanTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	findings := t.scan(c)
	if len(findings) > 0 && c.served.skimmed {
		// The call may only be adding its key to a .env file.
		c.finishAnalysis()
		findings = t.scan(c)
	}
	return findings, nil
}

func (secretScanTier) scan(c *Call) []call.Finding {
	return builtin.Check(builtin.Subject{
		Call: c.Call, Analysis: c.Analysis, Places: c.Places,
		Level: func(id string, _ *effects.Effect) (call.Level, string) {
			// A call that the team only holds may have been approved by now.
			if id == SecretScanRule {
				if level, source := c.Policy.LevelFor(c.policySubject(), id, policy.Cause{}); level == call.Block {
					return level, source
				}
			}
			return call.Off, ""
		},
	})
}

// teamRulesTier applies the team's block rules.
type teamRulesTier struct{}

func (teamRulesTier) Name() string { return "rules" }

func (teamRulesTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	findings, err := c.Policy.Check(ctx, c.policySubject())
	if err == nil && c.served.unread != nil && slices.ContainsFunc(c.Policy.Files[0].Rules, func(r policy.Rule) bool {
		return r.Level == call.Block && (len(r.Commands) > 0 || r.Actions != 0)
	}) {
		err = c.served.unread
	}
	return findings, err
}

// servedAccessTier refuses by SSO group, and then by MCP server.
type servedAccessTier struct{}

func (servedAccessTier) Name() string { return "access" }

func (servedAccessTier) Check(_ context.Context, c *Call) ([]call.Finding, error) {
	p := c.served.Policy
	var findings []call.Finding
	for _, name := range c.Names() {
		findings = slices.Concat(findings, p.SSO.Check(name, c.served.Groups), p.MCP.Check(name))
	}
	for i, f := range findings {
		// As in a snapshot, a workspace that only observes still keeps its registry.
		if f.Code == call.CodeServerNotAllowed && p.Mode == controlplane.ModeSilentLog {
			findings[i].Level = call.Shadow
		}
	}
	return findings, nil
}
