package cmd

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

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
	// The reader may outlive the deadline.
	var event atomic.Pointer[harness.Event]
	event.Store(new(harness.Event))
	verdict := s.gate().Decide(s.budget(a.started), func() (*call.Call, error) {
		decoded, err := decodeStdin()
		event.Store(&decoded)
		return decoded.Call, cmp.Or(fault, err)
	})
	if fault != nil && verdict.Code == call.CodeDeadline {
		verdict = call.Refusal(fault)
	}
	return give(event.Load().Answer(verdict))
}

func decodeStdin() (harness.Event, error) {
	payload, err := readPayload(os.Stdin)
	if err != nil {
		return harness.Event{}, call.Fail(call.CodeUnreadable, "stdin cannot be read (%v); pipe the call in as JSON", err)
	}
	return harness.Decode(payload, processEnvironment())
}

// readPayload reads one byte more than the limit at most.
func readPayload(from io.Reader) ([]byte, error) {
	const usual = 4 << 10
	payload := bytes.NewBuffer(make([]byte, 0, usual+bytes.MinRead))
	if n, err := payload.ReadFrom(io.LimitReader(from, usual)); n < usual {
		return payload.Bytes(), err
	}
	// One step to the size of the largest call spares copies, and pages that stay unused cost nothing.
	large := bytes.NewBuffer(append(make([]byte, 0, 2*call.MaxInput), payload.Bytes()...))
	_, err := large.ReadFrom(io.LimitReader(from, call.MaxPayload+1-usual))
	return large.Bytes(), err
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
