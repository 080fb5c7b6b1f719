package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/store/storetest"
)

// A fixture is two replicas' ledgers on one database, with one clock.
type fixture struct {
	*testing.T
	*Ledger
	other   *Ledger
	elapsed atomic.Int64
}

func onEach(t *testing.T, test func(f *fixture)) {
	storetest.Each(t, func(t *testing.T, location string) {
		f := &fixture{T: t}
		for _, l := range []**Ledger{&f.Ledger, &f.other} {
			*l = must(Open(t.Context(), location, func() time.Time {
				return time.Date(2030, 1, 7, 12, 30, 0, 0, time.UTC).Add(time.Duration(f.elapsed.Load()))
			}))
			t.Cleanup(func() { (*l).Close() })
		}
		test(f)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) pass(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) want(what string, got, want any) {
	f.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f *fixture) wantRefusal(what string, err error, kind RefusalKind) {
	f.Helper()
	if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Kind != kind {
		f.Errorf("%s: got %v, want a refusal of kind %d", what, err, kind)
	}
}

// race runs work eight times at once, on both replicas.
func (f *fixture) race(work func(l *Ledger, i int)) {
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { work([]*Ledger{f.Ledger, f.other}[i%2], i) })
	}
	group.Wait()
}

func (f *fixture) notices() (texts []string) {
	for {
		n := must(f.ClaimNotice(f.Context(), time.Minute))
		if n == nil {
			return texts
		}
		f.want("dropping a notice", f.DropNotice(f.Context(), n), nil)
		texts = append(texts, n.Text)
	}
}

func heldCall(id, rule string) controlplane.Hold {
	return controlplane.Hold{V: 1, HoldID: id, RuleID: rule, Tool: "Deploy", HoldKey: controlplane.HoldKey{ToolNameNormalized: "deploy", TargetHash: "abc"}}
}

func (f *fixture) file(member string, holds ...controlplane.Hold) []string {
	return must(f.FileHolds(f.Context(), member, holds, nil))
}

func approval(by string) Review { return Review{By: &Key{Member: by, Role: Admin}, Approve: true} }

func TestAReleasedMigrationNeverChanges(t *testing.T) {
	if sum := hashOf(schema().Migrations[0])[:16]; sum != "4536b062e112720f" {
		t.Errorf("the first migration's sum is now %s; add a migration, and leave this one as it was", sum)
	}
}

func TestAKeyWorksUntilItIsRevokedAndIsStoredOnlyAsAHash(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		key := must(NewKey(" Ann@Example.com", "em", []string{"dba", " dba", "on call"}))
		secret, spare := must(f.AddKey(ctx, key)), must(f.AddKey(ctx, must(NewKey("ann@example.com", "VIEWER", nil))))
		f.want("the key", *must(f.other.KeyFor(ctx, secret)), Key{key.ID, "ann@example.com", Manager, []string{"dba", "on call"}, f.now(), time.Time{}})
		token := must(f.SignIn(ctx, key))
		f.want("who is signed in", must(f.other.SignedIn(ctx, token)).ID, key.ID)
		var stored string
		f.want("reading", f.read(ctx).row(`SELECT id || api_keys.hash || sign_ins.hash FROM api_keys JOIN sign_ins ON id = key_id`).Scan(&stored), nil)
		f.want("a secret is stored", strings.Contains(stored, secret[len(key.ID)+1:]) || strings.Contains(stored, token), false)

		f.want("keys revoked by id", len(must(f.Revoke(ctx, key.ID))), 1)
		_, keyErr := f.KeyFor(ctx, secret)
		_, tokenErr := f.SignedIn(ctx, token)
		f.want("a revoked key and its sign-in", []error{keyErr, tokenErr}, []error{ErrUnknown, ErrUnknown})

		token = must(f.SignIn(ctx, must(f.KeyFor(ctx, spare))))
		f.pass(SignInLifetime)
		_, tokenErr = f.SignedIn(ctx, token)
		f.want("an old sign-in", tokenErr, ErrUnknown)
		f.want("keys revoked by member", len(must(f.Revoke(ctx, "ANN@example.com"))), 2)
		_, err := f.Revoke(ctx, "bo")
		f.wantRefusal("revoking nobody", err, NotFound)
		f.want("a first key, with all revoked", must(f.AddFirstKey(ctx)), "")
	})
}

func TestReplicasShareOneWorkspaceAndOneFirstKey(t *testing.T) {
	onEach(t, func(f *fixture) {
		f.race(func(l *Ledger, _ int) { must(l.AddFirstKey(f.Context())) })
		f.want("keys", len(must(f.Keys(f.Context()))), 1)
		f.want("the other's workspace", f.other.Workspace, f.Workspace)
	})
}

