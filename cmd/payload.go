package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/place"
)

// An arrival is a payload on its way in, from a sender that may never finish it.
type arrival struct {
	sofar atomic.Pointer[[]byte]
	// event and err are set before done is closed.
	done  chan struct{}
	event harness.Event
	err   error
}

func newArrival() *arrival {
	in := &arrival{done: make(chan struct{})}
	in.sofar.Store(new([]byte))
	return in
}

// receive reads and decodes the payload.
func (in *arrival) receive(from io.Reader) {
	defer close(in.done)
	defer func() {
		if cause := recover(); cause != nil {
			in.err = fmt.Errorf("%v", cause)
		}
	}()
	if err := in.read(from); err != nil {
		in.event, in.err = in.glimpse(), call.Fail(call.CodeUnreadable, "stdin cannot be read (%v); pipe the call in as JSON", err)
		return
	}
	env := processEnvironment()
	env.Disk = place.LocalDisk()
	in.event, in.err = harness.Decode(*in.sofar.Load(), env)
}

func decodeStdin() (harness.Event, error) {
	in := newArrival()
	in.receive(os.Stdin)
	return in.event, in.err
}

// read takes one byte more than the limit at most.
func (in *arrival) read(from io.Reader) error {
	const usual = 4 << 10
	payload := make([]byte, 0, usual)
	for len(payload) <= call.MaxPayload {
		if len(payload) == cap(payload) {
			// One step to the size of the largest call spares copies, and pages that stay unused cost nothing.
			size := 2 * call.MaxInput
			if len(payload) == size {
				size = call.MaxPayload + 1
			}
			payload = append(make([]byte, 0, size), payload...)
		}
		n, err := from.Read(payload[len(payload):cap(payload)])
		payload = payload[:len(payload)+n]
		in.sofar.Store(new(payload))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// glimpse tells the sender from what has arrived.
func (in *arrival) glimpse() harness.Event { return harness.Glimpse(*in.sofar.Load()) }

func (in *arrival) arrivesBy(deadline time.Time) bool {
	select {
	case <-in.done:
		return true
	case <-time.After(time.Until(deadline)):
		return false
	}
}
