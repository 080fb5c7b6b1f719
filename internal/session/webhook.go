package session

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// A SigningKey verifies webhook deliveries.
type SigningKey struct{ text string }

// ParseSigningKey reads a key as the Console shows it.
func ParseSigningKey(text string) (SigningKey, error) {
	// Anyone can sign with an empty key, which the SDK would take.
	if key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_")); err != nil || len(key) == 0 {
		return SigningKey{}, errors.New("it must be whsec_ and then base64")
	}
	return SigningKey{text}, nil
}

// ServeWebhooks answers the sessions that deliveries name, until ctx ends or
// the API refuses the key. Given any session ids, it answers only those.
func (c *Confirmer) ServeWebhooks(ctx context.Context, listener net.Listener, key SigningKey, only []string) error {
	const patience = 10 * time.Second
	serving, stop := context.WithCancelCause(ctx)
	workers := &pool{Confirmer: c, ctx: serving, fail: stop, only: only, workers: map[string]member{}}
	server := &http.Server{
		Handler:     receiver{pool: workers, webhooks: anthropic.NewBetaWebhookService(option.WithWebhookKey(key.text))},
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: time.Minute,
	}
	go func() { stop(server.Serve(listener)) }()
	workers.sweepUntilDone()
	closing, cancel := outliving(serving, time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		server.Close()
	}
	workers.wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(serving)
}

// A receiver takes deliveries. It never waits for the API or the gate.
type receiver struct {
	pool     *pool
	webhooks anthropic.BetaWebhookService
}

func (r receiver) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	const largest = 64 << 10
	if request.Method != http.MethodPost {
		response.Header().Set("Allow", http.MethodPost)
		http.Error(response, "this address takes webhook deliveries by POST", http.StatusMethodNotAllowed)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(response, request.Body, largest))
	if err != nil {
		http.Error(response, "the delivery is cut off or over 64 KiB", http.StatusRequestEntityTooLarge)
		return
	}
	delivery, err := r.webhooks.Unwrap(body, request.Header)
	if delivery == nil {
		r.pool.noteRefusal(err)
		http.Error(response, "the signature is missing, wrong or too old", http.StatusUnauthorized)
		return
	}
	if err != nil {
		http.Error(response, "the delivery is not JSON", http.StatusBadRequest)
		return
	}
	switch id := cmp.Or(delivery.Data.SessionID, delivery.Data.ID); delivery.Data.Type {
	case "session.requires_action", "session.status_idled", "session.thread_idled", "session.idled":
		r.pool.poll(id)
	case "session.status_terminated", "session.deleted", "session.archived":
		r.pool.drop(id)
	}
}
