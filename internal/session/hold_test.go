package session

import (
	"context"
	"regexp"
	"testing"
	"time"

	"intutic-gate/internal/eval"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/session/sessiontest"
)

func newHoldingRig(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, sessiontest.Options{})
	r.setPolicy("rules: [{id: releases, action: hold, reason: Releases are reviewed, actions: [publish]}]")
	return r
}

// holdOf waits for the nth note that a call is held, and returns the hold's id.
func (r *rig) holdOf(id string, n int) string {
	r.Helper()
	note := regexp.MustCompile(id + ` is held .* (hold_\w+)`)
	var found [][]string
	r.await("a hold", func() bool { found = note.FindAllStringSubmatch(r.heard.text(), -1); return len(found) >= n })
	return found[n-1][1]
}

func (r *rig) review(holdID string, review holds.Review) {
	r.Helper()
	desk := holds.Desk{Dir: eval.HoldsDir(r.home + "/state"), Now: time.Now}
	defer desk.Close()
	if _, err := desk.Review(r.Context(), holdID, review); err != nil {
		r.Fatal(err)
	}
}

func TestAHeldCallWaitsForItsReviewAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	r := newHoldingRig(t)
	r.watchLive(forEver)
	approved, rejected := r.session.Bash("npm publish"), r.session.Bash("cargo publish")
	r.expect(r.session.Bash("ls"), "allow")
	r.session.DropStreams()
	r.expect(r.session.Bash("pwd"), "allow")
	if r.expectNoAnswer(approved, rejected); r.gate.decided.Load() != 5 {
		t.Errorf("5 calls took %d decisions", r.gate.decided.Load())
	}
	r.review(r.holdOf(rejected, 1), holds.Review{Reason: "not today"})
	r.expect(rejected, "not today")
	r.review(r.holdOf(approved, 1), holds.Review{Approve: true, Once: true})
	r.expect(approved, "allow")
	r.holdOf(r.session.Bash("npm publish"), 1)
}

func TestAHoldThatTimesOutCanBeApprovedForARetry(t *testing.T) {
	t.Parallel()
	for _, timeout := range []time.Duration{0, 200 * time.Millisecond} {
		r := newHoldingRig(t)
		r.config.HoldTimeout = timeout
		id := r.session.Bash("npm publish")
		r.poll()
		r.expect(id, "[Intutic Governance] HELD: ")
		r.review(r.heard.sent()[0].HoldID, holds.Review{Approve: true})
		retry := r.session.Bash("npm publish")
		r.poll()
		r.expect(retry, "allow")

		r.session = r.server.Add("sesn_2", sessiontest.Options{})
		id = r.session.Bash("npm publish")
		if err := New(r.config).Poll(t.Context(), "sesn_2"); err != nil {
			t.Fatal(err)
		}
		r.expect(id, "HELD")
	}
}

func TestAHoldOutlivesARestart(t *testing.T) {
	t.Parallel()
	r := newHoldingRig(t)
	first := r.watchLive(forEver)
	id := r.session.Bash("npm publish")
	hold := r.holdOf(id, 1)
	if err := first.stop(); err != nil {
		t.Fatal(err)
	}
	second := r.start(func(ctx context.Context, c *Confirmer) error { return c.Poll(ctx, sessionID) })
	if again := r.holdOf(id, 2); again != hold {
		t.Errorf("%s became %s", hold, again)
	}
	r.review(hold, holds.Review{Approve: true})
	if r.expect(id, "allow"); second.wait() != nil {
		t.Error(second.err)
	}
}

func TestAnApprovalDoesNotPassAPolicyTightenedMeanwhile(t *testing.T) {
	t.Parallel()
	r := newHoldingRig(t)
	r.watchLive(forEver)
	id := r.session.Bash("npm publish")
	hold := r.holdOf(id, 1)
	r.setPolicy("rules: [{id: freeze, action: block, reason: Frozen, actions: [publish]}]")
	r.review(hold, holds.Review{Approve: true})
	r.expect(id, "[freeze]")
}

func TestAHeldCallThatStopsWaitingGetsNoAnswer(t *testing.T) {
	t.Parallel()
	r := newHoldingRig(t)
	r.watchLive(forEver)
	taken, interrupted := r.session.Bash("npm publish"), r.session.Bash("cargo publish")
	reviews := []string{r.holdOf(taken, 1), r.holdOf(interrupted, 1)}
	r.session.Confirm(sessiontest.Answer{ToolUseID: taken, Result: "deny"})
	r.session.Interrupt()
	r.awaitNote(taken + " no longer waits")
	r.awaitNote(interrupted + " no longer waits")
	for _, hold := range reviews {
		r.review(hold, holds.Review{Approve: true})
	}
	r.expect(r.session.Bash("ls"), "allow")
	r.expect(taken, "deny")
	r.expectNoAnswer(interrupted)
}