func TestRepeatsOfAWaitingHoldAreOneHold(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		f.race(func(l *Ledger, i int) {
			must(l.FileHolds(ctx, "ann", []controlplane.Hold{heldCall(fmt.Sprint("h", i/2), "r")}, func(h *Hold) string { return h.Tool }))
		})
		first := must(f.Hold(ctx, "h0"))
		f.want("attempts, each id once", first.Attempts, 4)
		f.want("another of its ids", must(f.Hold(ctx, "h3")).EntryID, first.EntryID)
		f.want("notices", f.notices(), []string{"Deploy"})
		f.want("another member's use of an id", f.file("bo", heldCall("h0", "r")), []string{""})
		f.file("bo", heldCall(first.EntryID, "r"))
		f.want("the entry that another hold is named after", must(f.Hold(ctx, first.EntryID)).Member, "ann")

		// Our gates tell calls apart by what the server cannot see.
		a, b := heldCall("a", "r"), heldCall("b", "r")
		a.Context = controlplane.HoldContext{Source: "gate_sdk", Dir: "/p"}
		b.Context = a.Context
		f.file("ann", a, b, heldCall("other rule", "s"))
		must(f.ReviewHold(ctx, "h1", approval("cy"), 0))
		f.file("ann", heldCall("after the review", "r"))
		f.want("holds that wait", len(must(f.Holds(ctx, controlplane.Pending, 100, 0))), 5)
	})
}

func TestRacingReviewsHaveOneWinner(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		f.file("ann", heldCall("h", "r"))
		plan := must(f.CapturePlan(ctx, "ann", controlplane.PlanCapture{Steps: []jsontext.Value{[]byte(`{}`)}}, nil))
		var holdWins, planWins atomic.Int32
		f.race(func(l *Ledger, i int) {
			review := Review{By: &Key{Member: fmt.Sprint("reviewer", i), Role: Manager}, Approve: i%4 < 2}
			if _, err := l.ReviewHold(ctx, "h", review, time.Minute); err != nil {
				f.wantRefusal("a later review", err, Conflict)
			} else {
				holdWins.Add(1)
				f.want("the stored reviewer", must(f.Hold(ctx, "h")).Reviewer, review.By.Member)
				f.want("a bypass exists", len(must(f.Bypasses(ctx, "ann"))) == 1, review.Approve)
			}
			if _, err := l.ReviewPlan(ctx, plan.ID, review); err != nil {
				f.wantRefusal("a later review of the plan", err, Conflict)
			} else {
				planWins.Add(1)
			}
		})
		f.want("winners", []int32{holdWins.Load(), planWins.Load()}, []int{1, 1})
	})
}

func TestAnApprovalServesOneCallEvenWhereTwoRulesHoldIt(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		report := func(kind controlplane.EventKind, rule, reason string) {
			must(f.AddEvents(ctx, "ann", []*Event{{ID: NewID(""), Time: f.now(), Kind: kind, RuleID: rule, Reason: reason, Key: heldCall("", "").HoldKey}}))
		}
		inForce := func(when string, want int) {
			f.Helper()
			f.want("approvals "+when, len(must(f.Bypasses(ctx, "ann"))), want)
		}
		f.file("ann", heldCall("hold_a", "a"), heldCall("hold_b", "b"))
		must(f.ReviewHold(ctx, "hold_a", approval("bo"), time.Minute))
		f.want("another member's approvals", len(must(f.Bypasses(ctx, "bo"))), 0)
		report(controlplane.BypassUsed, "", "approved on hold hold_a")
		inForce("once used", 0)
		report(controlplane.ToolHeld, "b", "")
		inForce("after the second rule held the call", 1)
		must(f.ReviewHold(ctx, "hold_b", approval("bo"), time.Minute))
		report(controlplane.BypassUsed, "", "approved on hold hold_a")
		report(controlplane.BypassUsed, "", "approved on hold hold_b")
		report(controlplane.ToolAllowed, "", "")
		report(controlplane.ToolHeld, "a", "")
		inForce("after the call ran, and was held again", 0)

		ours := heldCall("hold_ours", "a")
		ours.Context = controlplane.HoldContext{Source: "gate_sdk", Dir: "/p"}
		f.file("ann", ours)
		must(f.ReviewHold(ctx, "hold_ours", approval("bo"), time.Minute))
		report(controlplane.BypassUsed, "", "approved by bo in hold_ours [a]")
		inForce("for a gate that counts uses itself", 1)
		f.pass(time.Minute)
		inForce("once expired", 0)
	})
}

func TestASessionKeepsItsApprovedPlanUntilAnotherIsApproved(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		capture := func(member string) string {
			return must(f.CapturePlan(ctx, member, controlplane.PlanCapture{SessionID: "s", Steps: []jsontext.Value{[]byte(`{"tool":"Bash"}`)}}, nil)).ID
		}
		current := func(when, id string, state controlplane.PlanState) {
			f.Helper()
			p := must(f.SessionPlan(ctx, "ann", "s"))
			f.want("the plan "+when, []any{p.ID, p.State}, []any{id, state})
		}
		replaced, first := capture("ann"), capture("ann")
		capture("bo")
		current("that waits", first, controlplane.PlanPending)
		_, err := f.ReviewPlan(ctx, replaced, approval("cy"))
		f.wantRefusal("approving a replaced plan", err, Conflict)
		_, err = f.ReviewPlan(ctx, first, approval("ann"))
		f.wantRefusal("approving one's own", err, Forbidden)
		must(f.ReviewPlan(ctx, first, approval("cy")))
		second := capture("ann")
		current("while a newer one waits", first, controlplane.PlanApproved)
		must(f.ReviewPlan(ctx, second, approval("cy")))
		must(f.ClosePlan(ctx, second, approval("ann"), "ABORTED"))
		current("once closed", second, controlplane.PlanCompleted)
		third := capture("ann")
		must(f.ReviewPlan(ctx, third, approval("cy")))
		f.pass(PlanLifetime)
		current("after a week", third, controlplane.PlanCompleted)
		f.want("approved plans", len(must(f.Plans(ctx, controlplane.PlanApproved, "", 10, 0))), 0)
	})
}

