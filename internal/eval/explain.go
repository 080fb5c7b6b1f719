package eval

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/secrets"
)

// An Explanation is a decision laid out for a person, with credentials redacted.
type Explanation struct {
	// Decision is allow, ask, hold or block.
	Decision string     `json:"decision"`
	Level    call.Level `json:"-"`
	Code     call.Code  `json:"code,omitempty"`
	RuleID   string     `json:"ruleId,omitempty"`
	Reason   string     `json:"reason,omitempty"`
	// Source is where the deciding rule was set.
	Source          string             `json:"source,omitempty"`
	Project         string             `json:"project,omitempty"`
	Snapshot        string             `json:"snapshot,omitempty"`
	SnapshotProblem string             `json:"snapshotProblem,omitempty"`
	Actions         []string           `json:"actions"`
	Programs        []ExplainedProgram `json:"programs"`
	Effects         []ExplainedEffect  `json:"effects"`
	Tiers           []ExplainedTier    `json:"tiers"`
}

// An ExplainedProgram is one program that would run.
type ExplainedProgram struct {
	Argv []string `json:"argv"`
	Dir  string   `json:"dir"`
	// Depth counts the wrappers, shells and scripts around it.
	Depth  int    `json:"depth"`
	Remote string `json:"remote,omitempty"`
	Script string `json:"script,omitempty"`
	// Line and Note are the same for reading.
	Line string `json:"-"`
	Note string `json:"-"`
}

// An ExplainedEffect is one thing that the call would do.
type ExplainedEffect struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// An ExplainedTier is one tier's answer.
type ExplainedTier struct {
	Name     string         `json:"name"`
	Findings []call.Finding `json:"findings"`
	Error    string         `json:"error,omitempty"`
}

// Explain lays the decision out. Under OPAQUE it names no rule, since an agent may ask too.
func (d *Decision) Explain() Explanation {
	v := d.Verdict.Cleaned(secrets.Redact)
	e := Explanation{Decision: "allow", Level: v.Level, Code: v.Code, RuleID: v.RuleID, Reason: v.Reason}
	if !v.Allowed() {
		e.Decision = v.Level.String()
	}
	c := d.Call
	if c == nil {
		return e
	}
	opaque := c.opaque()
	if d.Deciding != nil && !opaque {
		e.Source = d.Deciding.Source
	}
	e.Project, e.Snapshot, e.SnapshotProblem = c.Places.Project, string(c.Snapshot().State()), c.Snapshot().Problem()
	for _, tier := range d.Tiers {
		explained := ExplainedTier{Name: tier.Name}
		if tier.Err != nil {
			explained.Error = secrets.Redact(tier.Err.Error())
		}
		for _, f := range tier.Findings {
			if f.Reason = secrets.Redact(f.Reason); opaque {
				f = call.Finding{Level: f.Level, Code: f.Code, Reason: opaqueReason}
			}
			explained.Findings = append(explained.Findings, f)
		}
		e.Tiers = append(e.Tiers, explained)
	}
	if c.Analysis != nil {
		e.addAnalysis(c.Analysis, c.Dir)
	}
	return e
}

func (e *Explanation) addAnalysis(a *effects.Analysis, dir string) {
	show := func(text string) string { return secrets.Redact(a.Script.Show(text)) }
	e.Actions = a.Actions.Tokens()
	for _, run := range a.Runs {
		p := ExplainedProgram{Dir: show(run.Dir), Line: call.Shorten(show(run.Line()), 200)}
		// Redaction goes by context, such as the flag before a password.
		if line := strings.Join(run.Program.Args, " \x00"); line != "" {
			p.Argv = strings.Split(strings.ReplaceAll(show(line), " \x00", "\x00"), "\x00")
		}
		for parent := run.Parent; parent != nil; parent = parent.Parent {
			p.Depth++
		}
		if run.Dir != dir {
			p.Note += "  in " + p.Dir
		}
		if run.Remote != nil {
			p.Remote = show(run.Remote.Name)
			p.Note += "  on " + p.Remote
		}
		if run.File != nil {
			p.Script = show(strings.TrimSpace(run.File.Path + " " + run.File.Task))
			p.Note += "  from " + p.Script
		}
		if run.Idle {
			p.Note += "  (help or a dry run)"
		}
		e.Programs = append(e.Programs, p)
	}
	for _, effect := range a.Effects {
		e.Effects = append(e.Effects, ExplainedEffect{Kind: string(effect.Kind), Target: show(describe(effect))})
	}
}

func describe(e effects.Effect) string {
	text := cmp.Or(e.Path, e.Detail)
	if e.Kind == effects.Destroy {
		text = strings.TrimSpace(strings.TrimPrefix(string(e.Harm), "destructive.") + " " + cmp.Or(e.Detail, e.Path))
	}
	if e.Tree && (e.Kind == effects.Delete || e.Kind == effects.Permit) {
		text += " and all under it"
	}
	if e.Remote != nil {
		text += ", on " + e.Remote.Name
	}
	if e.IfEmpty {
		text += ", if a variable is empty"
	}
	return text
}
