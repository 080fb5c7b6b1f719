package eval

import (
	"cmp"
	"context"
	"sync"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

type journalState struct {
	once   sync.Once
	writer *journal.Writer
}

func (s *journalState) close() error {
	if s.once.Do(func() {}); s.writer == nil {
		return nil
	}
	return s.writer.Close()
}

// record writes the decision to the journal. A failure changes no verdict: doctor reports it.
func (g *Gate) record(_ context.Context, d *Decision) {
	if g.config.StateDir == "" || d.Call != nil && d.Call.Tool == "" {
		return // an event that is not about a tool
	}
	state := &g.journal
	if state.once.Do(func() { state.writer = journal.NewWriter(journal.Dir(g.config.StateDir)) }); state.writer != nil {
		_ = state.writer.Append(g.entry(d))
	}
}

// Bounds on the parts of an entry, in bytes or items.
const (
	longestName   = 256
	longestText   = 2 << 10
	mostListItems = 16
)

// Ruling returns an entry that holds only the verdict and the rules behind it.
func (d *Decision) Ruling() *journal.Entry {
	v := d.Verdict
	e := &journal.Entry{Verdict: journal.VerdictOf(v), Code: v.Code, RuleID: v.RuleID, Reason: v.Reason}
	if f := d.Deciding; f != nil && !v.Allowed() {
		e.RuleID, e.Source, e.Reason = cmp.Or(f.RuleID, v.RuleID), f.Source, f.Reason
	}
	e.RuleID, e.Source, e.Reason = journal.Clean(e.RuleID, longestName), journal.Clean(e.Source, longestText), journal.Clean(e.Reason, longestText)
	for _, tier := range d.Tiers {
		for i := range tier.Findings {
			if f := &tier.Findings[i]; f != d.Deciding && f.Level != call.Off && len(e.Findings) < mostListItems {
				e.Findings = append(e.Findings, journal.Finding{RuleID: journal.Clean(cmp.Or(f.RuleID, string(f.Code)), longestName), Level: f.Level.String()})
			}
		}
	}
	return e
}

// Circumstantial reports whether a recorded refusal rested on more than the
// call and the files here: on the control plane, or on a fault of the gate's.
func Circumstantial(e *journal.Entry) bool {
	switch e.Code {
	case "", call.CodeUnreadable:
		return false
	case call.CodeSnapshotUnverified:
		return true
	}
	// Only a failure has neither a rule nor a source.
	return e.Source == registerName || e.Source == hookGateName || e.Source == "" && e.RuleID == "" && !e.Faulted
}

func (g *Gate) entry(d *Decision) *journal.Entry {
	e, v := d.Ruling(), d.Verdict
	e.ID, e.HoldID, e.IncidentID, e.Faulted = v.DecisionID, v.HoldID, v.IncidentID, d.Verdict.Injected
	e.Time, e.Harness, e.Session = g.config.Now(), g.config.Harness, g.config.SessionID
	if !d.Started.IsZero() {
		e.Micros = time.Since(d.Started).Microseconds()
	}
	if d.Call != nil {
		d.describeCall(e)
	}
	for _, name := range [...]*string{&e.Harness, &e.Session, &e.UseID, &e.Tool, &e.ID, &e.HoldID, &e.IncidentID} {
		*name = journal.Clean(*name, longestName)
	}
	e.Project, e.Dir = journal.Clean(e.Project, longestText), journal.Clean(e.Dir, longestText)
	return e
}

func (d *Decision) describeCall(e *journal.Entry) {
	c := d.Call
	e.Harness, e.Session, e.UseID, e.Project, e.Dir, e.Tool = c.Harness, c.SessionID, c.UseID, c.Places.Project, c.Dir, c.Tool
	if c.Ran {
		// Its arguments were recorded when it was judged, and only then is it known which are secret.
		e.Verdict, e.Result = journal.Ran, journal.Result{Status: c.Outcome.Status.String(), ExitCode: c.Outcome.ExitCode}
		if c.Outcome.Output != "" {
			e.Result.Output = journal.Digest(c.Outcome.Output)
		}
		return
	}
	e.InOwnDir, e.CanAsk = c.InOwnDir, c.CanAsk
	for _, alias := range c.Aliases[:min(len(c.Aliases), mostListItems)] {
		e.Aliases = append(e.Aliases, journal.Clean(alias, longestName))
	}
	for _, r := range c.Readings[:min(len(c.Readings), mostListItems)] {
		r.Server, r.Tool = journal.Clean(r.Server, longestName), journal.Clean(r.Tool, longestName)
		e.Readings = append(e.Readings, journal.Reading(r))
	}
	if c.Analysis != nil {
		e.Actions = c.Analysis.Actions.Tokens()
	}
	e.Binding, e.PassableRules = d.Passable()
	for _, approval := range d.Approvals() {
		e.Approvals = append(e.Approvals, approval.ID)
	}
	arguments := d.Arguments()
	e.Input, e.Redacted, e.Cut = arguments.JSON, arguments.Redacted, arguments.Cut
}

// Arguments returns the call's arguments, fit to be stored and sent. They are
// empty where the call could not be read.
func (d *Decision) Arguments() journal.Arguments {
	c := d.Call
	if c == nil {
		return journal.Arguments{}
	}
	if d.arguments == nil {
		analysis := c.Analysis
		if d.Failure != nil {
			analysis = nil // it may have stopped short of a write to a secret file
		}
		d.arguments = new(journal.Redacted(c.Call, c.Request, analysis))
	}
	return *d.arguments
}
