package cmd

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/harness"
)

func newCheckCommand(a *app) *cobra.Command {
	var batch bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Judge one tool call, given as JSON on stdin",
		Long: "Judge one tool call, given as JSON on stdin: a harness's hook payload, or a plain call.\n\n" +
			"An allowed call exits 0 and prints nothing. Any other outcome exits 2, with one JSON\n" +
			"object on stdout and the message on stderr.",
		Example: `  echo '{"tool_name":"Bash","tool_input":{"command":"git reset --hard"}}' | intutic-gate check`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.check(batch, nil) },
	}
	command.Flags().BoolVar(&batch, "batch", false, "read a call a line, and write a verdict a line")
	return command
}

// check answers the call on stdin. A fault in the set-up refuses it, in the
// form that its sender honours, so the payload is read all the same.
func (a *app) check(batch bool, fault error) error {
	s, err := a.setUp()
	fault = cmp.Or(fault, err)
	if batch {
		return checkBatch(s, fault)
	}
	in := receive(os.Stdin)
	var answering sync.Mutex // never unlocked: a process gives one answer
	onSignal(func(cause os.Signal) {
		answering.Lock()
		refusal := call.Refusal(call.Fail(call.CodeCrashed, "the gate was stopped (%v) before it had judged the call; retry", cause))
		status, _ := errors.AsType[exitStatus](give(in.glimpse().Answer(refusal)))
		os.Exit(int(status))
	})
	budget := s.budget(a.started)
	event, err := in.await(&budget)
	verdict := s.gate().Decide(budget, func() (*call.Call, error) { return event.Call, cmp.Or(fault, err) })
	if fault != nil && verdict.Code == call.CodeDeadline {
		verdict = call.Refusal(fault)
	}
	answering.Lock()
	return give(event.Answer(verdict))
}

// onSignal calls stop when the process is told to end, since a harness runs the
// call of a hook that a signal kills. Listening takes a thread and several
// hand-overs, so it starts only once most checks are over.
func onSignal(stop func(os.Signal)) {
	const usualCheck = 10 * time.Millisecond
	time.AfterFunc(usualCheck, func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
		stop(<-signals)
	})
}

func give(answer harness.Answer) error {
	if len(answer.Stdout) > 0 || answer.Stderr != "" {
		// Dying of a closed pipe would read as a failed hook, which runs the call.
		signal.Ignore(syscall.SIGPIPE)
		_, _ = os.Stdout.Write(answer.Stdout)
		_, _ = os.Stderr.WriteString(answer.Stderr)
	}
	if answer.Refuses {
		return exitStatus(exitRefused)
	}
	return nil
}
