package team

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// A translation is a policy in the Intutic SDK's formats, which match text.
type translation struct {
	file     *policy.File
	register []controlplane.SOPRule
	// holds are the lines that policy-resolve can carry. Only our own writer puts the others in a snapshot.
	holds, others []controlplane.HoldRule
	records       []controlplane.GateRecord
	gaps          []policy.Problem
}

func translate(f *policy.File) translation {
	t := translation{file: f}
	for _, setting := range f.Levels {
		t.gap(setting.Line, "do not get the level of %q: they have rules of their own in place of the built-in ones", setting.Rules)
	}
	for _, rule := range f.Rules {
		t.addRule(rule)
	}
	for _, rule := range f.Workflow {
		t.addWorkflow(rule)
	}
	for _, e := range f.Exceptions {
		t.gap(e.Line, "do not get this exception to %q: their format has none", e.Rule)
	}
	slices.SortStableFunc(t.gaps, func(a, b policy.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return t
}

func (t *translation) gap(line int, format string, args ...any) {
	t.gaps = append(t.gaps, policy.Problem{File: t.file.Path, Line: line, Message: "Intutic SDK gates " + fmt.Sprintf(format, args...), Warning: true})
}

func (t *translation) addRule(r policy.Rule) {
	missing := func(why string) {
		if r.Level != call.Block || !fitsHookGate(t.file, r) {
			t.gap(r.Line, "do not get the rule %q: %s", ownID(r), why)
		}
	}
	alone := len(r.Tools)+len(r.Paths) == 0 && r.Where == ""
	switch {
	case len(r.Contexts) > 0:
		missing("they know no Kubernetes context")
	case r.Actions != 0 && alone && len(r.Commands) == 0:
		t.addLine(r, "action", " ("+strings.Join(r.Actions.Tokens(), "|")+") ")
	case r.Actions != 0:
		missing("their format cannot join actions with another matcher")
	case len(r.Paths) > 0 && len(r.Commands) > 0:
		missing("they do not know what a command writes")
	default:
		t.addToRegister(r)
		if len(r.Paths) > 0 {
			t.gap(r.Line, "get the rule %q for file tools only: they do not know what a command writes", ownID(r))
		}
		if phrases := phrasesOf(r.Commands); alone && phrases != "" {
			t.addLine(r, "phrase", phrases)
		}
	}
}

func (t *translation) addLine(r policy.Rule, subject, source string) {
	line := controlplane.HoldRule{ID: r.ID, Source: source, Subject: subject, IgnoreCase: true, Severity: r.Level.String(), Reason: r.Reason, Rationale: r.Reason}
	switch r.Level {
	case call.Block, call.Warn:
		t.others = append(t.others, line)
	case call.Ask:
		line.Severity = call.Hold.String()
		fallthrough
	default:
		t.holds = append(t.holds, line)
	}
}

func (t *translation) addToRegister(r policy.Rule) {
	rule := controlplane.SOPRule{ID: ownID(r), Action: "warn", Reason: r.Reason, Revision: r.Revision(), ToolPattern: ".*"}
	if r.Level == call.Block {
		rule.Action = "block"
	} else if r.Level >= call.Ask {
		rule.Action = "require_approval"
	}
	var arguments []string
	switch {
	case len(r.Commands) > 0:
		rule.ToolPattern, arguments = endingIn(shellTools), []string{commandsPattern(r.Commands)}
	case len(r.Paths) > 0:
		rule.ToolPattern, arguments = endingIn(fileChangingTools), []string{pathsPattern(r.Paths)}
	}
	switch {
	case len(r.Tools) > 0 && len(r.Paths) > 0:
		rule.ToolPattern = "^(?=.*" + rule.ToolPattern + ")(?:" + toolsPattern(r.Tools) + ")$"
	case len(r.Tools) > 0 && len(r.Commands) > 0:
		rule.ToolPattern = "^(?:" + toolsPattern(r.Tools) + ")$"
	case len(r.Tools) > 0:
		rule.ToolPattern = "^(" + toolsPattern(r.Tools) + ")$"
	}
	if r.Where != "" {
		arguments = append(arguments, r.Where)
	}
	rule.ArgPattern = allOf(arguments)
	t.register = append(t.register, rule)
}

// phrasesOf returns the examples that can be phrases. One word would match inside any other.
func phrasesOf(examples [][]string) string {
	var phrases []string
	for _, words := range examples {
		phrase := strings.Join(words, " ")
		if len(words) > 1 && !strings.ContainsAny(phrase, `*|~\`) && pattern.CheckSyntax(phrase) == nil && snapshot.CheckPortable(phrase) == nil {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases, "|")
}
