package eval

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"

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
	var findings []call.Finding
	for _, hit := range builtin.Check(builtin.Subject{Call: c.Call, Analysis: c.Analysis, Places: c.Places, GateFiles: c.gateFiles()}) {
		if skipDestructive && strings.HasPrefix(hit.Finding.RuleID, "destructive.") {
			continue
		}
		if f := c.Policy.Adjust(hit.Finding, hit.Run); f.Level != call.Off {
			findings = append(findings, f)
		}
	}
	local, localErr := c.Policy.Check(ctx, policy.Subject{Call: c.Call, Tools: c.Names(), Analysis: c.Analysis})
	team, teamErr := c.Snapshot().CheckRules(ctx, c.snapshotSubject(skipDestructive))
	return slices.Concat(findings, local, team), cmp.Or(localErr, teamErr)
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
