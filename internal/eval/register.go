package eval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/snapshot"
)

const registerName = "sop-register"

// registerTier applies the control plane's SOP register.
type registerTier struct{ gate *Gate }

func (registerTier) Name() string { return registerName }

func (t registerTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	g, remote := t.gate, &t.gate.config.Remote
	if err := remote.requireSession(c); err != nil || !remote.UseSOPRules || !remote.governs(c) {
		return nil, err
	}
	known := g.knownRegister(c)
	findings, err := known.check(ctx, c)
	if g.isFresh(known) {
		return findings, err
	}
	// Where the rules as last seen would let the call reach the hook gate, both
	// requests share one round trip.
	stopped := err != nil || slices.ContainsFunc(findings, func(f call.Finding) bool { return f.Level >= call.Hold })
	if !known.Asked.IsZero() && !stopped && c.Analysis != nil && c.Analysis.Actions&effects.Deploy == 0 {
		g.askHookGate(ctx, c)
	}
	fetchCtx, cancel := share(ctx, 0.5)
	defer cancel()
	c.remote.register, c.remote.fetched = g.fetchRegister(fetchCtx, remote.Client, known), true
	return c.remote.register.check(ctx, c)
}

// check returns a finding for each rule that matches, in the register's order.
func (r *register) check(ctx context.Context, c *Call) ([]call.Finding, error) {
	if len(r.Rules) == 0 {
		return nil, nil
	}
	var names []*pattern.Text
	for _, name := range c.Names() {
		names = append(names, pattern.NewText(name))
	}
	input := []*pattern.Text{pattern.NewText(c.Serialised())}
	var findings []call.Finding
	for _, rule := range r.Rules {
		if rule.ArgPattern != "" && pattern.Excludes(rule.ArgPattern, false, input[0]) {
			continue
		}
		matched, err := r.matches(ctx, rule.ToolPattern, names)
		if matched && c.hasAtFirstHand(rule) {
			continue
		}
		if matched && rule.ArgPattern != "" {
			matched, err = r.matches(ctx, rule.ArgPattern, input)
		}
		if err != nil {
			if !c.opaque() {
				err = pattern.InRule(err, rule.RuleID())
			}
			return findings, err
		}
		if matched {
			findings = append(findings, registerFinding(rule))
		}
	}
	return findings, nil
}

// matches is false for a source that does not compile, which is reported when it is fetched.
func (r *register) matches(ctx context.Context, source string, texts []*pattern.Text) (bool, error) {
	for _, text := range texts {
		if pattern.Excludes(source, false, text) {
			continue
		}
		re, _ := r.compiled.LoadOrStore(source, pattern.New(source, false))
		matched, err := re.(*pattern.Regexp).Match(ctx, text)
		if matched || err != nil && !errors.As(err, new(*pattern.SyntaxError)) {
			return matched, err
		}
	}
	return false, nil
}

func registerFinding(rule controlplane.SOPRule) call.Finding {
	f := call.Finding{Level: rule.Level(), Code: call.CodeHeld, RuleID: rule.RuleID(), Reason: rule.Explanation(), Source: registerName}
	if f.Level != call.Hold {
		f.Code, f.Reason = controlplane.CodeSOPRule, "[sop:"+rule.ID+"] "+f.Reason
	}
	return f
}

// brokenRules names the rules that are skipped because a pattern does not compile.
func (r *register) brokenRules() (ids []string) {
	for _, rule := range r.Rules {
		if cmp.Or(pattern.CheckSyntax(rule.ToolPattern), pattern.CheckSyntax(rule.ArgPattern)) != nil {
			ids = append(ids, rule.RuleID())
		}
	}
	return ids
}

// remoteOpaque reports whether the control plane asks for OPAQUE refusals where no snapshot does.
func (g *Gate) remoteOpaque(c *Call) bool {
	remote := &g.config.Remote
	return remote.Client != nil && remote.UseSOPRules && c.Snapshot().State() == snapshot.Absent &&
		strings.EqualFold(g.knownRegister(c).Mode, controlplane.ModeOpaque)
}
