package chaos

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
)

func planWith(faults string) string {
	return `{"v":1,"runId":"run-01","canary":"E-INTUTIC-0A1B","faults":[` + faults + `]}`
}

func FuzzDecodePlan(f *testing.F) {
	for _, s := range sequences(f) {
		f.Add(string(s.Plan))
	}
	f.Add(planWith(`{"id":"tool.error","message":"\ud800","times":2.0,"times":1e1},{"id":"tool.stale_data","match":7}`))
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []string{text, encode(text)} {
			plan, err := DecodePlan(value)
			if err != nil {
				if !strings.HasPrefix(err.Error(), PlanVariable+" is not ") {
					t.Errorf("the error does not name the variable: %v", err)
				}
				continue
			}
			if again, err := DecodePlan(must(plan.Encode())); err != nil || must(again.Encode()) != must(plan.Encode()) {
				t.Errorf("written and read again, %+v became %+v (error: %v)", plan, again, err)
			}
			if v := must(plan.Inject(new(Memory), "Bash", nil, time.Time{})).Verdict; !v.Allowed() && !strings.HasSuffix(v.Reason, "["+plan.Canary+"]") {
				t.Errorf("a refusal without the canary: %+v", v)
			}
		}
	})
}

func TestCallKeyIsTheSDKs(t *testing.T) {
	input := must(call.Parse([]byte(`{"timeout_ms": 5e2, "command": "a<b && echo \u00e9"}`)))
	if got, want := CallKey(" Bash", input), "867f7f2b8fb0f3496bb3ac436062a69bd78c9be4f8f19dd31ae594a7871df425"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if CallKey("ls", nil) != CallKey("ls", call.NewObject()) {
		t.Error("a call without input differs from one with {}")
	}
}

func TestCounterFilesAreNamedAsTheSDKs(t *testing.T) {
	events := filepath.Join(t.TempDir(), "events")
	run := must(Join(encode(planWith(`{"id":"llm.rate_limit"},{"id":"permission.deny_or_delay","mode":"delay","times":1}`)), events))
	for range 3 {
		must(run.Take(Judged{Tool: "Bash", Decision: Allowed}, time.Now()))
	}
	var got []string
	for _, entry := range must(os.ReadDir(events + ".gate-counters")) {
		got = append(got, strings.Replace(entry.Name(), CallKey("Bash", nil), "KEY", 1))
	}
	if want := []string{"1.held.KEY.1", "1.hit.1", "1.released.KEY.1", "1.seen.1", "1.seen.2"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFilesThatCannotBeWrittenRefuseNothing(t *testing.T) {
	run := must(Join(encode(planWith(`{"id":"tool.error"}`)), filepath.Join(t.TempDir(), "missing", "events")))
	if outcome, err := run.Take(Judged{Tool: "Bash", Decision: Allowed}, time.Now()); err == nil || !outcome.Verdict.Allowed() {
		t.Errorf("got %+v with error %v; want an allow and an error", outcome, err)
	}
}
