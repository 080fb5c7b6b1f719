package cmd

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/harness"
)

// checkBatch answers each line of stdin with one line. Every line has the whole
// deadline, and its own errors.
func checkBatch(s *setup, fault error) error {
	// Calls come one at a time, so a second thread only makes each hand-over slower.
	runtime.GOMAXPROCS(1)
	signal.Ignore(syscall.SIGPIPE) // a reader that has gone shows as a failed write
	boundGarbage()
	gate, lines, env := s.gate(), bufio.NewReaderSize(os.Stdin, 64<<10), processEnvironment()
	for {
		line, readErr := call.ReadLine(lines)
		if len(bytes.TrimSpace(line)) > 0 {
			start := time.Now()
			event, err := harness.Decode(line, env)
			if event.Call != nil {
				event.Call.CanAsk = false // a stream has no prompt to show
			}
			verdict := gate.Decide(s.budget(start), func() (*call.Call, error) { return event.Call, cmp.Or(fault, err) })
			if _, err := os.Stdout.Write(event.Line(verdict)); err != nil {
				return exitStatus(exitRefused)
			}
		}
		switch {
		case readErr == nil:
		case errors.Is(readErr, io.EOF) && fault == nil:
			return nil
		default:
			return give(harness.Answer{Stderr: call.Refusal(cmp.Or(fault, readErr)).Message() + "\n", Refuses: true})
		}
	}
}
