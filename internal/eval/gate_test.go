package eval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

const vectors = "../../testdata/vectors/"

// A scratch is a fresh home with a repository in it.
type scratch struct {
	config  Config
	project string
}

func newScratch(t *testing.T) *scratch {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	s := &scratch{project: home + "/project", config: Config{
		Home: home, StateDir: home + "/.intutic/gate", SnapshotPath: home + "/.intutic/hooks/policy-snapshot.rules", Disk: place.LocalDisk(),
		Getenv: func(string) string { return "" }, Environ: func() []string { return nil }, Now: time.Now,
	}}
	if err := errors.Join(err, os.MkdirAll(s.project+"/.git", 0o700)); err != nil {
		t.Fatal(err)
	}
	return s
}

// write puts a file in the home.
func (s *scratch) write(t *testing.T, name, text string) {
	t.Helper()
	file := filepath.Join(s.config.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func (s *scratch) bash(line string) *call.Call {
	return &call.Call{Tool: "Bash", Input: call.NewObject(call.NewString(line).Named("command")), Dir: s.project}
}

// decide uses a new gate each time, as a new process would.
func (s *scratch) decide(c *call.Call) call.Verdict {
	return New(s.config).Decide(Budget{Start: time.Now(), Limit: time.Minute}, func() (*call.Call, error) { return c, nil })
}

func readVectors(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(vectors + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTierVectors(t *testing.T) {
	t.Parallel()
	var cases []struct {
		Name, Snapshot, Workspace, Tool string
		Input                           jsontext.Value
		Env                             map[string]string
		Session                         struct {
			ID      string
			Plan    []string
			History []jsontext.Value
		}
		Expect struct {
			Decision, Code, RuleID string
			Advisories             []string
		}
	}
	if err := json.Unmarshal([]byte(readVectors(t, "tiers.json")), &cases, json.MatchCaseInsensitiveNames(true)); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			s.write(t, ".intutic/policy.yaml", "version: 1\nbuiltin: {'*': off}\n")
			if c.Snapshot != "" {
				s.write(t, ".intutic/hooks/policy-snapshot.rules", readVectors(t, "snapshot/"+c.Snapshot))
			}
			s.config.WorkspaceID, s.config.SkipDestructive = c.Workspace, c.Env["INTUTIC_GUARD_DISABLE"] == "1"
			s.config.SessionID = c.Session.ID
			for _, past := range c.Session.History {
				s.report(t, string(past))
			}
			if c.Session.Plan != nil {
				s.approvePlan(t, `[{"tool":"`+strings.Join(c.Session.Plan, `"},{"tool":"`)+`"}]`)
			}
			input, _ := call.Parse(c.Input)
			d := New(s.config).Evaluate(t.Context(), &call.Call{Tool: c.Tool, Input: input, Dir: s.project}, Deciding)
			var advisories []string
			for _, f := range d.Advisories() {
				advisories = append(advisories, f.RuleID)
			}
			v := d.Verdict
			if v.Reason == opaqueReason {
				v.RuleID = d.Deciding.RuleID
			}
			decision := map[call.Level]string{call.Off: "allow", call.Hold: "hold", call.Block: "deny"}[v.Level]
			if decision != c.Expect.Decision || string(v.Code) != c.Expect.Code || v.RuleID != c.Expect.RuleID || !slices.Equal(advisories, c.Expect.Advisories) {
				t.Errorf("got %+v with advisories %q, want %+v", v, advisories, c.Expect)
			}
		})
	}
}

func TestCommandVectors(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	gate := New(s.config)
	for line := range strings.Lines(strings.ReplaceAll(readVectors(t, "commands.jsonl"), "/home/dev", s.config.Home)) {
		c, err := call.Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		v := gate.Evaluate(t.Context(), &call.Call{Tool: c.Get("tool").Text(), Input: c.Get("input"), Dir: s.project}, Deciding).Verdict
		if want := map[string]call.Code{"deny": call.CodeBuiltIn}[c.Get("expect").Text()]; v.Code != want {
			t.Errorf("%sgot %+v", line, v)
		}
	}
}

func TestTheProjectDoesNotFollowCd(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, "other/.git/HEAD", "")
	in := func(session, dir string) call.Verdict {
		c := s.bash("rm -rf src")
		c.SessionID, c.Dir = session, s.config.Home+dir
		return s.decide(c)
	}
	got := []bool{in("s1", "/project").Allowed(), in("s1", "/other").Allowed(), in("s2", "/other").Allowed(), in("", "/other").Allowed(), in("", "").Allowed()}
	if want := []bool{true, false, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("allowed: %v, want %v", got, want)
	}
}

func TestTheLastVerifiedSnapshotStaysInForce(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	rules := readVectors(t, "snapshot/lines.rules")
	for _, text := range []string{rules, strings.ReplaceAll(rules, "poweroff", "x"), ""} {
		s.write(t, ".intutic/hooks/policy-snapshot.rules", text)
		if v := s.decide(s.bash("poweroff")); v.RuleID != "sop.no_halt" {
			t.Errorf("got %+v", v)
		}
	}
}

func TestOpaqueRefusalsNameNoRule(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, ".intutic/hooks/policy-snapshot.rules", readVectors(t, "snapshot/plan.rules"))
	if v := s.decide(s.bash("ls")); v.Code != "PLAN_NOT_APPROVED" || v.RuleID != "" || v.Reason != opaqueReason {
		t.Errorf("got %+v", v)
	}
}

func TestGuardDisableSkipsOnlyDestructiveRules(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.config.SkipDestructive = true
	for line, allowed := range map[string]bool{"git reset --hard": true, "cat .env": false, "rm -rf ~/.intutic": false} {
		if v := s.decide(s.bash(line)); v.Allowed() != allowed {
			t.Errorf("%s: got %+v", line, v)
		}
	}
}

func TestSizeLimitsAreExact(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	for size, want := range map[int]call.Code{call.MaxCommand: "", call.MaxCommand + 1: call.CodeTooLarge} {
		if v := s.decide(s.bash("echo " + strings.Repeat("x", size-len("echo ")))); v.Code != want {
			t.Errorf("%d bytes: got %q, want %q", size, v.Code, want)
		}
	}
}

type faultyTier func()

func (faultyTier) Name() string { return "faulty" }

func (f faultyTier) Check(context.Context, *Call) ([]call.Finding, error) {
	f()
	return nil, nil
}

func TestAFaultyTierRefuses(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	for want, c := range map[call.Code]struct {
		tier  faultyTier
		limit time.Duration
	}{
		call.CodeCrashed:  {func() { panic("broken") }, time.Minute},
		call.CodeDeadline: {func() { <-t.Context().Done() }, time.Millisecond},
	} {
		gate := New(s.config)
		gate.tiers = append(gate.tiers, c.tier)
		if v := gate.Decide(Budget{time.Now(), c.limit}, func() (*call.Call, error) { return s.bash("ls"), nil }); v.Allowed() || v.Code != want {
			t.Errorf("got %+v, want %s", v, want)
		}
	}
}
