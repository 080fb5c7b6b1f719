package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/shell"
)

// The statuses that a shell gives a command which it cannot start.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

func newExecCommand(a *app) *cobra.Command {
	var wait time.Duration
	command := &cobra.Command{
		Use:   "exec [--wait DURATION] -- COMMAND [ARG…]",
		Short: "Judge a command, then run it",
		Long: "Judge a command, then run it and pass on its exit status. A refused command\n" +
			"does not run: the message goes to stderr, and the status is 2. With --wait, a\n" +
			"held command runs as soon as a person approves it.",
		Example: "  intutic-gate exec -- kubectl apply -f k8s/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if wait < 0 {
				return usageError{errors.New("--wait cannot be negative")}
			}
			return a.exec(args, wait)
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().DurationVar(&wait, "wait", 0, "wait this long for a hold to be reviewed")
	return command
}

func (a *app) exec(args []string, wait time.Duration) error {
	s, fault := a.setUp()
	s.joinAgentSession()
	gate := s.gate()
	decide := func(awaited []string) call.Verdict {
		return gate.Decide(s.budget(time.Now()), func() (*call.Call, error) {
			if fault != nil {
				return nil, fault
			}
			c, err := shellCall(shell.Join(args))
			if err == nil {
				c.AwaitedHolds = awaited
			}
			return c, err
		})
	}
	if verdict := awaitReview(s, wait, decide); !verdict.Allowed() {
		return give(harness.Answer{Stderr: verdict.Message() + "\n", Refuses: true})
	}
	program, err := exec.LookPath(args[0])
	if err == nil {
		err = s.run(gate, program, args)
	}
	if _, ended := errors.AsType[exitStatus](err); ended {
		return err
	}
	fmt.Fprintln(os.Stderr, "intutic-gate:", call.Printable(err.Error()))
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitStatus(exitNotFound)
	}
	return exitStatus(exitCannotRun)
}

// run becomes the program, unless it runs tests whose result a rule waits for.
func (s *setup) run(gate *eval.Gate, program string, args []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), s.deadline)
	defer cancel()
	c, err := shellCall(shell.Join(args))
	if err != nil || !gate.Follow(ctx, c) {
		return become(program, args)
	}
	err = runChild(program, args)
	c.Ran, c.Outcome = true, call.Outcome{Status: call.Failed}
	if status, ended := errors.AsType[exitStatus](err); ended {
		c.Outcome = call.Exited(int(status), "")
	}
	gate.Decide(s.budget(time.Now()), func() (*call.Call, error) { return c, nil })
	return err
}
