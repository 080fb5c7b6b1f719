package chaos

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

type sequence struct {
	Name   string           `json:"name"`
	Plan   jsontext.Value   `json:"plan"`
	Calls  []step           `json:"calls"`
	Events []jsontext.Value `json:"expect_events"`
}

type step struct {
	Tool  string         `json:"tool"`
	Input jsontext.Value `json:"input"`
	At    *int           `json:"at_s"`
	Tiers struct {
		Decision    string `json:"decision"`
		Code        string `json:"code"`
		RuleID      string `json:"ruleId"`
		Destructive bool   `json:"destructive"`
		PolicyHit   bool   `json:"policyHit"`
	} `json:"tier_verdict"`
	Expect struct {
		Verdict string `json:"verdict"`
		Code    string `json:"code"`
		Reason  string `json:"reason"`
		Prefix  string `json:"reason_prefix"`
	} `json:"expect"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(plan string) string { return base64.RawURLEncoding.EncodeToString([]byte(plan)) }

func sequences(t testing.TB) (all []sequence) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile("../../testdata/vectors/chaos.json")), &all, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	return all
}

func (s sequence) variable() (value string) {
	if json.Unmarshal(s.Plan, &value) != nil {
		return encode(string(s.Plan))
	}
	return value
}

func (s step) judged() Judged {
	c := Judged{Tool: s.Tool, Decision: cmp.Or(s.Tiers.Decision, Allowed), RuleID: s.Tiers.RuleID, Destructive: s.Tiers.Destructive, PolicyHit: s.Tiers.PolicyHit}
	if s.Input != nil {
		c.Input = must(call.Parse(s.Input))
	}
	return c
}

// check compares what the agent is told: the faults' verdict, or else the tiers'.
func (s step) check(t *testing.T, faults call.Verdict) {
	t.Helper()
	verdict, code := s.judged().Decision, s.Tiers.Code
	if !faults.Allowed() {
		verdict, code = map[call.Level]string{call.Block: Denied, call.Hold: Held}[faults.Level], string(faults.Code)
	}
	want := s.Expect
	if verdict != want.Verdict || code != want.Code || !strings.HasPrefix(faults.Reason, want.Prefix) || want.Prefix == "" && faults.Reason != want.Reason {
		t.Errorf("%s %s: got %s %s %q, want %+v", s.Tool, s.Input, verdict, code, faults.Reason, want)
	}
}

func TestVectorsOnFiles(t *testing.T) {
	for _, s := range sequences(t) {
		t.Run(s.Name, func(t *testing.T) {
			events := filepath.Join(t.TempDir(), "events")
			run, err := Join(s.variable(), events)
			elapsed := 0
			for _, c := range s.Calls {
				if err != nil {
					c.check(t, call.Refusal(err))
					continue
				}
				if c.At != nil {
					age(t, events, time.Duration(*c.At-elapsed)*time.Second)
					elapsed = *c.At
				}
				c.check(t, must(run.Take(c.judged(), time.Now())).Verdict)
			}
			written, _ := os.ReadFile(events)
			var got, want []string
			for line := range bytes.Lines(written) {
				event, wellFormed := ParseEvent(line)
				head := `{"ts":"` + must(time.Parse(TimeLayout, event.Time)).Format(TimeLayout) + `","runId":"` + run.plan.RunID + `","component":"gate",`
				got = append(got, strings.Replace(string(line), head, "{", 1))
				if !wellFormed {
					t.Errorf("malformed: %s", line)
				}
			}
			for _, event := range s.Events {
				want = append(want, string(event)+"\n")
			}
			if !slices.Equal(got, want) {
				t.Errorf("got events\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func age(t *testing.T, events string, by time.Duration) {
	t.Helper()
	for _, file := range must(filepath.Glob(CountersDir(events) + "/*")) {
		if err := os.Chtimes(file, time.Time{}, must(os.Stat(file)).ModTime().Add(-by)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestVectorsInMemory(t *testing.T) {
	for _, s := range sequences(t) {
		plan, err := DecodePlan(s.variable())
		if err != nil {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			var counters Memory
			var now time.Time
			for _, c := range s.Calls {
				if c.At != nil {
					now = time.Time{}.Add(time.Duration(*c.At) * time.Second)
				}
				if judged := c.judged(); judged.Decision == Allowed {
					c.check(t, must(plan.Inject(&counters, judged.Tool, judged.Input, now)).Verdict)
				}
			}
		})
	}
}
