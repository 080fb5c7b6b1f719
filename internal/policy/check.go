package policy

import (
	"context"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A Subject is a call as rules see it.
type Subject struct {
	Call     *call.Call
	Tools    []string
	Analysis *effects.Analysis
	Places   *place.Map

	// These are worked out when a rule first needs them.
	input   *pattern.Text
	byName  map[string][]*effects.Run
	runs    map[*shell.Program]*effects.Run
	changes []change
	rootsOf map[string][]string
}

// A Cause is the part of a call that a rule objects to.
type Cause struct {
	// Run is nil for a file tool, and for the call as a whole.
	Run *effects.Run
	// Target has no path where the objection is not about one.
	Target effects.Target
}

// Check returns a finding for each rule that matches. An error means that a rule
// could not be judged in time, and the call must be refused.
func (p *Policy) Check(ctx context.Context, s *Subject) ([]call.Finding, error) {
	var findings []call.Finding
	for _, f := range p.Files {
		for i := range f.Rules {
			rule := &f.Rules[i]
			if len(rule.Tools) > 0 && !fitsTool(rule.Tools, s.Tools) {
				continue
			}
			cause, found := s.find(f, &rule.Match, func(c Cause) bool { return !p.exceptsFrom(f, s, rule.ID, c) })
			if found && rule.Where != "" {
				var err error
				if found, err = s.hasInput(ctx, f, rule.Where); err != nil {
					return findings, pattern.InRule(err, rule.ID)
				}
			}
			if found {
				findings = append(findings, s.finding(f, rule, cause))
			}
		}
	}
	return findings, nil
}

func (s *Subject) finding(f *File, rule *Rule, cause Cause) call.Finding {
	finding := call.Finding{Level: rule.Level, Code: CodeRule, RuleID: rule.ID, Reason: rule.Reason, Source: f.Source(rule.Line)}
	if f.teams {
		finding.Code = call.CodeSnapshot
	}
	if cause.Target.Path != "" {
		finding.Scope.Paths = []string{s.Analysis.Script.Show(cause.Target.Path)}
	}
	return finding
}

// find returns the first part of the call that fits all of m's matchers on programs and files, and that counts.
func (s *Subject) find(f *File, m *Match, counts func(Cause) bool) (Cause, bool) {
	if m.Actions != 0 && m.Actions&s.Analysis.Actions == 0 || len(m.Commands) > 0 && !s.mayRun(m.Commands) {
		return Cause{}, false
	}
	switch {
	case len(m.Paths) > 0:
		for _, c := range s.changed() {
			if s.protects(f, m.Paths, c) && s.fitsRun(m, c.Run) && counts(c.Cause) {
				return c.Cause, true
			}
		}
		return Cause{}, false
	case m.concernsPrograms() && len(s.Analysis.Runs) > 0:
		var ofRuns effects.Actions
		for _, run := range s.Analysis.Runs {
			if ofRuns |= run.Actions; s.fitsRun(m, run) && counts(Cause{Run: run}) {
				return Cause{Run: run}, true
			}
		}
		if m.Actions&s.Analysis.Actions&^ofRuns == 0 {
			return Cause{}, false
		}
	}
	// A declared tool has actions, and no program.
	return Cause{}, len(m.Commands)+len(m.Contexts) == 0 && counts(Cause{})
}

func (s *Subject) fitsRun(m *Match, run *effects.Run) bool {
	if run == nil {
		return len(m.Commands)+len(m.Contexts) == 0
	}
	if m.Actions != 0 && m.Actions&run.Actions == 0 {
		return false
	}
	if len(m.Contexts) > 0 {
		// A context that cannot be known may be the one meant.
		if run.Idle || !run.IsKubernetes() || run.KubeContext() != "" && !fitsAny(m.Contexts, run.KubeContext()) {
			return false
		}
	}
	return len(m.Commands) == 0 || s.isOrIsStartedBy(run, m.Commands, false)
}

// mayRun reports whether any program has the name of one of the examples. Most rules end here.
func (s *Subject) mayRun(examples [][]string) bool {
	if s.byName == nil {
		s.byName = map[string][]*effects.Run{}
		for _, run := range s.Analysis.Runs {
			if len(run.Program.Args) > 0 {
				name := family(run.Name())
				s.byName[name] = append(s.byName[name], run)
			}
		}
	}
	return slices.ContainsFunc(examples, func(example []string) bool {
		_, words := splitAssignments(example)
		return strings.Contains(words[0], "*") || slices.ContainsFunc(s.byName[family(shell.ProgramName(words[0]))], func(run *effects.Run) bool {
			return s.resembles(run, example, false)
		})
	})
}

// isOrIsStartedBy reports whether the run, or a script or wrapper around it, is one of the examples.
func (s *Subject) isOrIsStartedBy(run *effects.Run, examples [][]string, exact bool) bool {
	for ; run != nil; run = s.parent(run) {
		if slices.ContainsFunc(examples, func(example []string) bool { return s.resembles(run, example, exact) }) {
			return true
		}
	}
	return false
}

func (s *Subject) parent(run *effects.Run) *effects.Run {
	if run.Parent != nil && s.runs == nil {
		s.runs = make(map[*shell.Program]*effects.Run, len(s.Analysis.Runs))
		for _, run := range s.Analysis.Runs {
			s.runs[run.Program] = run
		}
	}
	return s.runs[run.Parent]
}

func (s *Subject) resembles(run *effects.Run, example []string, exact bool) bool {
	assignments, words := splitAssignments(example)
	for _, assignment := range assignments {
		name, want, _ := strings.Cut(assignment, "=")
		if value, set := run.Getenv(name); !set || !argv.Wildcard(want, value) {
			return false
		}
	}
	// A wildcard in an exception stands neither for a way out of its folder nor for what cannot be known.
	if exact && slices.ContainsFunc(words, place.HasGlob) && slices.ContainsFunc(run.Args.Operands, func(operand string) bool {
		return shell.HasUnknown(operand) || strings.Contains(operand+"/", "/../")
	}) {
		return false
	}
	if slices.ContainsFunc(words, startsAtHome) {
		words = slices.Clone(words)
		for i, word := range words {
			if startsAtHome(word) {
				words[i] = s.Places.Home + word[1:]
			}
		}
	}
	if run.Resembles(words, exact) {
		return true
	}
	if exact || len(run.Program.Args) == 0 {
		return false
	}
	respelt := respell(words, run)
	return !slices.Equal(respelt, words) && run.Resembles(respelt, false)
}

func startsAtHome(word string) bool { return word == "~" || strings.HasPrefix(word, "~/") }

// hasInput matches a pattern against the arguments. A shell call's description
// is left out: a model words it freely, and could so trip or dodge a pattern.
func (s *Subject) hasInput(ctx context.Context, f *File, where string) (bool, error) {
	if s.input == nil {
		input := s.Call.Input
		if len(s.Analysis.Runs) == 0 || input.Get("description") == nil {
			s.input = pattern.NewText(s.Call.Serialised())
		} else {
			var members []call.Value
			for member := range input.Items() {
				if member.Name() != "description" {
					members = append(members, *member)
				}
			}
			s.input = pattern.NewText(string(call.NewObject(members...).AppendJSON(nil)))
		}
	}
	if kept := f.patterns[where]; kept != nil {
		return kept.Match(ctx, s.input)
	}
	if pattern.Excludes(where, false, s.input) {
		return false, nil
	}
	return pattern.New(where, false).Match(ctx, s.input)
}

func fitsTool(wildcards, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fitsAny(wildcards, strings.ToLower(name)) })
}

func fitsAny(wildcards []string, word string) bool {
	return slices.ContainsFunc(wildcards, func(wildcard string) bool { return argv.Wildcard(wildcard, word) })
}
