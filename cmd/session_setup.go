package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/session"
)

// sessionOptions are the flags that the session commands share.
type sessionOptions struct {
	config session.Config
	json   bool
}

func (o *sessionOptions) addFlags(flags *pflag.FlagSet) {
	c := &o.config
	flags.StringVar(&c.SandboxRoot, "sandbox-root", "/workspace", "the project's `folder` in the sandbox; --repo-root names a local copy of it")
	flags.DurationVar(&c.HoldTimeout, "hold-timeout", 15*time.Minute, "how long a held call waits for its review; 0 denies it at once")
	flags.BoolVar(&c.CustomTools, "custom-tools", false, "answer the pauses of custom tools too")
	flags.IntVar(&c.PageSize, "limit", 1000, "events to ask for in one page; every page is read")
	flags.DurationVar(&c.BackoffStart, "backoff-start", 500*time.Millisecond, "the wait after a first failure")
	flags.DurationVar(&c.BackoffCap, "backoff-cap", 10*time.Second, "the longest wait after a failure")
	flags.DurationVar(&c.RequestTimeout, "request-timeout", 15*time.Second, "how long to wait for one reply of the API")
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
}

func (o *sessionOptions) addPollInterval(flags *pflag.FlagSet) {
	flags.DurationVar(&o.config.PollInterval, "poll-interval", 30*time.Second, "how often to read a session unprompted")
}

func (o *sessionOptions) validate() error {
	c := &o.config
	c.SandboxRoot = path.Clean(c.SandboxRoot)
	switch root := c.SandboxRoot; {
	case !path.IsAbs(root) || place.IsSystem(root) && root != "/root":
		return fmt.Errorf("--sandbox-root is %.80q; it must be the absolute path of a project, such as /workspace/app", root)
	case c.HoldTimeout < 0:
		return errors.New("--hold-timeout must not be negative")
	case c.PageSize < 1:
		return errors.New("--limit must be 1 or more")
	case min(c.BackoffStart, c.BackoffCap, c.RequestTimeout, c.PollInterval) <= 0:
		return errors.New("--backoff-start, --backoff-cap, --request-timeout and --poll-interval must be more than 0")
	}
	return nil
}

// run gives work a confirmer, and a context that a signal ends.
func (o *sessionOptions) run(a *app, work func(context.Context, *session.Confirmer) error) error {
	if err := o.validate(); err != nil {
		return usageError{err}
	}
	s, err := a.setUp()
	if err != nil {
		return err
	}
	// A folder that is set for this machine's own agents is no copy of the sandbox's project.
	if !a.root.PersistentFlags().Changed("repo-root") {
		s.config.RepoRoot = ""
	} else if !s.config.Disk.IsDir(s.config.RepoRoot) {
		return usageError{fmt.Errorf("--repo-root %q is not a folder; name a local copy of the sandbox's project", s.config.RepoRoot)}
	}
	c := o.config
	if c.Account, err = anthropicAccount(); err != nil {
		return err
	}
	c.Checkouts = new(session.Checkouts)
	s.config.Sandbox = eval.Sandbox{Root: c.SandboxRoot, Checkouts: c.Checkouts.Of}
	gate := s.gate()
	defer gate.Close()
	c.Gate, c.Deadline, c.LockDir = gate, s.deadline, s.config.StateDir+"/confirmers"
	c.Reporter = &sessionPrinter{json: o.json, lacksRepoRoot: s.config.RepoRoot == ""}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return work(ctx, session.New(c))
}

func anthropicAccount() (session.Account, error) {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	account := session.Account{
		BaseURL: variable("ANTHROPIC_BASE_URL"), WorkspaceID: variable("ANTHROPIC_WORKSPACE_ID"),
		Key: cmp.Or(variable("ANTHROPIC_API_KEY"), variable("ANTHROPIC_AUTH_TOKEN")),
	}
	base, err := url.Parse(account.BaseURL)
	switch {
	case account.Key == "":
		return account, errors.New("there is no key to Anthropic's API; set ANTHROPIC_API_KEY")
	case strings.ContainsFunc(account.Key+account.WorkspaceID, func(r rune) bool { return r <= ' ' || r > '~' }):
		return account, errors.New("ANTHROPIC_API_KEY or ANTHROPIC_WORKSPACE_ID holds a blank or a character outside ASCII; copy it again")
	case account.BaseURL != "" && (err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http"):
		return account, errors.New("ANTHROPIC_BASE_URL must be a URL such as https://gateway.example.com")
	}
	return account, nil
}
