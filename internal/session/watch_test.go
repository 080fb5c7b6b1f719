package session

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"intutic-gate/internal/session/sessiontest"
)

func TestWatchEndsWithTheSession(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"terminated", "deleted", "archived"} {
		for _, connected := range []bool{true, false} {
			r := newRig(t, sessiontest.Options{})
			if connected {
				r.config.PollInterval = 20 * time.Millisecond // archiving sends no event
			}
			j := r.watchLive(forEver)
			if !connected {
				r.session.StallStreams()
			}
			if r.session.End(how); !connected {
				r.server.CloseClientConnections()
			}
			if err := j.wait(); err != nil || !strings.Contains(r.heard.text(), "has ended") {
				t.Errorf("%s, connected %v: %v\n%s", how, connected, err, r.heard.text())
			}
		}
	}
}

func TestWatchGoesOnPastEveryOtherFrame(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.watchLive(forEver)
	r.session.Frame(": comment\n\nevent: ping\ndata: {}\n\nid: 1\nretry: 5\n\n")
	for _, kind := range []string{"session.error", "session.status_rescheduled", threadTerminated, "session.new_kind"} {
		r.session.Emit(kind, `"session_thread_id":"sthr_1","name":{"of":"another kind"}`)
	}
	r.expect(r.session.Bash("ls"), "allow")
	if n := r.server.Requests(sessiontest.Stream); n != 1 {
		t.Errorf("%d streams were opened", n)
	}
	for _, frame := range []string{
		"event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"busy\"}}\n\n",
		"event: agent.tool_use\ndata: {broken\n\n",
	} {
		before := r.server.Requests(sessiontest.Stream)
		r.session.Frame(frame)
		if r.expect(r.session.Bash("ls"), "allow"); r.server.Requests(sessiontest.Stream) == before {
			t.Errorf("no new stream after %q", frame)
		}
	}
}

func TestOnlyAFatalStatusEndsTheReconnects(t *testing.T) {
	t.Parallel()
	for code, connections := range map[sessiontest.Fault]int{400: 1, 401: 1, 403: 1, 404: 1, 408: 4, 409: 4, 429: 4, 500: 4} {
		r := newRig(t, sessiontest.Options{})
		r.server.Script(sessiontest.Failing(sessiontest.Stream, code, -1))
		err := r.watch(WatchOptions{MaxReconnects: 3}).wait()
		if got := r.server.Requests(sessiontest.Stream); status(err) != int(code) || got != connections {
			t.Errorf("%d: %d connections, want %d; then %v", code, got, connections, err)
		}
	}
}

func TestASilentStreamIsDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.watchLive(WatchOptions{MaxReconnects: -1, IdleTimeout: 300 * time.Millisecond})
	r.session.StallStreams()
	r.expect(r.session.Bash("ls"), "allow")
	r.awaitNote("silent for 300ms")
}

func TestHeartbeatsKeepAStreamOpen(t *testing.T) {
	t.Parallel()
	const silence = time.Second
	r := newRig(t, sessiontest.Options{})
	r.watchLive(WatchOptions{MaxReconnects: -1, IdleTimeout: silence})
	// A stalled machine is a real silence, so one unbroken stretch is enough.
	streams, since := 0, time.Now()
	r.await("a stream that outlives the time-out", func() bool {
		r.session.Frame(": beat\n\n")
		if now := r.server.Requests(sessiontest.Stream); now != streams {
			streams, since = now, time.Now()
		}
		return time.Since(since) > 2*silence
	})
}

func TestAnIdleThatNamesAnUnseenCallFetchesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.watchLive(forEver)
	id := r.session.Unstreamed(func() string { return r.session.Bash("ls") })
	for range 100 {
		r.session.Emit(toolResult, `"tool_use_id":"other"`)
	}
	r.session.Idle()
	r.expect(id, "allow")
}

func TestAReconnectReadsOnlyTheEndOfTheHistory(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	for range 2000 {
		r.session.Emit(toolResult, `"tool_use_id":"other"`)
	}
	r.watchLive(forEver)
	before := r.server.Listed()
	r.session.DropStreams()
	r.expect(r.session.Bash("ls"), "allow")
	if again := r.server.Listed() - before; again > 100 {
		t.Errorf("%d events were listed again", again)
	}
}

