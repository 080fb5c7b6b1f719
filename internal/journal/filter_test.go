package journal

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

func sample(t *testing.T) string {
	dir := t.TempDir()
	w := smallWriter(t, dir)
	for n, e := range []Entry{
		{Verdict: Allow, Harness: "claude", Session: "abc", Project: "/p/app", Findings: []Finding{{"mail", "warn"}}},
		{Verdict: Block, Harness: "claude", Session: "abd", Project: "/p/app2", RuleID: "destructive.git.clean", Code: "BUILT_IN_RULE"},
		{Verdict: Hold, Session: `q"é`, Dir: "/p/app/sub", RuleID: "prod", Code: "HELD", Findings: []Finding{{"outranked", "ask"}}},
		{Verdict: Allow, Findings: []Finding{{"prod", "hold"}, {"prod", "hold"}}, Input: []byte(`{"verdict":"block","harness":"x"}`)},
		{Verdict: Block, Harness: "codex", Code: "UNREADABLE_CALL"},
		{Verdict: Ran, Harness: "claude"},
	} {
		e.ID, e.Time, e.Micros, e.Tool = numbered(n+1).ID, at(n+1), int64(100*(n+1)), "Bash"
		check(t, w.Append(&e))
	}
	return dir
}

func TestFilters(t *testing.T) {
	v := open(t, sample(t))
	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{Filter{Since: at(2), Until: at(4)}, "2 3"},
		{Filter{Verdicts: []Verdict{Block, Hold}}, "2 3 5"},
		{Filter{Rule: "destructive"}, "2"},
		{Filter{Rule: "destructive.git."}, "2"},
		{Filter{Rule: "destructive.gi"}, ""},
		{Filter{Rule: "prod"}, "3 4"},
		{Filter{Rule: "UNREADABLE_CALL"}, "5"},
		{Filter{Session: "ab"}, "1 2"},
		{Filter{Session: `q"é`}, "3"},
		{Filter{Project: "/p/app"}, "1 3"},
		{Filter{Project: "/"}, "1 2 3"},
		{Filter{Harness: "plain"}, "3 4"},
		{Filter{Harness: "claude", Verdicts: []Verdict{Allow}}, "1"},
	} {
		if got := ids(v.Oldest(c.filter)); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.filter, got, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	dir := sample(t)
	for _, id := range []string{"d_0002", "0002"} {
		if e, err := Find(dir, id); err != nil || e.Verdict != Block {
			t.Errorf("%s: %+v, %v", id, e, err)
		}
	}
	if _, err := Find(dir, "d_000"); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("an ambiguous id: %v", err)
	}
	if _, err := Find(dir, "d_9"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown id: %v", err)
	}
}

func TestFindTakesAControlPlanesID(t *testing.T) {
	dir, e := t.TempDir(), numbered(1)
	e.ID = "dec/7f3a"
	release := holdLock(t, dir)
	check(t, smallWriter(t, dir).Append(e))
	release()
	if found, err := Find(dir, "dec/7"); err != nil || found.ID != e.ID {
		t.Errorf("got %+v, error %v", found, err)
	}
}

func TestStats(t *testing.T) {
	got := Summarise(open(t, sample(t)).Oldest(Filter{}))
	want := &Stats{
		Decisions: 5, From: at(1), To: at(5),
		Verdicts:  map[Verdict]int{Allow: 2, Block: 2, Hold: 1, Ran: 1},
		Harnesses: map[string]int{"claude": 2, "codex": 1, "plain": 2},
		Rules: []*RuleCount{
			{Rule: "prod", Calls: 2, Held: 1, Approved: 1}, {Rule: "UNREADABLE_CALL", Calls: 1, Blocked: 1},
			{Rule: "destructive.git.clean", Calls: 1, Blocked: 1}, {Rule: "mail", Calls: 1, Warned: 1},
		},
		Latency: Latency{Median: 300, P95: 500, P99: 500, Max: 500},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if empty := Summarise(slices.Values([]*Entry{})); empty.Decisions != 0 {
		t.Errorf("got %+v", empty)
	}
}

func TestHealth(t *testing.T) {
	health := Check(sample(t))
	if want := map[string]time.Time{"claude": at(6), "codex": at(5), "plain": at(4)}; health.Problem != nil || health.Entries != 6 || !reflect.DeepEqual(health.LastReport, want) {
		t.Errorf("got %+v", health)
	}
	home := t.TempDir()
	health = Check(filepath.Join(home, "gate", "journal"))
	if left, _ := os.ReadDir(home); health.Problem != nil || len(left) > 0 {
		t.Errorf("a journal not yet made: %v, and %v is left", health.Problem, left)
	}
	check(t, os.WriteFile(filepath.Join(home, "gate"), nil, 0o600))
	if Check(filepath.Join(home, "gate", "journal")).Problem == nil {
		t.Error("a file in the folder's place is healthy")
	}
}
