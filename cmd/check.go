package cmd

import (
	"cmp"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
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
	if fault = cmp.Or(fault, err); batch {
		return checkBatch(s, fault)
	}
	c := &singleCheck{setup: s, started: a.started, fault: fault, in: newArrival()}
	// Waiting for signals and for a slow sender takes threads, so it starts only once most checks are over.
	const usualCheck = 10 * time.Millisecond
	time.AfterFunc(usualCheck, c.watch)
	c.in.receive(os.Stdin)
	c.decide(c.in.event, c.in.err)
	select {} // it came too late, and the goroutine that saw the deadline pass ends the process
}

// A singleCheck is a process that judges one call, on its main goroutine.
type singleCheck struct {
	setup   *setup
	started time.Time
	fault   error
	in      *arrival
	// answering is never unlocked: a process gives one answer.
	answering sync.Mutex
}

// budget is cut to what the event's sender waits for.
func (c *singleCheck) budget(event harness.Event) eval.Budget {
	budget := c.setup.budget(c.started)
	budget.Limit = min(budget.Limit, cmp.Or(event.Limit, budget.Limit))
	return budget
}

func (c *singleCheck) decide(event harness.Event, err error) {
	c.setup.gate().DecideHere(c.budget(event), func() (*call.Call, error) { return event.Call, cmp.Or(c.fault, err) }, func(verdict call.Verdict) {
		if cause := cmp.Or(c.fault, err); cause != nil && verdict.Code == call.CodeDeadline {
			verdict = call.Refusal(cause)
		}
		c.exit(event.Answer(verdict))
	})
}

// watch refuses a call that does not arrive in time or takes too much memory, and one whose
// gate is told to end, since a harness runs the call of a hook that a signal kills.
func (c *singleCheck) watch() {
	boundGarbage()
	go func() {
		excess := awaitExcess()
		c.decide(c.in.glimpse(), excess)
	}()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		stopped := call.Fail(call.CodeCrashed, "the gate was stopped (%v) before it had judged the call; retry", <-signals)
		c.exit(c.in.glimpse().Answer(call.Refusal(stopped)))
	}()
	for limit := min(c.setup.deadline, harness.ShortestLimit); !c.in.arrivesBy(c.started.Add(limit)); limit = c.setup.deadline {
		if event := c.in.glimpse(); limit >= c.budget(event).Limit {
			c.decide(event, call.Fail(call.CodeDeadline, "the call was not received and judged within %d ms; send it whole, then close stdin", limit.Milliseconds()))
			return
		}
	}
}

func (c *singleCheck) exit(answer harness.Answer) {
	c.answering.Lock()
	os.Exit(int(give(answer)))
}

func give(answer harness.Answer) exitStatus {
	if len(answer.Stdout) > 0 || answer.Stderr != "" {
		// Dying of a closed pipe would read as a failed hook, which runs the call.
		signal.Ignore(syscall.SIGPIPE)
		_, _ = os.Stdout.Write(answer.Stdout)
		_, _ = os.Stderr.WriteString(answer.Stderr)
	}
	if answer.Refuses {
		return exitRefused
	}
	return exitOK
}
