package eval

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/holds"
)

// HoldConfig says how holds are recorded.
type HoldConfig struct {
	// User names the person whose agent asks. It may be nil.
	User func() string
}

type holdState struct {
	once sync.Once
	desk holds.Desk
}

func (h *holdState) close() error { return h.desk.Close() }

// callHolds is what Evaluate has learnt of one call's holds, for Commit.
type callHolds struct {
	binding  string
	clusters []string
	// approvals are what let the call past the findings, one for each.
	approvals []*holds.Hold
	findings  []*call.Finding
	// lookFailure is why it is not known whether the call has been approved.
	lookFailure error
	// passable lists the rules that block the call, if a person may overrule them all.
	passable []string
}

// desk returns nil for a gate that stores nothing.
func (g *Gate) desk() *holds.Desk {
	if g.config.StateDir == "" {
		return nil
	}
	h := &g.holds
	h.once.Do(func() {
		h.desk.Dir, h.desk.Client, h.desk.Now = HoldsDir(g.config.StateDir), g.config.Remote.Client, g.config.Now
	})
	return &h.desk
}

// HoldsDir returns the folder of the gate's [holds.Desk].
func HoldsDir(stateDir string) string { return filepath.Join(stateDir, "holds") }

// approved reports whether a person has let the call past this finding. It
// changes nothing. An explanation is of the rules alone, so it sees no approval.
func (g *Gate) approved(ctx context.Context, d *Decision, f *call.Finding) bool {
	c, state := d.Call, &d.Call.holds
	if c.Mode != Deciding || c.Policy == nil || g.desk() == nil {
		return false
	}
	var approval *holds.Hold
	switch f.Level {
	case call.Block:
		if state.passable = c.passableRules(d.Tiers[len(d.Tiers)-1]); state.passable != nil {
			approval, _ = g.desk().LookForPass(ctx, g.attempt(ctx, d, f)) // the block stands
		}
	case call.Hold:
		attempt := g.attempt(ctx, d, f)
		ctx, cancel := leavingTimeToAnswer(ctx)
		defer cancel()
		var standing holds.Standing
		if standing, state.lookFailure = g.desk().Look(ctx, attempt); standing.Passes() {
			approval = standing.Hold
		}
	}
	if approval != nil && !slices.ContainsFunc(state.approvals, func(h *holds.Hold) bool { return h.ID == approval.ID }) {
		state.approvals, state.findings = append(state.approvals, approval), append(state.findings, f)
	}
	return approval != nil
}

// settleHolds records a hold, or spends the approvals of a call that is allowed.
func (g *Gate) settleHolds(ctx context.Context, d *Decision) {
	state := &d.Call.holds
	if len(state.approvals) == 0 && d.Verdict.Level != call.Hold {
		return
	}
	ctx, cancel := leavingTimeToAnswer(ctx)
	defer cancel()
	// After an ask the gate hears no more of the call, so that spends an approval too.
	if d.Verdict.Level <= call.Ask && len(state.approvals) > 0 {
		lost, err := g.desk().Spend(ctx, state.approvals, deliveryOf(d.Call))
		if lost >= 0 {
			d.Deciding, state.lookFailure = state.findings[lost], err
			d.reword("")
		}
	}
	if d.Verdict.Level > call.Ask {
		state.approvals = nil
	}
	for i, approval := range state.approvals {
		g.reportBypass(d.Call, state.findings[i].RuleID, approval.Reviewer, approval.ID)
	}
	if d.Verdict.Level == call.Hold && d.Deciding != nil && d.Call.Policy != nil && g.desk() != nil {
		g.hold(ctx, d)
	}
}

// returnApprovals gives back what a call has spent, if a chaos fault then refused it.
func (g *Gate) returnApprovals(ctx context.Context, d *Decision) {
	if approvals := d.Approvals(); len(approvals) > 0 && d.Verdict.Level > call.Ask {
		_ = g.desk().Return(ctx, approvals) // at worst the retry is held again
		d.Call.holds.approvals = nil
	}
}

func (g *Gate) hold(ctx context.Context, d *Decision) {
	var standing holds.Standing
	err := d.Call.holds.lookFailure
	if err == nil {
		standing, err = g.desk().Ask(ctx, g.attempt(ctx, d, d.Deciding), g.holdRequest(d))
	}
	if err != nil {
		d.reword(unrecordedAdvice(err))
		return
	}
	d.reword(holdAdvice(standing))
	d.Verdict.HoldID = standing.Hold.ID
}

func (d *Decision) reword(next string) {
	id := d.Verdict.DecisionID
	d.Verdict = d.verdictFor(*d.Deciding, next)
	d.Verdict.DecisionID = id
}

// leavingTimeToAnswer ends before the deadline, so that a slow store gives a
// hold that says why it has no id.
func leavingTimeToAnswer(ctx context.Context) (context.Context, context.CancelFunc) {
	const margin = 100 * time.Millisecond
	if deadline, set := ctx.Deadline(); set {
		return context.WithDeadline(ctx, deadline.Add(-margin))
	}
	return ctx, func() {}
}

// Approvals returns what let a committed call through.
func (d *Decision) Approvals() []*holds.Hold {
	if d.Call == nil {
		return nil
	}
	return d.Call.holds.approvals
}

// Passable returns what `decision allow-once` needs to know of a blocked call,
// and nothing where a person may not let it through.
func (d *Decision) Passable() (binding string, ruleIDs []string) {
	if d.Call == nil || d.Deciding == nil || d.Deciding.Level != call.Block || d.Call.holds.passable == nil {
		return "", nil
	}
	return d.Call.holds.binding, d.Call.holds.passable
}

// AwaitReview returns nil within a second of the hold's being approved or
// rejected, and ctx's error when that ends first. The caller then decides the call again.
func (g *Gate) AwaitReview(ctx context.Context, holdID string) error {
	if g.desk() == nil {
		return holds.ErrNotFound
	}
	_, err := g.desk().Wait(ctx, holdID)
	return err
}

// ApprovalTTL returns how long an approval lasts for a call in dir, made in a project.
func (g *Gate) ApprovalTTL(dir, project string) (time.Duration, error) {
	sources := g.PolicySources(dir)
	sources.Project = project
	rules, err := g.policies.Load(sources)
	if err != nil {
		return 0, err
	}
	return rules.ApprovalTTL(), nil
}
