package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/snapshot"
)

// Reviews are the tools and the action tokens that SOPs hold.
type Reviews struct{ Workspace, Local []string }

const reviewPrefix = "sop.local.review_before."

// ReviewTokens returns the tokens of the review rules among these rule ids.
func ReviewTokens(ruleIDs []string) (tokens []string) {
	for _, id := range ruleIDs {
		if token, ok := strings.CutPrefix(id, reviewPrefix); ok {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// Compile turns the policy into a snapshot. The warnings name what a snapshot cannot carry.
func (p Policy) Compile(reviews Reviews, now time.Time) (draft snapshot.Draft, warnings []string) {
	c := compiler{silent: strings.EqualFold(p.InterventionMode, ModeSilentLog), forOthers: p.TeamPolicy != ""}
	c.Draft = snapshot.Draft{
		Workspace: p.WorkspaceID, Generated: now, Opaque: strings.EqualFold(p.InterventionMode, ModeOpaque),
		Registry: p.MCPRegistry, ShadowAllowlist: c.silent, TeamPolicy: p.TeamPolicy,
	}
	if len(p.AllowedServers) > 0 {
		c.AllowedServers = p.AllowedServers
	}
	if p.SSOGroupPolicy != nil {
		c.SSO = &snapshot.SSO{Policy: *p.SSOGroupPolicy}
		if p.Principal != nil && p.Principal.MemberID != "" {
			c.SSO.Member = &snapshot.SSOMember{MemberID: p.Principal.MemberID, SSOGroups: p.Principal.SSOGroups}
		}
	}
	if n := len(p.DecideRules); n > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the workspace's decide rules (%d) are left out: a model judges them, and this gate has none", n))
	}
	for _, record := range p.GateRecords {
		c.leaveOut(record.Kind+" of "+record.SOPID, c.addRecord(record))
	}
	for _, rule := range p.SOPRules {
		// What our own server's rules lose in translation is for `policy validate` to say.
		if err := c.addSOPRule(rule); rule.Revision == "" {
			c.leaveOut(rule.RuleID(), err)
		}
	}
	c.addReviews(reviews.Workspace)
	for _, rule := range p.HoldRules {
		c.leaveOut(rule.ID, c.addHoldRule(rule))
	}
	c.addSQLDrop(p.SQLDropStrictBlock)
	// This gate reads a project's SOPs itself, and only in that project.
	c.forOthers = true
	c.addReviews(slices.DeleteFunc(slices.Clone(reviews.Local), func(token string) bool { return slices.Contains(reviews.Workspace, token) }))
	return c.Draft, c.warnings
}

type compiler struct {
	snapshot.Draft
	// silent is set for a workspace that only observes.
	silent bool
	// forOthers is set while the lines repeat what this gate has at first hand.
	forOthers bool
	warnings  []string
}

func (c *compiler) leaveOut(what string, why error) {
	if why != nil {
		c.warnings = append(c.warnings, fmt.Sprintf("%.120s is left out: %v", what, why))
	}
}

func (c *compiler) add(line snapshot.Line) {
	if c.silent {
		line.Level = call.Shadow
	}
	if c.forOthers {
		c.ForOthers = append(c.ForOthers, line)
	} else {
		c.Lines = append(c.Lines, line)
	}
}

func (c *compiler) addSOPRule(rule SOPRule) error {
	if rule.Level() == call.Off || rule.Level() == call.Warn && rule.Origin != "guardrail" {
		return nil
	}
	names := strings.TrimPrefix(rule.ToolPattern, "^")
	if !strings.HasSuffix(names, `\$`) {
		names = strings.TrimSuffix(names, "$")
	}
	if err := pattern.CheckSyntax(names); err != nil {
		return fmt.Errorf("its tool pattern is %w", err)
	}
	if err := cmp.Or(snapshot.CheckPortable(names), checkNotCatchAll(names)); err != nil {
		return fmt.Errorf("its tool pattern does not fit a snapshot, as %w; the SOP register still applies it", err)
	}
	c.add(snapshot.Line{ID: rule.RuleID(), Level: rule.Level(), Subject: "tool", Reason: rule.Explanation(), Pattern: " (" + names + ") ", ArgPattern: rule.ArgPattern})
	return nil
}

func checkNotCatchAll(names string) error {
	re := pattern.New(names, false)
	for _, unlike := range [...]string{"Bash", "Write", "mcp__q7__j", "zq9"} {
		if matched, _ := re.Match(context.Background(), pattern.NewText(unlike)); !matched {
			return nil
		}
	}
	return errors.New("it matches every tool")
}

func (c *compiler) addReviews(tokens []string) {
	for _, token := range slices.Compact(slices.Sorted(slices.Values(tokens))) {
		line, err := tokenLine(token)
		if c.leaveOut("review_before "+token, err); err == nil {
			line.ID, line.Level, line.Reason = reviewPrefix+token, call.Hold, "an SOP asks for a review before "+token
			c.add(line)
		}
	}
}

// tokenLine returns the part of a line that matches an action token or a tool's name.
func tokenLine(token string) (snapshot.Line, error) {
	line := snapshot.Line{IgnoreCase: true, Subject: "tool", Pattern: " (" + strings.ReplaceAll(regexp.QuoteMeta(token), `\*`, ".*") + ") "}
	if strings.HasPrefix(strings.ToLower(token), "action:") {
		line.Subject = "action"
	}
	if token == "" || strings.ContainsFunc(token, pattern.IsSpace) || snapshot.CheckPortable(line.Pattern) != nil {
		return line, errors.New("it names no tool or action")
	}
	return line, nil
}

func (c *compiler) addHoldRule(rule HoldRule) error {
	if rule.Source == "" || strings.ContainsAny(rule.Source, "\t\r\n") || pattern.CheckSyntax(rule.Source) != nil {
		return errors.New("its pattern is not valid")
	}
	line := snapshot.Line{ID: rule.ID, Level: call.Hold, IgnoreCase: rule.IgnoreCase, Subject: rule.Subject, Reason: rule.Reason, Pattern: rule.Source}
	if level, _ := call.ParseLevel(rule.Severity); level != call.Off && level != call.Ask {
		line.Level = level
	}
	c.add(line)
	return nil
}

func (c *compiler) addSQLDrop(strict bool) {
	line := snapshot.Line{
		ID: "destructive.sql_drop", Level: call.Warn, IgnoreCase: true, Subject: "phrase",
		Reason: "this drops or empties a table, a schema or a database", Pattern: "drop table|drop database|drop schema|truncate table",
	}
	if strict {
		line.Level = call.Block
	}
	c.add(line)
}
