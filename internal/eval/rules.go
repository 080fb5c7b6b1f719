package eval

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// rulesTier works out what the call would do, and applies the built-in rules,
// the policy files and the snapshot's rule lines, in that order.
type rulesTier struct{ gate *Gate }

func (rulesTier) Name() string { return "rules" }

func (t rulesTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	if err := c.analyse(); err != nil {
		return nil, err
	}
	skipDestructive := t.gate.config.SkipDestructive
	subject := c.policySubject()
	findings := builtin.Check(builtin.Subject{
		Call: c.Call, Analysis: c.Analysis, Places: c.Places, GateFiles: c.gateFiles(),
		Level: func(id string, e *effects.Effect) (call.Level, string) {
			if skipDestructive && strings.HasPrefix(id, "destructive.") && !c.Policy.Pins(id) {
				return call.Off, ""
			}
			return c.Policy.LevelFor(subject, id, policy.Cause{Run: e.Run, Target: e.Target})
		},
	})
	local, localErr := c.Policy.Check(ctx, subject)
	team, teamErr := c.Snapshot().CheckRules(ctx, c.snapshotSubject(skipDestructive))
	return slices.Concat(findings, local, team), cmp.Or(localErr, teamErr)
}

func (c *Call) policySubject() *policy.Subject {
	return &policy.Subject{Call: c.Call, Tools: c.Names(), Analysis: c.Analysis, Places: c.Places}
}

// adjust lowers another tier's finding to the level that the policy gives its rule for this run.
func (c *Call) adjust(f call.Finding, run *effects.Run) call.Finding {
	if level, source := c.Policy.LevelFor(c.policySubject(), f.RuleID, policy.Cause{Run: run}); level < f.Level {
		f.Level, f.Source = level, source
	}
	return f
}

func (c *Call) snapshotSubject(skipDestructive bool) snapshot.Subject {
	subject := snapshot.Subject{Tools: c.Names(), Input: c.Serialised, SkipDestructive: skipDestructive, Actions: c.Analysis.Actions.Tokens()}
	for _, command := range c.Request.Commands {
		subject.Commands = append(subject.Commands, command.Line)
	}
	// A path is matched as given and as cleaned, so that "a//b" or "x/../a/b" hides nothing.
	for _, file := range c.Request.Files {
		for _, target := range [...]string{file.Path, file.To} {
			if target != "" {
				subject.Targets = append(subject.Targets, target, path.Clean(target))
			}
		}
	}
	return subject
}
