package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/plans"
)

func newPlanCommand(a *app) *cobra.Command {
	group := newGroup("plan", "Capture and review plans, for plan_approval",
		newPlanCaptureCommand(a), newPlanShowCommand(a),
		newPlanReviewCommand(a, "approve", "Let a session work to its plan", true),
		newPlanReviewCommand(a, "reject", "Refuse a plan, or take back its approval, and tell the agent why", false),
	)
	group.Long = "Capture and review plans, on this machine or on the control plane that it has joined.\n" +
		"Under a plan_approval rule, a session can only read until a person approves its plan."
	return group
}

// joinAgentSession makes a command in an agent's shell a part of that agent's session, unless another is set.
func (s *setup) joinAgentSession() {
	for _, harness := range [...]struct{ name, variable string }{
		{"claude", "CLAUDE_CODE_SESSION_ID"}, {"codex", "CODEX_THREAD_ID"}, {"copilot", "COPILOT_AGENT_SESSION_ID"}, {"opencode", "OPENCODE_SESSION_ID"},
	} {
		if id := os.Getenv(harness.variable); id != "" && cmp.Or(s.config.SessionID, id) == id {
			s.config.SessionID, s.config.Harness = id, cmp.Or(s.config.Harness, harness.name)
		}
	}
}

// planDesk returns the plans for a command that a person waits for, and the session that it runs in.
func (a *app) planDesk() (*plans.Desk, plans.Session, error) {
	s, err := a.setUp()
	if err != nil {
		return nil, plans.Session{}, err
	}
	s.joinAgentSession()
	dir, err := workingDir()
	gate := s.gate()
	desk, session := gate.Plans(), gate.PlanSession(dir)
	desk.Client, session.User = s.desk().Client, userName()
	return desk, session, err
}

func newPlanCaptureCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "capture [FILE]", Short: "Put a session's plan up for review",
		Long: "Put a session's plan up for review. The plan is a list of steps in JSON or YAML, from FILE\n" +
			"or stdin. A step may have a tool, a command, paths, actions and a description.\n\n" +
			"The session is --session-id, or that of the agent whose shell this is. With neither, the\n" +
			"plan is for the calls in this project that have no session id.",
		Example: `  echo '[{"tool":"Edit","paths":["src/"]},{"tool":"Bash","command":"npm test"}]' | intutic-gate plan capture`,
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		desk, session, err := a.planDesk()
		if err != nil {
			return err
		}
		text, err := readPlan(args)
		if err != nil {
			return err
		}
		steps, err := plans.ReadSteps(text)
		if err != nil {
			return err
		}
		p, err := desk.Capture(command.Context(), session, steps)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p)
		}
		printPlan(p)
		fmt.Printf("\nThe plan waits for a review. A person can approve it with `intutic-gate plan approve %s`.\n", call.Printable(cmp.Or(p.ID, "ID")))
		return nil
	}
	return command
}

func readPlan(args []string) ([]byte, error) {
	from := os.Stdin
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	} else if info, err := from.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return nil, usageError{errors.New("give the plan as a file, or on stdin")}
	}
	return io.ReadAll(io.LimitReader(from, plans.MaxBytes+1))
}

func newPlanReviewCommand(a *app, verb, short string, approve bool) *cobra.Command {
	command := &cobra.Command{Use: verb + " ID", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completePlans(!approve)}
	review := &holds.Review{Approve: approve}
	asJSON := addReviewFlags(command, review)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := sign(review); err != nil {
			return err
		}
		desk, _, err := a.planDesk()
		if err != nil {
			return err
		}
		p, err := desk.Review(command.Context(), args[0], *review)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p)
		}
		if printPlan(p); approve {
			fmt.Println("\nTell the agent to go on.")
		}
		return nil
	}
	return command
}
