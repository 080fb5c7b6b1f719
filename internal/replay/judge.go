package replay

import (
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/workflow"
)

// A Ruling is a verdict, and the rule or code behind a refusal.
type Ruling struct {
	Verdict journal.Verdict `json:"verdict"`
	Rule    string          `json:"rule,omitempty"`
}

// A judgement is a call's new verdict beside its old one.
type judgement struct {
	decision *eval.Decision
	// now holds the new verdict and its rules.
	now *journal.Entry
	// was is the zero Ruling where there is nothing to compare with.
	was Ruling
	// unsure is set when the two differ, and replaying may be the only cause.
	unsure bool
}

func (j *judgement) differs() bool { return j.was != Ruling{} && j.was.Verdict != j.now.Verdict }

// judge fills in a record's judgement, or drops its call if that is outside the period.
func (o *Options) judge(r *record) {
	if !r.time.IsZero() && (r.time.Before(o.Since) || !o.Until.IsZero() && !r.time.Before(o.Until)) {
		r.call = nil
	}
	if r.call == nil {
		return
	}
	r.decision = o.evaluate(o.Gate, r.call)
	r.now = r.decision.Ruling()
	old := r.entry
	if old == nil || o.IgnoreRecorded {
		old = o.baseline(r.call)
	}
	if old == nil {
		return
	}
	var repeatable bool
	switch r.was, repeatable = beforeExceptions(old); {
	case !r.differs():
	case restsOnHistory(old.Code) || restsOnHistory(r.now.Code):
		r.unsure = true
	case !repeatable && old == r.entry:
		o.settle(r)
	}
}

// settle looks into a verdict that differs from a record which lacks something.
func (o *Options) settle(r *record) {
	// The baseline sees the same arguments, so what differs from it is the policy's doing.
	if old := o.baseline(r.call); old != nil && old.Verdict != r.now.Verdict {
		r.was = rulingOf(old)
		return
	}
	// What stands in for hidden text can trip the gate's own checks, but hardly a rule about tools and paths.
	f := r.decision.Deciding
	written := f != nil && f.Code != call.CodeBuiltIn && f.Source != "built-in"
	r.unsure = r.was.Verdict != journal.Allow || !written
}

// restsOnHistory matches the refusals that depend on what the session had done by then.
func restsOnHistory(code call.Code) bool {
	return code == workflow.CodePrerequisite || code == workflow.CodeNotApproved || code == workflow.CodeOffPlan
}

func (o *Options) baseline(c *call.Call) *journal.Entry {
	if o.Baseline == nil {
		return nil
	}
	return o.evaluate(o.Baseline, c).Ruling()
}

// evaluate gives the gate a copy, which it may still hold after the deadline.
func (o *Options) evaluate(gate *eval.Gate, c *call.Call) *eval.Decision {
	own := *c
	return gate.EvaluateWithin(eval.Budget{Start: time.Now(), Limit: o.Deadline}, eval.Explaining, func() (*call.Call, error) { return &own, nil })
}

func rulingOf(e *journal.Entry) Ruling { return Ruling{e.Verdict, e.Rule()} }

// beforeExceptions returns what the rules said, before any approval or
// fault. repeatable is set if the same rules would say so again in a replay.
func beforeExceptions(e *journal.Entry) (was Ruling, repeatable bool) {
	was, repeatable = rulingOf(e), !e.Redacted && !e.Cut && !eval.Circumstantial(e)
	if e.Faulted {
		was = Ruling{Verdict: journal.Allow}
	}
	for _, f := range e.Findings {
		if approved := journal.Verdict(f.Level); f.Refuses() && was.Verdict.Level() <= call.Ask && approved.Level() > was.Verdict.Level() {
			was = Ruling{approved, f.RuleID}
			// An id of this form may be one of the control plane's register.
			repeatable = repeatable && !strings.HasPrefix(f.RuleID, "sop.")
		}
	}
	return was, repeatable
}
