package session

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/session/sessiontest"
)

const sessionID = "sesn_1"

// A rig is a server with one session, and a real gate in a scratch home.
type rig struct {
	*testing.T
	server  *sessiontest.Server
	session *sessiontest.Session
	config  Config
	home    string
	gate    *countingGate
	heard   *recorder
}

func newRig(t *testing.T, options sessiontest.Options) *rig {
	t.Helper()
	r := &rig{T: t, home: filepath.ToSlash(t.TempDir()), server: sessiontest.NewServer(), heard: new(recorder)}
	t.Cleanup(r.server.Close)
	r.session = r.server.Add(sessionID, options)
	checkouts := new(Checkouts)
	r.gate = &countingGate{Gate: eval.New(eval.Config{
		Home: r.home, StateDir: r.home + "/state", SnapshotPath: r.home + "/snapshot", Disk: place.LocalDisk(), Now: time.Now,
		Getenv: func(string) string { return "" }, Environ: func() []string { return nil },
		Sandbox: eval.Sandbox{Root: "/workspace", Checkouts: checkouts.Of},
	})}
	t.Cleanup(func() { r.gate.Close() })
	r.config = Config{
		Account: Account{BaseURL: r.server.URL, Key: sessiontest.Key}, Gate: r.gate, Reporter: r.heard, Checkouts: checkouts,
		SandboxRoot: "/workspace", LockDir: r.home + "/locks", Deadline: time.Minute, HoldTimeout: time.Hour, PageSize: 1000,
		RequestTimeout: time.Minute, PollInterval: time.Hour, BackoffStart: time.Millisecond, BackoffCap: 4 * time.Millisecond,
	}
	return r
}

func (r *rig) setPolicy(text string) {
	r.Helper()
	_ = os.Mkdir(r.home+"/.intutic", 0o700)
	if err := os.WriteFile(r.home+"/.intutic/policy.yaml", []byte("version: 1\n"+text), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) poll() {
	r.Helper()
	if err := New(r.config).Poll(r.Context(), sessionID); err != nil {
		r.Fatal(err)
	}
}

// A job is work in the background, which ends with the test.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (r *rig) start(work func(context.Context, *Confirmer) error) *job {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Minute)
	j, confirmer := &job{cancel: cancel, done: make(chan struct{})}, New(r.config)
	go func() {
		defer close(j.done)
		j.err = work(ctx, confirmer)
	}()
	r.Cleanup(func() { _ = j.stop() })
	return j
}

func (j *job) wait() error { <-j.done; return j.err }
func (j *job) stop() error { j.cancel(); return j.wait() }

var forEver = WatchOptions{MaxReconnects: -1}

func (r *rig) watch(options WatchOptions) *job {
	return r.start(func(ctx context.Context, c *Confirmer) error { return c.Watch(ctx, sessionID, options) })
}

// watchLive returns once the history has been read, so that later events come by the stream alone.
func (r *rig) watchLive(options WatchOptions) *job {
	r.Helper()
	j := r.watch(options)
	r.expect(r.session.Bash("true"), "allow")
	return j
}

// expect waits for a call's one answer, and looks for want in its result and message.
func (r *rig) expect(id, want string) sessiontest.Answer {
	r.Helper()
	a := r.session.Await(id)
	if n := len(r.session.Answers(id)); n != 1 || !strings.HasPrefix(a.Result, want) && !strings.Contains(a.DenyMessage, want) {
		r.Fatalf("%s has %d answers, the first %q; want one with %q\n%s", id, n, a, want, r.heard.text())
	}
	return a
}

func (r *rig) expectNoAnswer(ids ...string) {
	r.Helper()
	for _, id := range ids {
		if answers := r.session.Answers(id); len(answers) > 0 {
			r.Errorf("%s was answered: %v", id, answers)
		}
	}
}

func (r *rig) await(what string, holds func() bool) {
	r.Helper()
	if !sessiontest.Eventually(holds) {
		r.Fatalf("gave up waiting for %s\n%s", what, r.heard.text())
	}
}

func (r *rig) awaitNote(part string) {
	r.Helper()
	r.await(part, func() bool { return strings.Contains(r.heard.text(), part) })
}

// A countingGate counts the calls that it judges.
type countingGate struct {
	*eval.Gate
	decided atomic.Int64
}

func (g *countingGate) Decide(budget eval.Budget, read func() (*call.Call, error)) call.Verdict {
	if c, _ := read(); !c.Ran {
		g.decided.Add(1)
	}
	return g.Gate.Decide(budget, read)
}

type recorder struct {
	mutex         sync.Mutex
	confirmations []Confirmation
	notes         []string
}

func (r *recorder) Confirmed(c Confirmation) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.confirmations = append(r.confirmations, c)
}

func (r *recorder) Note(_, text string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.notes = append(r.notes, text)
}

func (r *recorder) sent() []Confirmation {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.confirmations)
}

func (r *recorder) text() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return strings.Join(r.notes[max(0, len(r.notes)-50):], "\n")
}
