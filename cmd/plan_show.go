package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/plans"
)

func newPlanShowCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show [ID]", Aliases: []string{"list"}, Short: "Show a plan, or list those that wait",
		Long: "Show a plan in full. With no ID, show the session's if there is a session id, and\notherwise list the plans that wait for a review.",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completePlans(true),
	}
	all, asJSON := command.Flags().Bool("all", false, "list every session's plans, reviewed ones too"), addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		desk, session, err := a.planDesk()
		if err != nil {
			return err
		}
		if len(args) > 0 {
			return showPlan(command.Context(), desk, args[0], *asJSON)
		}
		var found []*plans.Plan
		ofSession := session.ID != "" && !*all
		if ofSession {
			found, err = desk.OfSession(command.Context(), session)
		} else {
			found, err = desk.List(command.Context(), *all)
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(found)
		case len(found) == 0 && (ofSession || *all):
			fmt.Println("No plan has been captured.")
		case len(found) == 0:
			fmt.Println("No plan is waiting for a review.")
		case ofSession:
			for i, p := range found {
				fmt.Print(strings.Repeat("\n", min(i, 1)))
				printPlan(p)
			}
		default:
			printPlans(found)
		}
		return nil
	}
	return command
}

func showPlan(ctx context.Context, desk *plans.Desk, id string, asJSON bool) error {
	p, err := desk.Find(ctx, id)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(p)
	}
	printPlan(p)
	return nil
}

func printPlans(list []*plans.Plan) {
	var rows [][]string
	for _, p := range list {
		rows = append(rows, []string{
			p.ID, p.Status(), age(p.CreatedAt.Std()), cmp.Or(p.CreatedBy, "-"), cmp.Or(call.Shorten(p.SessionID, 36), "-"), cmp.Or(p.Dir, "-"), strconv.Itoa(len(p.Steps)),
		})
	}
	printTable([]string{"ID", "STATUS", "AGE", "ASKED BY", "SESSION", "FOLDER", "STEPS"}, rows)
}

func printPlan(p *plans.Plan) {
	status := p.Status()
	if reviewer := cmp.Or(p.RejectedBy, p.ApprovedBy); reviewer != "" && status != "ended" {
		status += " by " + reviewer
	}
	printField("Plan", p.ID)
	printField("Status", status)
	printField("Review note", p.Rationale)
	printField("Asked by", p.CreatedBy)
	printField("Session", p.SessionID)
	printField("Asked", localTime(p.CreatedAt.Std()))
	printField("Folder", p.Dir)
	for i, step := range p.Steps {
		fmt.Println(bold(fmt.Sprint("Step ", i+1)))
		printArguments(step)
	}
}

// completePlans offers the ids of the plans that wait, or of all.
func (a *app) completePlans(all bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		const patience = 2 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if desk, _, err := a.planDesk(); err == nil && len(args) == 0 {
			list, _ := desk.List(ctx, all) // a shell has nowhere to show an error
			for _, p := range list {
				if strings.HasPrefix(p.ID, typed) {
					ids = append(ids, cobra.CompletionWithDesc(call.Printable(p.ID), call.Printable(p.Status()+" "+cmp.Or(p.Dir, p.SessionID))))
				}
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
