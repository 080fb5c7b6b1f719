package workflow

import (
	"context"
	"slices"
	"sync"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

// A Subject is a call with what it would do.
type Subject struct {
	Call     *call.Call
	Request  call.Request
	Analysis *effects.Analysis
	Places   *place.Map
	Now      time.Time
}

// A Session is what came before the call. Each part is asked for only if a rule needs it.
type Session struct {
	Log Log
	// Plan is nil where plans are left out of account.
	Plan func() Standing
}

// Check returns a finding for each rule that the call breaks: those that block,
// then those that only report. These rules always fail closed.
func Check(ctx context.Context, sets []Set, s *Subject, session Session) []call.Finding {
	if session.Plan != nil {
		session.Plan = sync.OnceValue(session.Plan)
	}
	var findings []call.Finding
	add := func(rule Sourced, f *call.Finding) {
		if f != nil {
			f.Level, f.RuleID, f.Source = rule.Level, rule.ID(), rule.Source
			findings = append(findings, *f)
		}
	}
	for _, level := range [...]call.Level{call.Block, call.Shadow} {
		for _, set := range sets {
			if rules := set.only(PlanApproval, level); len(rules) > 0 {
				rule := rules[max(slices.IndexFunc(rules, func(r Sourced) bool { return r.Strict }), 0)]
				add(rule, s.checkPlan(rule.Rule, session))
			}
		}
		for _, set := range sets {
			for _, rule := range set.only(RequiresBefore, level) {
				add(rule, s.checkPrerequisite(ctx, rule.Rule, session.Log))
			}
		}
		for _, set := range sets {
			if rules := set.only(ScopePaths, level); len(rules) > 0 {
				add(rules[0], s.checkScope(s.Places.FromHost(set.Root), rules))
			}
		}
	}
	return findings
}

func (set Set) only(kind Kind, level call.Level) []Sourced {
	var rules []Sourced
	for _, rule := range set.Rules {
		if rule.Kind == kind && rule.Level == level {
			rules = append(rules, rule)
		}
	}
	return rules
}

// WatchTests reports whether a rule needs to know how test runs end.
func WatchTests(sets []Set) bool {
	return slices.ContainsFunc(sets, func(set Set) bool {
		return slices.ContainsFunc(set.Rules, func(rule Sourced) bool { return rule.Kind == RequiresBefore })
	})
}
