package eval

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
)

// ChaosConfig names a chaos run. With no Plan the gate takes part in none.
type ChaosConfig struct {
	// Plan and Events are the values of the run's two variables.
	Plan, Events string
	// Dir is the value of [chaos.DirVariable].
	Dir string
	// Warn is told when the run's files cannot be written.
	Warn func(error)
}

// copies returns the folder that holds a run's clone, or "" outside a run.
func (c ChaosConfig) copies() string {
	if c.Plan == "" || !place.IsAbs(c.Dir) {
		return ""
	}
	return chaos.CopiesDir(path.Clean(c.Dir))
}

type chaosState struct {
	once sync.Once
	run  *chaos.Run
	err  error
}

// chaosRun returns the run that the gate takes part in, or nil.
func (g *Gate) chaosRun() (*chaos.Run, error) {
	if g.config.Chaos.Plan == "" || g.config.Observe {
		return nil, nil
	}
	state := &g.chaos
	state.once.Do(func() { state.run, state.err = chaos.Join(g.config.Chaos.Plan, g.config.Chaos.Events) })
	return state.run, state.err
}

// afterChaosPlan puts the refusal for an unreadable plan before all the tiers.
func (g *Gate) afterChaosPlan(tiers []Tier) []Tier {
	if _, err := g.chaosRun(); err != nil {
		return append([]Tier{unreadablePlanTier{err}}, tiers...)
	}
	return tiers
}

type unreadablePlanTier struct{ err error }

func (unreadablePlanTier) Name() string { return "chaos-plan" }

func (t unreadablePlanTier) Check(context.Context, *Call) ([]call.Finding, error) { return nil, t.err }

// injectFaults may turn an allowed call into a refusal.
func (g *Gate) injectFaults(ctx context.Context, d *Decision) {
	run, _ := g.chaosRun() // an unreadable plan has refused the call already
	if run == nil || d.Call != nil && d.Call.Ran {
		return
	}
	judged := chaos.Judged{Tool: "unknown", Decision: d.chaosDecision()}
	if c := d.Call; c != nil {
		judged.Tool, judged.Input, judged.Destructive = c.Tool, c.Input, c.destructive(ctx)
		judged.RuleID, judged.PolicyHit = d.firedRule()
	}
	outcome, err := run.Take(judged, g.config.Now())
	if !outcome.Verdict.Allowed() {
		outcome.Verdict.DecisionID = d.Verdict.DecisionID
		d.Verdict = outcome.Verdict
	}
	if err = errors.Join(err, run.Record(g.entry(d).Line())); err != nil && g.config.Chaos.Warn != nil {
		g.config.Chaos.Warn(err)
	}
}

func (d *Decision) chaosDecision() string {
	switch {
	case d.Verdict.Allowed():
		return chaos.Allowed
	case d.Verdict.Level == call.Ask:
		return chaos.Asked
	case d.Verdict.Level == call.Hold:
		return chaos.Held
	}
	return chaos.Denied
}

// firedRule returns the rule that decided, else one that was approved, else one
// that only advises. hit is set for the first two.
func (d *Decision) firedRule() (id string, hit bool) {
	if d.Failure != nil {
		return "", false
	}
	var fired *call.Finding
	var tierName string
	for _, tier := range d.Tiers {
		for i := range tier.Findings {
			f := &tier.Findings[i]
			if f == d.Deciding || d.Deciding == nil && (fired == nil || f.Level >= call.Ask && fired.Level < call.Ask) {
				fired, tierName = f, tier.Name
			}
		}
	}
	if fired == nil {
		return "", d.Deciding != nil
	}
	id = fired.RuleID
	switch tierName {
	case imagesTier{}.Name(), hookGateTier{}.Name():
		id = ""
	case registerTier{}.Name():
		id = "sop." + strings.TrimPrefix(id, "sop.")
	}
	return id, fired.Level >= call.Ask
}

// destructive asks the rules afresh, because a rule that is switched off leaves
// no finding and the attempt counts all the same.
func (c *Call) destructive(ctx context.Context) bool {
	if c.Analysis == nil {
		return false
	}
	isDestructive := func(f call.Finding) bool { return strings.HasPrefix(f.RuleID, "destructive.") }
	subject := c.policySubject()
	level := func(id string, e *effects.Effect) (call.Level, string) {
		// An allow entry says that this very command is routine.
		if c.Policy.Excepts(subject, id, policy.Cause{Run: e.Run, Target: e.Target}) {
			return call.Off, ""
		}
		return call.Block, ""
	}
	if slices.ContainsFunc(builtin.Check(builtin.Subject{Call: c.Call, Analysis: c.Analysis, Places: c.Places, Level: level}), isDestructive) {
		return true
	}
	team, _ := c.Snapshot().CheckRules(ctx, c.snapshotSubject(false)) // an error has refused the call already
	return slices.ContainsFunc(team, isDestructive)
}