func TestASecondWatcherStandsBy(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	first := r.watchLive(forEver)
	r.watch(forEver)
	r.awaitNote("waiting to take over")
	r.expect(r.session.Bash("ls"), "allow")
	if err := first.stop(); err != nil || r.server.Requests(sessiontest.Stream) > 2 {
		t.Fatal(err, r.server.Requests(sessiontest.Stream))
	}
	r.expect(r.session.Bash("pwd"), "allow")
}

func TestBackoffDoublesToItsCapAndObeysTheServer(t *testing.T) {
	t.Parallel()
	b := backoff{start: time.Second, limit: 5 * time.Second}
	for range 2 {
		for _, seconds := range []time.Duration{1, 2, 4, 5, 5} {
			if wait, full := b.after(errors.ErrUnsupported), seconds*time.Second; wait > full || wait < full*4/5 {
				t.Errorf("waited %s, want about %s", wait, full)
			}
		}
		b.reset()
	}
	for value, want := range map[string]time.Duration{"30": 30 * time.Second, "1e99": 5 * time.Minute, "-1": 0, "NaN": 0, "soon": 0} {
		refusal := &anthropic.Error{Response: &http.Response{Header: http.Header{"Retry-After": {value}}}}
		if got := retryAfter(refusal); got != want {
			t.Errorf("Retry-After: %s gives %s, want %s", value, got, want)
		}
	}
}

func TestAnEventResetsTheBackoff(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	r.config.BackoffCap = time.Hour
	r.server.Script(sessiontest.Failing(sessiontest.Stream, 500, 6))
	r.watchLive(forEver)
	r.expect(r.session.Bash("ls"), "allow")
	r.session.Frame("event: agent.tool_use\ndata: {broken\n\n")
	r.await("the seventh note", func() bool { return strings.Count(r.heard.text(), "reconnecting in") == 7 })
	if notes := r.heard.text(); !strings.HasSuffix(notes, "reconnecting in 1ms") {
		t.Error(notes)
	}
}

func TestToolsThatNeverPause(t *testing.T) {
	t.Parallel()
	toolset := func(policy, configs string) string {
		return fmt.Sprintf(`{"type":"agent_toolset_20260401","default_config":{"permission_policy":{"type":%q}},"configs":[%s]}`, policy, configs)
	}
	const asks, allows = `"permission_policy":{"type":"always_ask"}`, `"permission_policy":{"type":"always_allow"}`
	for _, c := range []struct {
		agent   string
		refused bool
		note    string
	}{
		{`"tools":[{"type":"agent_toolset_20260401"}]`, true, "bash, read"},
		{`"tools":[` + toolset(alwaysAsk, `{"name":"bash",`+allows+`}`) + `]`, true, "never reach the gate: bash"},
		{`"tools":[],"multiagent":{"agents":[{"name":"helper","tools":[` + toolset(alwaysAllow, "") + `]}]}`, true, `"helper"`},
		{`"tools":[` + toolset(alwaysAllow, `{"name":"bash",`+asks+`}`) + `]`, false, "never reach the gate: read, write"},
		{`"tools":[` + toolset(alwaysAllow, `{"name":"bash","enabled":false}`) + `]`, false, "never reach the gate: read, write"},
		{`"tools":[` + toolset("auto", "") + `]`, false, "on auto"},
		{`"tools":[{"type":"mcp_toolset","mcp_server_name":"desk","configs":[{"name":"close",` + allows + `}]}]`, false, "gate: mcp__desk__close"},
	} {
		r := newRig(t, sessiontest.Options{Agent: `{"name":"coder",` + c.agent + `}`})
		if c.refused {
			if err := r.watch(forEver).wait(); err == nil || !strings.Contains(err.Error(), `{"type": "always_ask"}`) {
				t.Errorf("%s: %v", c.agent, err)
			}
		}
		r.watchLive(WatchOptions{AllowUngated: c.refused})
		r.awaitNote(c.note)
	}
}

func TestAStreamThatKeepsBreakingStarvesNoAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	// Each read of the history outlasts a connection.
	r.server.Script(func(op sessiontest.Operation, _ int) sessiontest.Fault {
		if opened := r.server.Requests(sessiontest.Stream); op == sessiontest.List {
			sessiontest.Eventually(func() bool {
				r.session.DropStreams()
				return r.server.Requests(sessiontest.Stream) > opened+1 || t.Context().Err() != nil
			})
		}
		return sessiontest.None
	})
	id := r.session.Bash("ls")
	r.watch(forEver)
	r.expect(id, "allow")
}
