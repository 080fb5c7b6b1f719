package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/spool"
)

// Spool returns the events that wait for the control plane; nil if there is none.
func (g *Gate) Spool() *spool.Spool {
	if client := g.config.Remote.Client; client != nil {
		return spool.Open(g.config.StateDir, client.Account())
	}
	return nil
}

// reportBypass has Commit tell the control plane that an approval let the call past a rule.
func (g *Gate) reportBypass(c *Call, ruleID, approver, holdID string) {
	c.remote.bypasses = append(c.remote.bypasses, fmt.Sprintf("approved by %s in %s [%s]", cmp.Or(approver, "a reviewer"), holdID, ruleID))
}

// report spools the decision's events. Nothing that goes wrong here changes the verdict.
func (g *Gate) report(_ context.Context, d *Decision) {
	remote, c := &g.config.Remote, d.Call
	if remote.Client == nil || c != nil && (c.Ran || c.Tool == "") {
		return
	}
	r := &reporter{decision: d, spool: g.Spool(), account: remote.Client.Account(), now: g.config.Now()}
	r.tool, r.session, r.harness = "unknown", g.config.SessionID, g.config.Harness
	if c != nil {
		r.tool, r.session, r.harness = wireName(c), c.SessionID, c.Harness
		if c.remote.fetched {
			_ = g.keepRegister(c.remote.register)
		}
		r.addHealth(c)
		if g.config.SkipDestructive && slices.ContainsFunc(d.Tiers, func(t TierResult) bool { return t.Name == rulesTier{}.Name() }) {
			r.add(controlplane.Event{Event: controlplane.GuardsDisabled, Reason: "INTUTIC_GUARD_DISABLE=1 skips the destructive.* rules"})
		}
		r.addAdvisories(c)
		for _, reason := range c.remote.bypasses {
			r.add(controlplane.Event{Event: controlplane.BypassUsed, Reason: reason})
		}
	}
	r.addOutcome(remote)
	if len(r.events) > 0 {
		_ = r.spool.Append(r.events...)
		if remote.StartCourier != nil && r.spool.NeedsCourier() {
			_ = remote.StartCourier() // the next call tries again
		}
	}
	if remote.StartRefresh != nil && r.spool.Due(refreshTopic, refreshPeriod, r.now) {
		_ = remote.StartRefresh() // the policy stays as it is for another period
	}
}

// A reporter makes one decision's events.
type reporter struct {
	decision               *Decision
	spool                  *spool.Spool
	account                controlplane.Account
	now                    time.Time
	tool, session, harness string
	events                 []jsontext.Value
}

// add completes an event, and redacts all of it but the arguments, which come redacted.
func (r *reporter) add(e controlplane.Event) {
	// Servers take 128 and 512 characters. These are bytes, less room for the mark of a cut.
	const longestName, longestText = 112, 496
	e.EventID, e.GateSource, e.Timestamp, e.WorkspaceID = call.RandomHex(16), "sdk", controlplane.Time(r.now), r.account.WorkspaceID
	e.SessionID, e.HarnessType = controlplane.WireID(r.session), harnessType(r.harness)
	e.ToolName, e.FilePath = journal.Clean(cmp.Or(e.ToolName, r.tool), longestName), journal.Clean(e.FilePath, longestText)
	// A server reads the rule id at the end, so the cut comes before it.
	reason, ruleID := e.Reason, ""
	if at := strings.LastIndex(reason, " ["); at >= 0 && len(reason)-at < longestText/2 {
		reason, ruleID = reason[:at], journal.Clean(reason[at:], longestText/2)
	}
	e.Reason = journal.Clean(reason, longestText-len(ruleID)) + ruleID
	if text, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err == nil {
		r.events = append(r.events, jsontext.Value(r.account.WithoutKey(string(text))))
	}
}

func (r *reporter) addAdvisories(c *Call) {
	var seen []string
	for _, f := range r.decision.Advisories() {
		// The snapshot and the register may both hold a rule. An outage is not news to the control plane.
		if f.RuleID != "" && slices.Contains(seen, f.RuleID) || f.Source == hookGateName && c.remote.unchecked {
			continue
		}
		seen = append(seen, f.RuleID)
		event := controlplane.Event{Event: controlplane.ToolWouldBlock, Reason: reportedReason(f), ToolInput: r.decision.Arguments().JSON}
		if f.Level == call.Warn {
			event.Event = controlplane.ToolFlagged
			if verb := firstWord(c); verb != "" && f.Source != registerName {
				event.Reason += " verb=" + verb
			}
		}
		r.add(event)
	}
}

// firstWord returns the command's first word, up to where a value might begin.
func firstWord(c *Call) string {
	const longestWord = 64
	if len(c.Request.Commands) == 0 {
		return ""
	}
	word := strings.TrimSpace(c.Request.Commands[0].Line)
	if end := strings.IndexAny(word, " \t\r\n='\""); end >= 0 {
		word = word[:end]
	}
	return journal.Clean(word, longestWord)
}

// addOutcome reports what the tiers decided. A chaos fault, which only the verdict shows, is not reported.
func (r *reporter) addOutcome(remote *Remote) {
	d, c := r.decision, r.decision.Call
	event := controlplane.Event{Event: controlplane.ToolBlocked, Reason: d.Verdict.Reason}
	switch {
	case d.Verdict.Allowed() || d.Deciding == nil && d.Failure == nil:
		if c == nil || !remote.governs(c) {
			return
		}
		event = controlplane.Event{Event: controlplane.ToolAllowed}
	case d.Deciding != nil:
		if event.Reason = reportedReason(*d.Deciding); d.Verdict.Level < call.Block {
			event.Event = controlplane.ToolHeld
		}
	}
	if c != nil && d.Verdict.Code != call.CodeTooLarge {
		event.ToolInput, event.GateDecisionID = d.Arguments().JSON, c.remote.answer.DecisionID
		if len(c.Request.Files) > 0 {
			event.FilePath = c.Request.Files[0].Path
		}
	}
	r.add(event)
}

// reportedReason is the rule's own reason with its id, even under OPAQUE.
func reportedReason(f call.Finding) string { return withRuleID(f.Reason, f.RuleID) }
