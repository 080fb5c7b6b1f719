package spool

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/secrets"
)

// batchBytes is what every server must take in one request.
const batchBytes = 1 << 20

// A Sender delivers one batch, as [controlplane.Client.SendEvents] does.
type Sender func(ctx context.Context, events []jsontext.Value) error

// Flush delivers the events that are waiting, and returns how many it did. It
// stops at the first failure, and keeps the rest.
func (s *Spool) Flush(ctx context.Context, send Sender) (int, error) {
	if !s.Pending() {
		return 0, nil
	}
	lock := atomicfile.NewLock(s.path(senderLock))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return 0, fmt.Errorf("waiting for another process to finish with %s: %w", s.dir, err)
	}
	defer lock.Close()
	d := delivery{spool: s, send: send, limit: controlplane.MaxBatch}
	// Sealing waits for the backlog, or an outage would leave a file for each attempt.
	err := d.sendSealed(ctx)
	if err == nil {
		err = s.seal()
	}
	if err == nil {
		err = d.sendSealed(ctx)
	}
	if err != nil {
		_ = os.WriteFile(s.path(errorFile), []byte(secrets.Redact(err.Error())), 0o600) // only for Status
	} else {
		os.Remove(s.path(errorFile))
	}
	return d.delivered, err
}

// A delivery is one Flush.
type delivery struct {
	spool     *Spool
	send      Sender
	delivered int
	// limit shrinks while the server rejects batches.
	limit int
	// accepting is set once the server has shown that it does not reject everything.
	accepting bool
}

func (d *delivery) sendSealed(ctx context.Context) error {
	for _, name := range d.spool.sealed() {
		events, err := d.spool.read(name)
		if err != nil {
			return err
		}
		left, err := d.sendAll(ctx, events)
		switch file := d.spool.path(name); len(left) {
		case 0:
			err = errors.Join(err, os.RemoveAll(file))
		case len(events):
		default:
			err = errors.Join(err, atomicfile.Write(file, joinLines(left), 0o600))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sendAll returns the events that are left.
func (d *delivery) sendAll(ctx context.Context, events []jsontext.Value) ([]jsontext.Value, error) {
	for len(events) > 0 {
		batch := firstBatch(events, d.limit)
		switch err := d.send(ctx, batch); {
		case err == nil:
			d.delivered, d.accepting, d.limit = d.delivered+len(batch), true, min(2*d.limit, controlplane.MaxBatch)
		case !blamesContent(err):
			return events, err
		case len(batch) > 1:
			d.limit = len(batch) / 2
			continue
		case d.accepting:
			d.accepting = false
			if err := d.spool.setAside(batch); err != nil {
				return events, err
			}
		default:
			// The fault may be the event's or the server's. At the back, it holds up no other.
			if err := d.spool.Append(batch...); err != nil {
				return events, err
			}
			return events[1:], err
		}
		events = events[len(batch):]
	}
	return nil, nil
}

func firstBatch(events []jsontext.Value, limit int) []jsontext.Value {
	size := len(`{"events":[]}`)
	for i, event := range events {
		if size += len(event) + 1; i == limit || i > 0 && size > batchBytes {
			return events[:i]
		}
	}
	return events
}

func blamesContent(err error) bool {
	return controlplane.HasStatus(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity)
}

func (s *Spool) setAside(events []jsontext.Value) error {
	if s.size(setAsideFile) >= s.fileBytes {
		return os.WriteFile(s.path(overflowFile), nil, 0o600)
	}
	_, err := s.appendTo(setAsideFile, joinLines(events))
	return err
}
