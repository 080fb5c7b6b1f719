// Package eval is the gate: it puts a call through the tiers in order and comes
// to a verdict. Every entry point uses the one [Gate], in two steps.
// [Gate.Evaluate] changes nothing. [Gate.Commit] records holds, spends
// approvals and writes the journal.
package eval

import (
	"context"
	"errors"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/snapshot"
)

// Config is all that a Gate knows of its surroundings. Paths are absolute.
type Config struct {
	Home string
	// StateDir holds what the gate stores.
	StateDir string
	// RepoRoot, if set, is the project.
	RepoRoot string
	// PolicyFile, if set, stands in for every policy and SOP file.
	PolicyFile string
	// TrustPolicy lets a project's files loosen rules, for trying them out.
	TrustPolicy   bool
	SnapshotPath  string
	AllowlistPath string
	WorkspaceID   string
	// SessionID and Harness stand in where a call names none.
	SessionID, Harness string
	// Executable is the gate's own binary.
	Executable string
	// Observe reports what the rules find, and lets the call run all the same.
	Observe bool
	// SkipPlans leaves out the plan_approval rules, which refuse nearly every call that has no session behind it.
	SkipPlans bool
	// SkipDestructive leaves out the destructive.* rules.
	SkipDestructive bool
	Remote          Remote
	Holds           HoldConfig
	Chaos           ChaosConfig
	Sandbox         Sandbox

	Disk    place.Disk
	Getenv  func(name string) string
	Environ func() []string
	Now     func() time.Time
}

// A Tier is one check on a call. It changes nothing, and returns no findings
// when it has no objection. An error refuses the call.
type Tier interface {
	Name() string
	Check(ctx context.Context, c *Call) ([]call.Finding, error)
}

// A Gate judges calls. It is safe for concurrent use, and sees a change to any
// policy file on the next call.
type Gate struct {
	config    Config
	tiers     []Tier
	policies  policy.Loader
	snapshots snapshot.Loader
	sessions  sessions

	holds   holdState
	journal journalState
	remote  remoteState
	chaos   chaosState
}

// New returns a gate. It reads no file yet.
func New(config Config) *Gate {
	g := &Gate{config: config}
	g.tiers = []Tier{sizeTier{}, ssoTier{}, rulesTier{g}, workflowTier{g}, mcpTier{}, registerTier{g}, imagesTier{g}, hookGateTier{g}}
	g.tiers = g.afterChaosPlan(g.tiers)
	return g
}

// Mode says why a call is being evaluated.
type Mode int

const (
	// Deciding stops at the first refusal, and is followed by Commit.
	Deciding Mode = iota
	// Explaining asks every tier, except where asking would itself leave a trace.
	Explaining
)

// Evaluate puts a call through the tiers.
func (g *Gate) Evaluate(ctx context.Context, incoming *call.Call, mode Mode) *Decision {
	d := &Decision{Call: g.newCall(incoming, mode)}
	if !incoming.Ran {
		g.runTiers(ctx, d)
	}
	return d
}

func (g *Gate) runTiers(ctx context.Context, d *Decision) {
	for _, tier := range g.tiers {
		findings, err := tier.Check(ctx, d.Call)
		journal.HideHanded(findings, d.Call.Request, d.Call.Analysis)
		d.Tiers = append(d.Tiers, TierResult{Name: tier.Name(), Findings: findings, Err: err})
		if d.refused() {
			continue
		}
		g.weigh(ctx, d, findings, err)
		if d.Failure != nil || d.refused() && d.Call.Mode == Deciding {
			break
		}
	}
	d.Verdict = d.verdict()
}

// weigh lets a tier's strictest finding decide, unless a person has approved
// it. An ask or an approval ends nothing: later tiers may still refuse.
func (g *Gate) weigh(ctx context.Context, d *Decision, findings []call.Finding, err error) {
	for i := range findings {
		f := &findings[i]
		if g.config.Observe {
			f.Level = min(f.Level, call.Warn)
		}
		if f.Level == call.Ask && !d.Call.CanAsk {
			f.Level = call.Hold
		}
		if f.Level >= call.Ask && (d.Deciding == nil || f.Level > d.Deciding.Level) && !g.approved(ctx, d, f) {
			d.Deciding = f
		}
	}
	// A block says more than a failure does, and no approval can get past a failure.
	if err != nil && (d.Deciding == nil || d.Deciding.Level < call.Block) {
		d.Deciding, d.Failure = nil, err
	}
}

// Commit makes a decision take effect, and returns the verdict to give.
func (g *Gate) Commit(ctx context.Context, d *Decision) call.Verdict {
	if d.Verdict.DecisionID == "" {
		d.Verdict.DecisionID = "d_" + call.RandomHex(8)
	}
	if c := d.Call; c != nil {
		c.remote.stamp(&d.Verdict)
		// These only save work or memory for later calls, so a read-only home costs no verdict.
		_ = g.sessions.pin(g.config.StateDir, c)
		c.keep()
		g.settleHolds(ctx, d)
	}
	g.injectFaults(ctx, d)
	g.returnApprovals(ctx, d)
	g.noteProgress(ctx, d)
	d.Verdict = d.Verdict.Cleaned(secrets.Redact)
	g.record(ctx, d)
	g.report(ctx, d)
	return d.Verdict
}

// Close lets go of the files that the gate keeps open between calls.
func (g *Gate) Close() error { return errors.Join(g.holds.close(), g.journal.close()) }
