package cmd

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/journal"
)

func newAllowOnceCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "allow-once DECISION_ID", Short: "Let one blocked call through",
		Long: "Let one retry of a blocked call through, within reviewHoldBypassTtlMinutes. It works for a\n" +
			"built-in rule other than self, a rule in a policy file, and the image check.\n\n" +
			"The id is the refusal's decisionId, which `intutic-gate log` shows too.",
		Example: "  intutic-gate decision allow-once d_3f9a",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: a.completeBlocks,
	}
	review := &holds.Review{}
	asJSON := addReviewFlags(command, review)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := sign(review); err != nil {
			return err
		}
		s, err := a.setUp()
		if err != nil {
			return err
		}
		entry, err := journal.Find(journal.Dir(s.config.StateDir), args[0])
		if err != nil {
			if strings.HasPrefix(args[0], "hold_") {
				return fmt.Errorf("%s is a hold; use `intutic-gate decision approve %[1]s`", args[0])
			}
			return err
		}
		if err := checkPassable(entry); err != nil {
			return err
		}
		if review.Lifetime, err = s.gate().ApprovalTTL(entry.Dir, entry.Project); err != nil {
			return err
		}
		desk := s.desk()
		defer desk.Close()
		pass, err := desk.AllowOnce(command.Context(), blockOf(entry), *review)
		if err != nil {
			return err
		}
		return printReview(pass, *asJSON)
	}
	return command
}

func checkPassable(e *journal.Entry) error {
	switch {
	case e.Binding != "" && len(e.PassableRules) > 0:
		return nil
	case e.HoldID != "":
		return fmt.Errorf("%s was held, not blocked; use `intutic-gate decision approve %s`", e.ID, e.HoldID)
	case e.Verdict != journal.Block:
		return fmt.Errorf("%s was not blocked (its verdict is %s), so there is nothing to allow", e.ID, e.Verdict)
	}
	return fmt.Errorf("%s, blocked by %s, cannot be let through: no call can that a self, snapshot or control-plane rule or the MCP registry refuses, "+
		"or that the gate could not judge; run it yourself, or have the rule changed", e.ID, cmp.Or(e.RuleID, string(e.Code)))
}

func blockOf(e *journal.Entry) holds.Block {
	return holds.Block{DecisionID: e.ID, Binding: e.Binding, RuleIDs: e.PassableRules, Request: holds.Request{
		Reason: e.Reason, Tool: e.Tool, Input: e.Input, Dir: e.Dir, User: userName(), Harness: e.Harness, SessionID: e.Session,
	}}
}

// completeBlocks offers the last day's blocks that a person may let through.
func (a *app) completeBlocks(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	const most, directive = 20, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	s, err := a.setUp()
	if err != nil || len(args) > 0 {
		return nil, directive
	}
	view, err := journal.Open(journal.Dir(s.config.StateDir))
	if err != nil {
		return nil, directive
	}
	defer view.Close()
	for e := range view.Newest(journal.Filter{Since: time.Now().Add(-24 * time.Hour), Verdicts: []journal.Verdict{journal.Block}}) {
		if checkPassable(e) == nil && strings.HasPrefix(e.ID, typed) {
			ids = append(ids, cobra.CompletionWithDesc(call.Printable(e.ID), call.Printable(summary(blockOf(e).Request))))
		}
		if len(ids) == most {
			break
		}
	}
	return ids, directive
}
