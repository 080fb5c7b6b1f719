package holds

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
)

// An office is one machine's folder of holds, with a clock that tests move.
type office struct {
	*testing.T
	dir    string
	ahead  atomic.Int64
	server *controlplanetest.Server
}

func newOffice(t *testing.T) *office { return &office{T: t, dir: t.TempDir()} }

// bothWays runs a test with local holds, and with a control plane.
func bothWays(t *testing.T, test func(*office)) {
	t.Run("local", func(t *testing.T) { test(newOffice(t)) })
	t.Run("remote", func(t *testing.T) { test(newOffice(t).joined()) })
}

func (o *office) joined() *office {
	o.server = controlplanetest.Start()
	o.server.SetBypassTTL(10 * time.Minute)
	o.Cleanup(o.server.Close)
	return o
}

// desk returns a new desk each time, as a new process would have.
func (o *office) desk() *Desk {
	d := &Desk{Dir: o.dir, Now: func() time.Time { return time.Now().Add(time.Duration(o.ahead.Load())) }}
	if o.server != nil {
		d.Client = controlplane.NewClient(o.server.Account(controlplanetest.AdminKey), time.Minute)
	}
	o.Cleanup(func() { d.Close() })
	return d
}

func (o *office) pass(d time.Duration) { o.ahead.Add(int64(d)) }

func (o *office) check(err error) {
	o.Helper()
	if err != nil {
		o.Error(err)
	}
}

func attempt(useID string) Attempt {
	return Attempt{Binding: "ab12", RuleID: "prod", TTL: 10 * time.Minute, Delivery: Delivery{SessionID: "s1", UseID: useID}}
}

func (o *office) ask(a Attempt) Standing {
	o.Helper()
	s, err := o.desk().Ask(o.Context(), a, Request{Tool: "Bash", SessionID: a.Delivery.SessionID})
	if err != nil {
		o.Error(err)
		return Standing{Hold: &Hold{}}
	}
	return s
}

func (o *office) review(id string, review Review) {
	o.Helper()
	_, err := o.desk().Review(o.Context(), id, review)
	o.check(err)
}

// passes does what the gate does with a retry.
func (o *office) passes(a Attempt) bool {
	o.Helper()
	d := o.desk()
	s, err := d.Look(o.Context(), a)
	if o.check(err); !s.Passes() {
		return false
	}
	lost, err := d.Spend(o.Context(), []*Hold{s.Hold}, a.Delivery)
	o.check(err)
	return lost < 0
}

func (o *office) want(passes bool, a Attempt, when string) {
	o.Helper()
	if o.passes(a) != passes {
		o.Errorf("%s: passes is %v, want %v", when, !passes, passes)
	}
}

func race(n int, run func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { run(i) })
	}
	group.Wait()
}

func TestRacingAttemptsShareOneHoldAndOneApproval(t *testing.T) {
	bothWays(t, func(o *office) {
		race(12, func(int) { o.ask(attempt("")) })
		list, err := o.desk().List(o.Context(), true)
		if err != nil || len(list) != 1 || list[0].Attempts != 12 {
			o.Fatalf("got %d holds (error: %v), want one with 12 attempts", len(list), err)
		}
		o.review(list[0].ID, Review{Approve: true, Once: true})
		var passed atomic.Int32
		race(12, func(i int) {
			if o.passes(attempt(fmt.Sprint(i))) {
				passed.Add(1)
			}
		})
		if passed.Load() != 1 {
			o.Errorf("%d retries passed, want 1", passed.Load())
		}
		if next := o.ask(attempt("")); next.Hold.Status != Pending || next.Previous == nil || next.Previous.Status != Used {
			o.Errorf("got %+v after %+v, want a new hold after a used one", next.Hold, next.Previous)
		}
	})
}

