package cmd

import (
	"cmp"
	"context"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/holds"
)

func newDecisionCommand(a *app) *cobra.Command {
	group := newGroup("decision", "Review held calls",
		newDecisionListCommand(a), newDecisionShowCommand(a), newApproveCommand(a), newRejectCommand(a), newDecisionWaitCommand(a), newAllowOnceCommand(a),
	)
	group.Long = "Review held calls, on this machine or on the control plane that it has joined.\n\n" +
		"An id may be shortened to the start of any of its parts, four characters or more."
	return group
}

func userName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))
}

// desk returns the holds, for a command that a person waits for.
func (s *setup) desk() *holds.Desk {
	desk := &holds.Desk{Dir: eval.HoldsDir(s.config.StateDir), Now: time.Now}
	if s.config.Remote.Client != nil {
		desk.Client, _ = s.controlPlane() // its one error is that there is none
	}
	return desk
}

func (a *app) atDesk(work func(*holds.Desk) error) error {
	s, err := a.setUp()
	if err != nil {
		return err
	}
	desk := s.desk()
	defer desk.Close()
	return work(desk)
}

// completeHolds offers the ids of the holds that wait, or of all.
func (a *app) completeHolds(all bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		const patience = 2 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_ = a.atDesk(func(desk *holds.Desk) error { // a shell has nowhere to show an error
			list, err := desk.List(ctx, all)
			for _, h := range list {
				if len(args) == 0 && strings.HasPrefix(h.ID, typed) {
					ids = append(ids, cobra.CompletionWithDesc(call.Printable(h.ID), call.Printable(summary(h.Request))))
				}
			}
			return err
		})
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
