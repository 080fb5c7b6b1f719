// Package server is a team's own control plane: the routes that gates use, and
// the pages on which people review. All that it must not lose is in its ledger
// before it answers, so replicas need share nothing else.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"intutic-gate/internal/eval"
	"intutic-gate/internal/server/ledger"
)

// Config is all that a Server knows of its surroundings.
type Config struct {
	Ledger     *ledger.Ledger
	PolicyFile string
	// Workspace, if set, stands in for the ledger's own id.
	Workspace string
	// PublicURL is the origin at which people reach the pages.
	PublicURL string
	// NotifyURL, if set, is a webhook that takes Slack's messages.
	NotifyURL string
	// RateLimit is how many requests a minute one key may make; 0 is no limit.
	RateLimit int
	// KeepEvents is how long events are kept; 0 is for ever.
	KeepEvents time.Duration

	Version string
	Log     *slog.Logger
	Now     func() time.Time
}

// A Server is an [http.Handler]. [Server.Serve] adds the work that no request starts.
type Server struct {
	Config
	mux      *http.ServeMux
	started  time.Time
	hookGate *eval.HookGate
	policy   livePolicy
	keys     keyCache
	approved approvedMembers
	// byKey limits the requests with a key, and byAddress the guesses at one.
	byKey, byAddress *limiter
	// databaseDown is set while the last look at the database failed.
	databaseDown atomic.Bool
}

// New returns a server, if its policy file is sound.
func New(ctx context.Context, config Config) (*Server, error) {
	const guessesPerMinute = 600
	config.Workspace = cmp.Or(config.Workspace, config.Ledger.Workspace)
	s := &Server{
		Config: config, mux: http.NewServeMux(), started: config.Now(), hookGate: eval.NewHookGate(),
		policy: livePolicy{path: config.PolicyFile}, approved: approvedMembers{until: map[string]time.Time{}},
		byKey: &limiter{perMinute: config.RateLimit}, byAddress: &limiter{perMinute: guessesPerMinute},
	}
	if _, err := s.policy.reload(); err != nil {
		return nil, err
	}
	if err := s.policy.readReviews(ctx, s.Ledger); err != nil {
		return nil, err
	}
	s.addAPI()
	return s, s.addPages()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Serve answers on the listener until the context ends, and then finishes the
// requests under way. With no certificate it speaks plain HTTP.
func (s *Server) Serve(ctx context.Context, listener net.Listener, certificate *Certificate) error {
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()
	every := func(period time.Duration, what string, work func(context.Context) error) {
		background.Go(func() { s.repeat(ctx, period, what, work) })
	}
	every(200*time.Millisecond, "reading the policy file", s.reloadPolicy)
	every(time.Second, "reading the database", s.watchDatabase)
	every(time.Minute, "looking for silent gates", s.sweepGates)
	every(time.Hour, "deleting old events", s.tidy)
	if s.NotifyURL != "" {
		every(500*time.Millisecond, "posting to --notify-url", s.deliverNotices)
	}

	web := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	serve := func() error { return web.Serve(listener) }
	if certificate != nil {
		every(10*time.Second, "reading the TLS certificate", func(context.Context) error { return certificate.reload() })
		web.TLSConfig = &tls.Config{GetCertificate: certificate.get}
		serve = func() error { return web.ServeTLS(listener, "", "") }
	}
	failed := make(chan error, 1)
	go func() { failed <- serve() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, stop := context.WithTimeout(context.Background(), 15*time.Second)
	defer stop()
	if err := web.Shutdown(grace); err != nil {
		return errors.Join(errors.New("some requests were still unanswered 15 s after the signal to stop"), web.Close())
	}
	return nil
}

// repeat does work now and after each period. It logs a lasting failure once, and its end.
func (s *Server) repeat(ctx context.Context, period time.Duration, what string, work func(context.Context) error) {
	for failure := ""; ; {
		switch err := work(ctx); {
		case ctx.Err() != nil:
			return
		case err != nil && err.Error() != failure:
			failure = err.Error()
			s.Log.Error(what+" failed", "error", err)
		case err == nil && failure != "":
			failure = ""
			s.Log.Info(what + " no longer fails")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(period):
		}
	}
}

// watchDatabase picks up the reviews that other replicas took.
func (s *Server) watchDatabase(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := cmp.Or(s.policy.readReviews(ctx, s.Ledger), s.readApprovals(ctx))
	s.databaseDown.Store(err != nil)
	return err
}

func (s *Server) tidy(ctx context.Context) error {
	var before time.Time
	if s.KeepEvents > 0 {
		before = s.Now().Add(-s.KeepEvents)
	}
	return s.Ledger.Tidy(ctx, before)
}

// databaseContext outlives the request, so that a gate that stops waiting loses nothing that it sent.
// A route with a large body makes its own once that is read and redacted, or a slow upload could never be stored.
func databaseContext(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), 12*time.Second)
}