func TestEachEventIsStoredCountedAndListedOnce(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		const count = 120
		batch := func(reversed bool) (events []*Event) {
			for i := range count + 1 {
				i %= count
				kind := []controlplane.EventKind{controlplane.ToolBlocked, controlplane.ToolAllowed, controlplane.ToolAllowed}[i%3]
				events = append(events, &Event{ID: fmt.Sprint(i), Time: f.now().Add(-time.Duration(i/4) * 10 * time.Minute), Kind: kind, Tool: "a\x00b\xff"})
			}
			if reversed {
				slices.Reverse(events)
			}
			return events
		}
		var added atomic.Int32
		f.race(func(l *Ledger, i int) { added.Add(int32(len(must(l.AddEvents(ctx, "ann", batch(i%4 < 2)))))) })
		f.want("events added", added.Load(), count)
		f.want("another member's with the same ids", len(must(f.AddEvents(ctx, "bo", batch(false)))), count)

		tally := func(filter Filter) []int {
			counts, counted, seen := must(f.Counts(ctx, filter)), 0, map[string]bool{}
			for _, n := range counts {
				counted += n.Events
			}
			listed := 0
			for after := (*Event)(nil); ; {
				events := must(f.Events(ctx, filter, counts, after, 7))
				if len(events) == 0 {
					return []int{counted, listed, len(seen)}
				}
				for _, e := range events {
					f.want("newest first", after != nil && e.Time.After(after.Time), false)
					after, seen[e.ID], listed = e, true, listed+1
				}
			}
		}
		f.want("all", tally(Filter{}), []int{2 * count, 2 * count, 2 * count})
		f.want("one member's blocks", tally(Filter{Member: "ann", Kind: controlplane.ToolBlocked}), []int{40, 40, 40})
		f.want("a name that PostgreSQL cannot hold", tally(Filter{Member: "\x00\xff"}), []int{0, 0, 0})
		f.want("tidying with no limit", f.Tidy(ctx, time.Time{}), nil)
		f.want("all, still", tally(Filter{})[1], 2*count)
		f.want("tidying", f.Tidy(ctx, f.now()), nil)
		f.want("those of this hour", tally(Filter{}), []int{32, 32, 32})
		var rows int
		f.want("counting", f.read(ctx).row(`SELECT COUNT(*) FROM events`).Scan(&rows), nil)
		f.want("rows left", rows, 32)
	})
}

func TestOnlyARegularGatesSilenceIsAnnouncedAndOnlyOnce(t *testing.T) {
	onEach(t, func(f *fixture) {
		ctx := f.Context()
		must(f.AddKey(ctx, must(NewKey("ann", "DEVELOPER", nil))))
		report := func(member, harness string) {
			must(f.AddEvents(ctx, member, []*Event{{ID: NewID(""), Time: f.now(), Kind: controlplane.ToolAllowed, Harness: harness}}))
		}
		sweep := func() []string {
			f.race(func(l *Ledger, _ int) {
				f.want("sweeping", l.SweepGates(ctx, func(g *Gate) string { return fmt.Sprint(g.Member, " ", g.Harness, " ", g.Silent) }), nil)
			})
			return f.notices()
		}
		for range regularDays {
			f.pass(day)
			report("ann", "claude")
			report("has no key", "claude")
		}
		report("ann", "tried once")
		f.pass(SilentAfter - time.Minute)
		f.want("before the limit", sweep(), []string{})
		f.pass(time.Minute)
		f.want("at the limit", sweep(), []string{"ann claude true"})
		f.want("again", sweep(), []string{})
		report("ann", "claude")
		f.want("on its return", sweep(), []string{"ann claude false"})
		f.pass(week)
		f.want("gates after a silent week", len(must(f.Gates(ctx))), 0)
	})
}

func TestANoticeGoesToOneReplicaAndComesBackIfThatDies(t *testing.T) {
	onEach(t, func(f *fixture) {
		must(f.FileHolds(f.Context(), "ann", []controlplane.Hold{heldCall("h", "r")}, func(*Hold) string { return "news" }))
		var claims atomic.Int32
		f.race(func(l *Ledger, _ int) {
			if must(l.ClaimNotice(f.Context(), time.Minute)) != nil {
				claims.Add(1)
			}
		})
		f.want("claims", claims.Load(), 1)
		f.pass(time.Minute)
		f.want("after the lease", f.notices(), []string{"news"})
	})
}
