// Package session answers the pauses of Anthropic Managed Agents sessions with
// the gate's verdicts.
//
// Each session has one worker. It keeps a ledger of the calls that wait, from
// the history and the stream, and sends nothing unless that ledger is current.
// The history is the only record of what was answered, so a restart needs no
// state of its own. [Confirmer.Poll], [Confirmer.Watch] and
// [Confirmer.ServeWebhooks] differ in what makes the worker look again.
package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
)

// A Gate is the part of [eval.Gate] that a Confirmer uses.
type Gate interface {
	Decide(budget eval.Budget, read func() (*call.Call, error)) call.Verdict
	EvaluateWithin(budget eval.Budget, mode eval.Mode, read func() (*call.Call, error)) *eval.Decision
	AwaitReview(ctx context.Context, holdID string) error
}

// A Reporter hears what a Confirmer does, from several goroutines. What it is
// given holds no credential, but may hold any other text of the agent's.
type Reporter interface {
	// Confirmed is called once the API has taken a confirmation.
	Confirmed(Confirmation)
	// Note tells the operator anything else about a session, or about none.
	Note(sessionID, text string)
}

// Config is all that a Confirmer knows of its surroundings.
type Config struct {
	Account   Account
	Gate      Gate
	Reporter  Reporter
	Checkouts *Checkouts
	// SandboxRoot is the folder that a session's shell starts in.
	SandboxRoot string
	// LockDir holds the locks that keep two processes from answering one session.
	LockDir string
	// Deadline is the time that the gate has for one call.
	Deadline time.Duration
	// HoldTimeout is how long a held call waits for its review.
	HoldTimeout time.Duration
	// CustomTools answers the pauses of custom tools too.
	CustomTools bool
	// PageSize is how many events one request lists.
	PageSize       int
	RequestTimeout time.Duration
	// PollInterval is how often a session is read when nothing prompts it.
	PollInterval             time.Duration
	BackoffStart, BackoffCap time.Duration
}

// A Confirmer answers sessions' pauses. It is safe for concurrent use.
type Confirmer struct {
	Config
	api *api
}

// New returns a confirmer. It makes no request yet.
func New(config Config) *Confirmer {
	config.Checkouts = cmp.Or(config.Checkouts, new(Checkouts))
	return &Confirmer{Config: config, api: newAPI(config.Account, config.RequestTimeout)}
}

// patience is how many failures in a row a bounded run sits through.
const patience = 5

// Poll answers the calls that wait now. While one is held it stays, and answers
// those that come meanwhile. It returns nil when ctx ends.
func (c *Confirmer) Poll(ctx context.Context, sessionID string) error {
	const whileHeld = 2 * time.Second
	w := c.newWorker(sessionID)
	w.once, w.maxFailures, w.interval = true, patience, whileHeld
	return w.runLocked(ctx, w.run)
}

// WatchOptions say how a stream is followed.
type WatchOptions struct {
	// IdleTimeout drops a stream that sends no byte for so long; 0 never does.
	IdleTimeout time.Duration
	// MaxReconnects allows that many connections after the first; a negative one, any number.
	MaxReconnects int
	// AllowUngated watches a session even if its shell never pauses.
	AllowUngated bool
}

// Watch answers a session's calls as they pause. It returns nil when the session or ctx ends.
func (c *Confirmer) Watch(ctx context.Context, sessionID string, options WatchOptions) error {
	w := c.newWorker(sessionID)
	w.needsGatedShell = !options.AllowUngated
	if options.MaxReconnects >= 0 {
		w.maxFailures = max(options.MaxReconnects, patience)
	}
	return w.runLocked(ctx, func(ctx context.Context) error {
		const backlog = 256
		feed := make(chan message, backlog)
		w.feed = feed
		w.tasks.Go(func() { c.follow(ctx, sessionID, options, feed) })
		return w.run(ctx)
	})
}

func (c *Confirmer) newBackoff() backoff { return backoff{start: c.BackoffStart, limit: c.BackoffCap} }

func (c *Confirmer) note(sessionID, format string, args ...any) {
	c.Reporter.Note(sessionID, c.redact(fmt.Sprintf(format, args...)))
}
