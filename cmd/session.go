package cmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/session"
)

func newSessionCommand(a *app) *cobra.Command {
	o := new(sessionOptions)
	group := newGroup("session", "Answer the pauses of Anthropic Managed Agents sessions",
		newSessionWatchCommand(a, o), newSessionPollCommand(a, o), newSessionWebhookCommand(a, o))
	group.Long = "Answer the pauses of Anthropic Managed Agents sessions with the gate's verdicts.\n\n" +
		"Set ANTHROPIC_API_KEY, and ANTHROPIC_BASE_URL for another address. Only tools whose\n" +
		"permission policy is always_ask pause for every call."
	o.addFlags(group.PersistentFlags())
	return group
}

func newSessionPollCommand(a *app, o *sessionOptions) *cobra.Command {
	return &cobra.Command{
		Use:     "poll ID",
		Short:   "Answer the calls that wait now, and exit",
		Long:    "Answer the calls that wait now, and exit. A held call keeps it running until its\nreview or --hold-timeout.",
		Example: "  intutic-gate session poll sesn_123 --hold-timeout 0",
		Args:    sessionIDs(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, ids []string) error {
			return o.run(a, func(ctx context.Context, c *session.Confirmer) error {
				return eachSession(ids, func(id string) error { return c.Poll(ctx, id) })
			})
		},
	}
}

func newSessionWatchCommand(a *app, o *sessionOptions) *cobra.Command {
	var watch session.WatchOptions
	command := &cobra.Command{
		Use:   "watch ID...",
		Short: "Answer each call as it pauses, until the sessions end",
		Long: "Answer each call as it pauses, until the sessions end. Exits 0 then, or on a signal.\n" +
			"Exits 1 if the API refused a session, its reconnects ran out, or its shell never pauses.",
		Example: "  intutic-gate session watch sesn_123 --sandbox-root /workspace/app --repo-root .",
		Args:    sessionIDs(cobra.MinimumNArgs(1)),
		RunE: func(_ *cobra.Command, ids []string) error {
			if watch.IdleTimeout < 0 {
				return usageError{errors.New("--idle-timeout must not be negative")}
			}
			return o.run(a, func(ctx context.Context, c *session.Confirmer) error {
				return eachSession(ids, func(id string) error { return c.Watch(ctx, id, watch) })
			})
		},
	}
	flags := command.Flags()
	flags.DurationVar(&watch.IdleTimeout, "idle-timeout", 2*time.Minute, "reconnect when the stream sends no byte for this long; 0 never does")
	flags.IntVar(&watch.MaxReconnects, "max-reconnects", -1, "give up after this many reconnects; -1 never does")
	flags.BoolVar(&watch.AllowUngated, "allow-ungated", false, "watch a session whose shell is on always_allow")
	o.addPollInterval(flags)
	return command
}

func newSessionWebhookCommand(a *app, o *sessionOptions) *cobra.Command {
	const keyVariable = "ANTHROPIC_WEBHOOK_SIGNING_KEY"
	var address string
	command := &cobra.Command{
		Use:   "webhook --listen ADDR [ID...]",
		Short: "Answer the sessions that Anthropic's webhooks name",
		Long: "Answer the sessions that Anthropic's webhooks name: all of the workspace's, or only those\n" +
			"given. It needs " + keyVariable + ", and an HTTPS proxy in front.",
		Example: "  intutic-gate session webhook --listen 127.0.0.1:8787",
		Args:    sessionIDs(cobra.ArbitraryArgs),
		RunE: func(_ *cobra.Command, only []string) error {
			if _, _, err := net.SplitHostPort(address); err != nil {
				return usageError{errors.New("--listen must give an address and port, such as 127.0.0.1:8787")}
			}
			text := strings.TrimSpace(os.Getenv(keyVariable))
			if text == "" {
				return errors.New("deliveries cannot be verified without a key; set " + keyVariable + " to the endpoint's signing secret")
			}
			key, err := session.ParseSigningKey(text)
			if err != nil {
				return fmt.Errorf("%s is not a signing secret: %w", keyVariable, err)
			}
			return o.run(a, func(ctx context.Context, c *session.Confirmer) error {
				listener, err := net.Listen("tcp", address)
				if err != nil {
					return fmt.Errorf("%w; give --listen another address", err)
				}
				c.Reporter.Note("", "listening on "+listener.Addr().String())
				return c.ServeWebhooks(ctx, listener, key, only)
			})
		},
	}
	command.Flags().StringVar(&address, "listen", "", "the `address` and port to take deliveries on")
	o.addPollInterval(command.Flags())
	return command
}

func sessionIDs(count cobra.PositionalArgs) cobra.PositionalArgs {
	return cobra.MatchAll(count, func(_ *cobra.Command, ids []string) error {
		for _, id := range ids {
			if strings.Trim(id, ".") == "" || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r == '/' }) {
				return fmt.Errorf("%.80q is not a session id; one looks like sesn_123", id)
			}
		}
		return nil
	})
}

// eachSession works on the sessions at once. One that fails leaves the others guarded.
func eachSession(ids []string, work func(id string) error) error {
	var sessions sync.WaitGroup
	var failed atomic.Bool
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		sessions.Go(func() {
			if err := work(id); err != nil {
				fmt.Fprintln(os.Stderr, "intutic-gate:", printableLines(id+": "+err.Error()))
				failed.Store(true)
			}
		})
	}
	if sessions.Wait(); failed.Load() {
		return exitStatus(exitFailure)
	}
	return nil
}