func TestAnApprovalForOneCallPassesEachOfItsDeliveries(t *testing.T) {
	bothWays(t, func(o *office) {
		o.review(o.ask(attempt("u1")).Hold.ID, Review{Approve: true, Once: true})
		o.want(true, attempt("u2"), "the first hook file")
		o.want(true, attempt("u2"), "the second hook file")
		o.want(false, attempt("u3"), "the next call")
		other := attempt("u2")
		other.Delivery.SessionID = "s2"
		o.want(false, other, "the same id in another session")
		o.pass(time.Minute)
		o.want(false, attempt("u2"), "the same id later on")
	})
}

func TestAnApprovalIsForOneRuleOneCallAndAWhile(t *testing.T) {
	bothWays(t, func(o *office) {
		first := o.ask(attempt("")).Hold.ID
		o.want(false, attempt(""), "before the review")
		o.review(first, Review{Approve: true})
		otherRule, otherCall := attempt(""), attempt("")
		otherRule.RuleID, otherCall.Binding = "other", "cd34"
		o.want(false, otherRule, "another rule")
		o.want(false, otherCall, "another call")
		if s := o.ask(attempt("")); s.Hold.ID != first || !s.Passes() {
			o.Errorf("a call that the approval overtook got %+v", s.Hold)
		}
		o.pass(9 * time.Minute)
		o.want(true, attempt(""), "after 9 minutes")
		o.pass(time.Minute)
		o.want(false, attempt(""), "after 10 minutes")
		if s := o.ask(attempt("")); s.Hold.ID == first || s.Hold.Status != Pending {
			o.Errorf("got %+v, want a new hold", s.Hold)
		}
	})
}

func TestARejectionStandsAndIsThenRemembered(t *testing.T) {
	bothWays(t, func(o *office) {
		first := o.ask(attempt("")).Hold.ID
		o.review(first, Review{Reason: "not today"})
		for range 2 {
			if h := o.ask(attempt("")).Hold; h.ID != first || h.Status != Rejected || h.ReviewReason != "not today" {
				o.Errorf("got %+v, want the rejection", h)
			}
		}
		o.pass(11 * time.Minute)
		if s := o.ask(attempt("")); s.Hold.Status != Pending || s.Previous == nil || s.Previous.ReviewReason != "not today" {
			o.Errorf("got %+v after %+v, want a new hold after the rejection", s.Hold, s.Previous)
		}
	})
}

func TestATightenedPolicyShortensAnApproval(t *testing.T) {
	o := newOffice(t)
	o.review(o.ask(attempt("")).Hold.ID, Review{Approve: true})
	o.pass(2 * time.Minute)
	tightened := attempt("")
	tightened.TTL = time.Minute
	o.want(false, tightened, "under the new policy")
}

func TestApprovalsAreSpentAllOrNoneAndCanBeReturned(t *testing.T) {
	bothWays(t, func(o *office) {
		first, second := attempt(""), attempt("")
		second.RuleID = "other"
		var approvals []*Hold
		for _, a := range []Attempt{first, second} {
			o.review(o.ask(a).Hold.ID, Review{Approve: true, Once: true})
			s, err := o.desk().Look(o.Context(), a)
			o.check(err)
			approvals = append(approvals, s.Hold)
		}
		o.want(true, second, "a rival")
		if lost, err := o.desk().Spend(o.Context(), approvals, Delivery{}); lost != 1 || err != nil {
			o.Errorf("lost %d (error: %v), want the second", lost, err)
		}
		o.want(true, first, "the approval that was not lost")
		o.check(o.desk().Return(o.Context(), approvals[:1]))
		o.want(true, first, "a returned approval")
	})
}

func TestALocalApprovalDoesNotCountOnAControlPlane(t *testing.T) {
	o := newOffice(t)
	o.review(o.ask(attempt("")).Hold.ID, Review{Approve: true})
	o.joined().want(false, attempt(""), "after joining")
}

func TestAnotherMachinesApprovalDoesNotCount(t *testing.T) {
	theirs, ours := newOffice(t).joined(), newOffice(t)
	ours.server = theirs.server
	ours.ask(attempt(""))
	ours.review(theirs.ask(attempt("")).Hold.ID, Review{Approve: true})
	theirs.want(true, attempt(""), "where it was asked for")
	ours.want(false, attempt(""), "elsewhere")
}

