package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"intutic-gate/internal/holds"
)

func newApproveCommand(a *app) *cobra.Command {
	review := &holds.Review{Approve: true}
	command := newReviewCommand(a, review)
	command.Use, command.Short = "approve ID", "Let a held call through when it is retried"
	command.Long = "Let a held call through when it is retried. The approval is for the identical call in the\n" +
		"same folder, with the same cluster and files, and lasts reviewHoldBypassTtlMinutes."
	command.Example = "  intutic-gate decision approve --once 3f9a"
	command.Flags().BoolVar(&review.Once, "once", false, "let one retry through, and no more")
	command.Flags().DurationVar(&review.Lifetime, "for", 0, "end the approval sooner than the policy does")
	return command
}

func newRejectCommand(a *app) *cobra.Command {
	command := newReviewCommand(a, &holds.Review{})
	command.Use, command.Short = "reject ID", "Refuse a held call, and tell the agent why"
	command.Example = "  intutic-gate decision reject 3f9a --reason 'Deploy to staging first'"
	return command
}

func newReviewCommand(a *app, review *holds.Review) *cobra.Command {
	command := &cobra.Command{Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeHolds(false)}
	asJSON := addReviewFlags(command, review)
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("for") && review.Lifetime <= 0 {
			return usageError{errors.New("--for must be a duration above zero, such as 2m")}
		}
		if err := sign(review); err != nil {
			return err
		}
		return a.atDesk(func(desk *holds.Desk) error {
			h, err := desk.Review(command.Context(), args[0], *review)
			if err != nil {
				return err
			}
			return printReview(h, *asJSON)
		})
	}
	return command
}

func addReviewFlags(command *cobra.Command, review *holds.Review) (asJSON *bool) {
	command.Flags().StringVar(&review.Reason, "reason", "", "why; the agent is told the reason for a rejection")
	return addJSONFlag(command)
}

// sign checks a review, and says who gives it.
func sign(review *holds.Review) error {
	if length := utf8.RuneCountInString(review.Reason); length > holds.MaxReason {
		return usageError{fmt.Errorf("--reason has %d characters; shorten it to %d", length, holds.MaxReason)}
	}
	review.Reviewer, review.Environ = userName(), os.Environ()
	return nil
}

func printReview(h *holds.Hold, asJSON bool) error {
	if asJSON {
		return printJSON(h)
	}
	printHold(h)
	switch {
	case h.NoBypass:
		fmt.Println("\nThe approval is recorded, but a retry is held again until an admin sets reviewHoldBypassEnabled for the workspace.")
	case h.Status == holds.Approved:
		fmt.Println("\nA call that waits goes on by itself. Otherwise, tell the agent to retry the identical call.")
	}
	return nil
}

func newDecisionWaitCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "wait ID", Short: "Wait until a hold has been reviewed",
		Long:    "Wait until a hold has been reviewed. The status is 0 if it is approved, and 1 if it is\nrejected, used or expired, or if the time runs out.",
		Example: "  intutic-gate decision wait 3f9a --timeout 10m",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: a.completeHolds(false),
	}
	timeout, asJSON := command.Flags().Duration("timeout", 0, "give up after this long (default: never)"), addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if *timeout < 0 {
			return usageError{errors.New("--timeout cannot be negative")}
		}
		return a.atDesk(func(desk *holds.Desk) error {
			ctx := command.Context()
			h, err := desk.Find(ctx, args[0])
			if err != nil {
				return err
			}
			if *timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, *timeout)
				defer cancel()
			}
			if id := h.ID; h.Status == holds.Pending {
				if h, err = desk.Wait(ctx, id); err != nil {
					return waitFailure(id, *timeout, err)
				}
			}
			if err := printReview(h, *asJSON); err != nil || h.Status == holds.Approved {
				return err
			}
			return exitStatus(exitFailure)
		})
	}
	return command
}
