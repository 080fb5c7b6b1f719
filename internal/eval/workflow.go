package eval

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/plans"
	"intutic-gate/internal/workflow"
)

// workflowTier applies the rules about plans, tests and scope.
type workflowTier struct{ gate *Gate }

// callWorkflow is what the tier has learnt of one call, for Commit.
type callWorkflow struct {
	sets []workflow.Set
	// keepPlan is nil unless a plan was fetched that is worth keeping.
	keepPlan func() error
}

func (workflowTier) Name() string { return "workflow" }

func (t workflowTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	if c.workflow.sets = c.workflowSets(); len(c.workflow.sets) == 0 {
		return nil, nil
	}
	session := workflow.Session{Log: c.testLog()}
	if !t.gate.config.SkipPlans {
		session.Plan = func() (standing workflow.Standing) {
			ctx, cancel := share(ctx, 0.5)
			defer cancel()
			standing, c.workflow.keepPlan = t.gate.Plans().Standing(ctx, c.planSession())
			return standing
		}
	}
	return workflow.Check(ctx, c.workflow.sets, c.workflowSubject(), session), nil
}

// workflowSets puts the snapshot's rules first, so that a refusal names those that nobody here can change.
func (c *Call) workflowSets() []workflow.Set {
	if team := c.Snapshot().Workflow(); len(team.Rules) > 0 {
		return append([]workflow.Set{team}, c.Policy.Workflow()...)
	}
	return c.Policy.Workflow()
}

// binds reports whether a finding of the tier comes from the workspace's rules.
func (w *callWorkflow) binds(f call.Finding) bool {
	return slices.ContainsFunc(w.sets, func(set workflow.Set) bool {
		return set.Binding && slices.ContainsFunc(set.Rules, func(rule workflow.Sourced) bool { return rule.Source == f.Source })
	})
}

func (c *Call) workflowSubject() *workflow.Subject {
	return &workflow.Subject{Call: c.Call, Request: c.Request, Analysis: c.Analysis, Places: c.Places, Now: c.gate.config.Now()}
}

func (c *Call) planSession() plans.Session {
	return plans.Session{ID: c.SessionID, Project: cmp.Or(c.Places.Project, c.Dir), Harness: c.Harness}
}

// PlanSession returns whose plan a call in dir would need.
func (g *Gate) PlanSession(dir string) plans.Session {
	return g.newCall(&call.Call{Dir: dir}, Explaining).planSession()
}

// Plans returns the desk that keeps the sessions' plans.
func (g *Gate) Plans() *plans.Desk {
	desk := &plans.Desk{Client: g.config.Remote.Client, Now: g.config.Now}
	if g.config.StateDir != "" {
		desk.Dir = filepath.Join(g.config.StateDir, "plans")
	}
	return desk
}

func (c *Call) testLog() workflow.Log {
	stateDir, session := c.gate.config.StateDir, c.planSession()
	if stateDir == "" {
		return workflow.Log{}
	}
	return workflow.OpenLog(filepath.Join(stateDir, "tests"), workflow.SessionKey(session.ID, session.Project))
}

// noteProgress remembers what later calls are judged by. It changes no verdict:
// what cannot be stored is a test run that never passed.
func (g *Gate) noteProgress(ctx context.Context, d *Decision) {
	c := d.Call
	if c == nil || !c.Ran && len(c.workflow.sets) == 0 {
		return
	}
	ctx, cancel := leavingTimeToAnswer(ctx)
	defer cancel()
	if c.workflow.keepPlan != nil {
		_ = c.workflow.keepPlan()
	}
	switch {
	case c.Ran && c.isFollowed():
		_ = c.testLog().Finish(ctx, c.workflowSubject())
	case !c.Ran && d.Verdict.Level <= call.Ask && workflow.WatchTests(c.workflow.sets):
		_ = c.testLog().Start(ctx, c.workflowSubject())
	}
}

// isFollowed reads a call that no tier has seen, if a rule may need to know of it.
// A session that has run tests is followed even where no such rule applies.
func (c *Call) isFollowed() bool {
	if c.Tool == "" || c.read() != nil || !workflow.WatchTests(c.workflowSets()) && !c.testLog().Exists() {
		return false
	}
	if c.analyse() != nil {
		c.Outcome.Status = call.Failed // only a part of it is known
	}
	return true
}

// Follow is for a caller that is about to run an allowed call itself. It reports
// whether the gate needs the outcome, as a call that has run. Of any other call
// the gate has then taken note.
func (g *Gate) Follow(ctx context.Context, incoming *call.Call) (needsOutcome bool) {
	c := g.newCall(incoming, Deciding)
	if !c.isFollowed() {
		return false
	}
	if needsOutcome = c.Analysis.Actions&effects.RunTests != 0; !needsOutcome {
		_ = c.testLog().Finish(ctx, c.workflowSubject())
	}
	return needsOutcome
}
