package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A message is what the stream's reader tells the worker.
type message struct {
	kind  messageKind
	event *event
	err   error
}

type messageKind int

const (
	connected messageKind = iota
	received
	disconnected
	// gaveUp is the last message, and err says why.
	gaveUp
)

// follow keeps a stream open, and passes on what comes.
func (c *Confirmer) follow(ctx context.Context, sessionID string, options WatchOptions, feed chan<- message) {
	tell := func(m message) {
		select {
		case feed <- m:
		case <-ctx.Done():
		}
	}
	waits := c.newBackoff()
	for reconnects := 0; ; reconnects++ {
		err := c.readStream(ctx, sessionID, options.IdleTimeout, tell, waits.reset)
		switch {
		case ctx.Err() != nil || err == nil:
			return
		case fatal(err):
			tell(message{kind: gaveUp, err: err})
			return
		case reconnects == options.MaxReconnects:
			tell(message{kind: gaveUp, err: fmt.Errorf("gave up after %d reconnects: %w; raise --max-reconnects to try for longer", reconnects, err)})
			return
		}
		wait := waits.after(err)
		tell(message{kind: disconnected, err: fmt.Errorf("%w; reconnecting in %s", err, wait.Round(time.Millisecond))})
		if !sleep(ctx, wait) {
			return
		}
	}
}

// readStream reads one connection, and returns nil only if the session ended.
func (c *Confirmer) readStream(ctx context.Context, sessionID string, silence time.Duration, tell func(message), onEvent func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The SDK times the silence only once the headers have come.
	opening := c.RequestTimeout
	if silence > 0 {
		opening = silence
	}
	timer := time.AfterFunc(opening, cancel)
	stream, err := c.api.stream(ctx, sessionID, silence)
	if !timer.Stop() {
		return fmt.Errorf("the stream did not open within %s", opening)
	}
	if err != nil {
		return err
	}
	defer stream.Close()
	tell(message{kind: connected})
	for e := range stream.All() {
		onEvent()
		if e.Type == sessionDeleted || e.Type == sessionUpdated || slices.Contains(historyTypes[:], e.Type) {
			tell(message{kind: received, event: &e})
		}
		if e.endsSession() {
			return nil
		}
	}
	switch err := stream.Err(); {
	case err == nil:
		return errors.New("the stream closed")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the stream was silent for %s", silence)
	default:
		return fmt.Errorf("the stream broke: %w", err)
	}
}
