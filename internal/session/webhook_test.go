package session

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"intutic-gate/internal/session/sessiontest"
)

// serveWebhooks returns the address to deliver to.
func (r *rig) serveWebhooks(only ...string) (string, *job) {
	r.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.Fatal(err)
	}
	key, err := ParseSigningKey(sessiontest.SigningKey())
	if err != nil {
		r.Fatal(err)
	}
	return "http://" + listener.Addr().String(), r.start(func(ctx context.Context, c *Confirmer) error { return c.ServeWebhooks(ctx, listener, key, only) })
}

func (r *rig) deliver(url, kind, id string) {
	r.Helper()
	body := sessiontest.Delivery(kind, id)
	if code, err := sessiontest.Deliver(url, body, sessiontest.Sign(body, time.Now())); code != http.StatusOK {
		r.Errorf("%s: status %d, error %v", kind, code, err)
	}
}

func TestEachIdleWebhookPromptsAPoll(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{Queues: true})
	url, _ := r.serveWebhooks()
	var ids []string
	for _, kind := range []string{"session.requires_action", "session.status_idled", "session.thread_idled", "session.idled"} {
		id := r.session.Bash("ls")
		var duplicates sync.WaitGroup
		for range 5 {
			duplicates.Go(func() { r.deliver(url, kind, sessionID) })
		}
		duplicates.Wait()
		r.expect(id, "allow")
		ids = append(ids, id)
	}
	for _, id := range ids {
		r.expect(id, "allow")
	}
}

func TestOnlyASignedIdleWebhookReachesTheAPI(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	url, j := r.serveWebhooks()
	body, now := sessiontest.Delivery("session.status_idled", sessionID), time.Now()
	huge := strings.Repeat(" ", 65<<10) + body
	for name, c := range map[string]struct {
		body   string
		header http.Header
		want   int
	}{
		"unsigned":     {body, http.Header{}, 401},
		"another body": {body, sessiontest.Sign(body+" ", now), 401},
		"old":          {body, sessiontest.Sign(body, now.Add(-time.Hour)), 401},
		"early":        {body, sessiontest.Sign(body, now.Add(time.Hour)), 401},
		"huge":         {huge, sessiontest.Sign(huge, now), 413},
	} {
		if got, err := sessiontest.Deliver(url, c.body, c.header); got != c.want {
			t.Errorf("%s: status %d, error %v; want %d", name, got, err, c.want)
		}
	}
	for _, kind := range []string{"session.status_run_started", "vault.created", "session.deleted", ""} {
		r.deliver(url, kind, sessionID)
	}
	if err := j.stop(); err != nil || r.server.Requests(sessiontest.Get) > 0 || strings.Count(r.heard.text(), "refused a delivery") == 0 {
		t.Errorf("%d requests, error %v\n%s", r.server.Requests(sessiontest.Get), err, r.heard.text())
	}
}

func TestADeliveryIsAcknowledgedWhileTheAPIHangs(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.config.RequestTimeout = time.Hour
	r.server.Script(sessiontest.Failing(sessiontest.Get, sessiontest.Hang, 1))
	url, _ := r.serveWebhooks()
	r.deliver(url, "session.status_idled", sessionID)
	r.await("the request", func() bool { return r.server.Requests(sessiontest.Get) == 1 })
	r.session = r.server.Add("sesn_2", sessiontest.Options{})
	id := r.session.Bash("ls")
	r.deliver(url, "session.status_idled", "sesn_2")
	r.expect(id, "allow")
}

func TestALostWebhookIsMadeUpForByTheTimer(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.config.PollInterval = 10 * time.Millisecond
	r.serveWebhooks()
	r.expect(r.session.Bash("ls"), "allow")
	r.expect(r.session.Bash("pwd"), "allow")
}

func TestOnlyTheSessionsGivenAreAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	other := r.server.Add("sesn_2", sessiontest.Options{})
	ours, theirs := r.session.Bash("ls"), other.Bash("ls")
	url, j := r.serveWebhooks(sessionID)
	r.deliver(url, "session.status_idled", "sesn_2")
	r.expect(ours, "allow")
	if err := j.stop(); err != nil || len(other.Answers(theirs)) > 0 {
		t.Error(err, other.Answers(theirs))
	}
}

func TestARefusedAPIKeyEndsTheServerButAMissingSessionDoesNot(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	url, j := r.serveWebhooks()
	r.deliver(url, "session.status_idled", "sesn_missing")
	r.awaitNote("check the session id")
	r.server.Script(sessiontest.Failing(sessiontest.Get, 401, -1))
	r.deliver(url, "session.status_idled", sessionID)
	if err := j.wait(); status(err) != 401 {
		t.Error(err)
	}
}

func TestSigningKeys(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "whsec_", "whsec_not base64"} {
		if _, err := ParseSigningKey(text); err == nil {
			t.Errorf("%q passes for a key", text)
		}
	}
	header := sessiontest.Sign(sessiontest.Delivery("session.status_idled", "sesn_1"), time.Unix(1_800_000_000, 0))
	if got := header.Get("Webhook-Signature"); got != "v1,Qd1XUdsWCx5bV87TKybc/uDiMfBdvn8U9EKNehudlFw=" {
		t.Errorf("the tests sign the check value as %s", got)
	}
}