func TestOldHoldsExpireAndAreClearedOut(t *testing.T) {
	o := newOffice(t)
	id := o.ask(attempt("")).Hold.ID
	o.pass(pendingLifetime)
	if _, err := o.desk().Review(o.Context(), id, Review{Approve: true}); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Errorf("got %v, want that it has expired", err)
	}
	o.pass(keptFor + time.Hour)
	o.ask(attempt(""))
	if _, err := o.desk().Find(t.Context(), id); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v, want it gone", err)
	}
}

func TestIDsMayBeShortened(t *testing.T) {
	bothWays(t, func(o *office) {
		other := attempt("")
		other.RuleID = "other"
		id := o.ask(attempt("")).Hold.ID
		o.ask(other)
		for _, short := range []string{id, id[:len(id)-1], id[len(idPrefix):], id[len(id)-8 : len(id)-1]} {
			if h, err := o.desk().Find(o.Context(), short); err != nil || h.ID != id {
				o.Errorf("%s: got %v, %v", short, h, err)
			}
		}
		for short, want := range map[string]string{"": "too short", "hold_": "too short", "hold": "short for 2 holds", "%%%%": "no hold", "../..": "no hold"} {
			if _, err := o.desk().Find(o.Context(), short); err == nil || !strings.Contains(err.Error(), want) {
				o.Errorf("%q: got %v, want %q", short, err, want)
			}
		}
	})
}

func TestASessionCannotReviewItsOwnCall(t *testing.T) {
	long := strings.Repeat("s", 80)
	for _, c := range []struct {
		session, variable string
		refused           bool
	}{
		{"s1", "CLAUDE_CODE_SESSION_ID=s1", true},
		{"s1", "CODEX_THREAD_ID=s1", true},
		{"s1", "COPILOT_AGENT_SESSION_ID=s1", true},
		{"s1", "OPENCODE_SESSION_ID=s1", true},
		{controlplane.WireID(long), "INTUTIC_SESSION_ID=" + long, true},
		{"s1", "CLAUDE_CODE_SESSION_ID=s2", false},
		{"1", "SHLVL=1", false},
		{"1", "XDG_SESSION_ID=1", false},
		{"", "INTUTIC_SESSION_ID=", false},
	} {
		err := Review{Environ: []string{c.variable}}.MayReview(c.session)
		if (err != nil) != c.refused {
			t.Errorf("session %q with %s: got %v", c.session, c.variable, err)
		}
	}
}

func TestLookingCreatesNothing(t *testing.T) {
	bothWays(t, func(o *office) {
		o.want(false, attempt(""), "with no hold")
		_, err := o.desk().List(o.Context(), true)
		o.check(err)
		if left, _ := os.ReadDir(o.dir); len(left) > 0 {
			o.Errorf("found %v", left)
		}
	})
}

func TestABlockWithNoPassLeavesTheDatabaseShut(t *testing.T) {
	o := newOffice(t)
	_, err := o.desk().AllowOnce(t.Context(), Block{DecisionID: "d_1", Binding: "cd34", RuleIDs: []string{"prod"}}, Review{Lifetime: time.Minute})
	o.check(err)
	d := o.desk()
	if pass, err := d.LookForPass(t.Context(), attempt("")); pass != nil || err != nil || d.db != nil {
		t.Errorf("got %v, %v, with database %v", pass, err, d.db)
	}
}

func TestWaitOutlastsAnOutageButNotARefusal(t *testing.T) {
	o := newOffice(t).joined()
	id := o.ask(attempt("")).Hold.ID
	o.server.SetDown(true)
	ctx, cancel := context.WithTimeout(t.Context(), 700*time.Millisecond)
	defer cancel()
	if _, err := o.desk().Wait(ctx, id); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the wait to last until its deadline", err)
	}
	o.server.SetDown(false)
	o.server.Script(controlplane.RouteDecision, controlplanetest.Answer{Status: 401})
	if _, err := o.desk().Wait(t.Context(), id); !controlplane.HasStatus(err, 401) {
		t.Errorf("got %v, want the refusal of the key", err)
	}
}
