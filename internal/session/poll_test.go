package session

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/session/sessiontest"
)

func TestPollReadsEveryPageBeforeItAnswers(t *testing.T) {
	t.Parallel()
	for _, queues := range []bool{false, true} {
		r := newRig(t, sessiontest.Options{Queues: queues})
		r.config.PageSize = 2
		early := r.session.Bash("git reset --hard")
		for range 7 {
			r.session.Emit("agent.message", `"content":[]`) // these leave pages empty
		}
		first, second := r.session.Bash("ls"), r.session.Bash("rm -rf /")
		r.session.Confirm(sessiontest.Answer{ToolUseID: early, Result: "allow"})
		r.poll()
		r.poll()
		r.expect(early, "allow")
		r.expect(first, "allow")
		r.expect(second, "deny")
		if sends, decided := r.server.Requests(sessiontest.Send), r.gate.decided.Load(); sends > 2 || decided != 2 {
			t.Errorf("%d sends and %d decisions", sends, decided)
		}
	}
}

func TestCallsThatPausedTogetherShareARequest(t *testing.T) {
	t.Parallel()
	w := New(Config{}).newWorker(sessionID)
	for i := range largestBatch + 1 {
		w.open(&event{ID: fmt.Sprint(i), Permission: "ask"})
		w.pauses[i].final = true
	}
	if got := len(w.nextBatch()); got != largestBatch {
		t.Errorf("the batch has %d answers", got)
	}
}

func TestAFailedSendIsNeitherLostNorRepeatedNorJudgedAgain(t *testing.T) {
	t.Parallel()
	for _, fault := range []sessiontest.Fault{400, 408, 409, 429, 500, 529, sessiontest.LoseReply, sessiontest.FailAfter} {
		for _, queues := range []bool{false, true} {
			r := newRig(t, sessiontest.Options{Queues: queues})
			r.server.Script(sessiontest.Failing(sessiontest.Send, fault, 2))
			id := r.session.Bash("git reset --hard")
			r.poll()
			r.expect(id, "deny")
			if told, decided := len(r.heard.sent()), r.gate.decided.Load(); told != 1 || decided != 1 {
				t.Errorf("fault %d: reported %d times, and judged %d times", fault, told, decided)
			}
		}
	}
}

func TestARequestThatHangsIsMadeAgain(t *testing.T) {
	t.Parallel()
	for _, op := range []sessiontest.Operation{sessiontest.Get, sessiontest.List, sessiontest.Stream} {
		r := newRig(t, sessiontest.Options{})
		r.config.RequestTimeout = 500 * time.Millisecond
		r.server.Script(sessiontest.Failing(op, sessiontest.Hang, 1))
		id := r.session.Bash("ls")
		r.watch(forEver)
		if a := r.session.Await(id); a.Result != "allow" {
			t.Errorf("after a %s that hung, the answer is %q", op, a)
		}
	}
}

func TestOneRejectedAnswerHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	gone, waiting := r.session.Bash("ls"), r.session.Bash("pwd")
	r.session.Abandon(gone)
	r.poll()
	r.expect(waiting, "allow")
	r.expectNoAnswer(gone)
}

func TestPollSaysWhyItFailed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op    sessiontest.Operation
		fault sessiontest.Fault
		want  string
	}{
		{sessiontest.Get, http.StatusNotFound, "check the session id"},
		{sessiontest.List, http.StatusForbidden, "check ANTHROPIC_API_KEY"},
		{sessiontest.List, http.StatusInternalServerError, "gave up after 6 tries"},
		{sessiontest.Send, http.StatusNotFound, "404"},
		{sessiontest.Send, http.StatusBadRequest, "rejects their confirmations"},
		{sessiontest.Send, http.StatusFound, "redirect"},
	} {
		r := newRig(t, sessiontest.Options{})
		r.server.Script(sessiontest.Failing(c.op, c.fault, -1))
		r.session.Bash("ls")
		if err := New(r.config).Poll(t.Context(), sessionID); err == nil || !strings.Contains(err.Error(), c.want) || len(r.heard.sent()) > 0 {
			t.Errorf("%d on %s: got %v with %d reported, want %q", c.fault, c.op, err, len(r.heard.sent()), c.want)
		}
	}
}
