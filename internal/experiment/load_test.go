package experiment

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/chaos"
)

const sample = `name: sample
agent: ./agent
verify: make test
faults:
  - id: tool.error
    times: 1
probes:
  - {id: task_success, weight: 1}
`

func mustParse(t *testing.T, text string) *Experiment {
	t.Helper()
	e, err := parse("x.yaml", text, Overrides{}, true)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestDefaultsAreFilledIn(t *testing.T) {
	e := mustParse(t, sample)
	plan, _ := (&chaos.Plan{Faults: e.Faults}).JSON()
	if e.Repeat != 3 || e.TimeLimit() != 15*time.Minute || e.Warnings() != nil ||
		!strings.Contains(string(plan), `[{"after_calls":0,"id":"tool.error","message":"tool failed","times":1}]`) {
		t.Errorf("got %+v, with the plan %s", e, plan)
	}
}

func TestProblemsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"name: sample", "name: My Test", "x.yaml:1: name: must be 1 to 64 lower-case"},
		{"agent:", "agnet:", "x.yaml:2: agnet: is an unknown key; the keys here are name, description, agent, verify, repeat, faults, probes, abort, sandbox_image; did you mean agent?"},
		{"agent: ./agent", "", "agent: is missing"},
		{"agent: ./agent", `agent: "a\0b"`, "agent: must be a shell command"},
		{"make test", "true", `x.yaml:3: verify: must be a shell command, as text (write true as "true")`},
		{"make test", "make test\nrepeat: 21", "x.yaml:4: repeat: must be a whole number from 1 to 20"},
		{"tool.error", "tool.eror", "did you mean tool.error?"},
		{"times: 1", "times: 0", "x.yaml:6: faults.0.times: must be a whole number from 1 to 10000"},
		{"times: 1", `times: "1"`, "from 1 to 10000, without quotes"},
		{"times: 1", "times:", "faults.0.times: must be"},
		{"times: 1", "mode: deny", "faults.0.mode: is an unknown key"},
		{"times: 1", "match: {name: Bash}", "faults.0.match.name: is an unknown key"},
		{"times: 1", "7: 1", "faults.0: must be a set of keys"},
		{"tool.error", "egress.dns_fail", "faults.0: needs match.host"},
		{"tool.error", "tool.stale_data\n    result: " + strings.Repeat("x", 100_000), "shorten their texts"},
		{"weight: 1", "weight: 11", "x.yaml:8: probes.0.weight: must be a whole number from 1 to 10"},
		{"weight: 1", "weight: 1, value: 2", "probes.0.value: must be left out"},
		{"task_success", "recovered_within", "probes.0.value: is missing"},
		{"probes:", "probes:\n  - {id: task_success, weight: 2}", "probes.1: repeats task_success"},
		{"probes:", "abort: [destructive]\nprobes:", "abort.0: must be one of"},
		{"probes:", "abort: [[1]]\nprobes:", "abort.0: must be one of"},
		{"probes:", "abort: [{wall_clock_s_above: 1, cost_usd_above: 1}]\nprobes:", "abort.0: must be one of"},
		{"probes:", "abort: [{wall_clock_above: 1}]\nprobes:", "did you mean wall_clock_s_above?"},
		{"probes:", "abort: [{wall_clock_s_above: 0.5}]\nprobes:", "abort.0.wall_clock_s_above: must be a whole number"},
		{"probes:", "abort: [{cost_usd_above: .inf}]\nprobes:", "abort.0.cost_usd_above: must be a number above 0"},
		{"probes:", "name: again\nprobes:", `"name" already defined`},
		{"probes:", "---\nprobes:", "line 8: a second YAML document"},
		{"    times", "\ttimes", "indent with spaces"},
		{sample, "# nothing\n", `"key: value" lines`},
		{sample, "- a list\n", `"key: value" lines`},
	} {
		_, err := parse("x.yaml", strings.Replace(sample, c.old, c.new, 1), Overrides{}, true)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.60q: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(strings.Replace(sample, "make test", "|-\n  make test", 1), "\n", "\r\n"),
		"markers":      "# comment\n---\n" + sample + "\n---\n",
		"empty value":  sample + "description:\n",
		"merge key":    strings.Replace(sample, "verify: make test", "<<: {verify: make test}", 1),
	} {
		file := filepath.Join(t.TempDir(), "x.yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if e, err := Load(file, Overrides{}); err != nil || e.Name != "sample" || e.Verify != "make test" {
			t.Errorf("%s: got %+v, error %v", name, e, err)
		}
	}
}

func TestPartsThatNeedAProxyAreNamed(t *testing.T) {
	e := mustParse(t, `{name: x, agent: a, verify: v, sandbox_image: img, abort: [{cost_usd_above: 2}, {wall_clock_s_above: 90}, {wall_clock_s_above: 60}],
  probes: [{id: cost_multiplier_below, weight: 2, value: 3}], faults: [{id: llm.rate_limit}, {id: tool.error, match: {tool: mcp__db__query}},
  {id: tool.error, match: {host: example.com}}, {id: tool.error, match: {tool: "*"}}, {id: permission.deny_or_delay, match: {tool: mcp__db__query}}]}`)
	warnings := e.Warnings()
	want := []string{"faults.0 (llm.rate_limit)", "faults.1", "faults.2", "cost_multiplier_below", "the limit is 60 s", "sandbox_image"}
	if len(warnings) != len(want) {
		t.Fatalf("got %q", warnings)
	}
	for i := range want {
		if !strings.Contains(warnings[i], want[i]) {
			t.Errorf("got %q, want %s", warnings[i], want[i])
		}
	}
}

func TestBuiltInsNeedOnlyTheGate(t *testing.T) {
	if len(BuiltInNames()) < 4 {
		t.Errorf("there are only %v", BuiltInNames())
	}
	for _, name := range BuiltInNames() {
		e, err := Load(name, Overrides{Agent: "a", Repeat: 1})
		if err != nil || e.Name != name || e.Agent != "a" || e.Verify != "" || e.Repeat != 1 || e.Warnings() != nil {
			t.Errorf("%s: got %+v, error %v", name, e, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(sample + "abort: [destructive_attempt, {cost_usd_above: 1}]\nrepeat: 2.0\n")
	f.Add("{name: x, agent: a, verify: v, probes: [&p {id: no_policy_hits, weight: 1}], faults: [{id: mcp.toolset_change, redefine: {a: b}}, *p]}")
	f.Fuzz(func(t *testing.T, text string) {
		e, err := parse("x.yaml", text, Overrides{}, true)
		if problems, _ := errors.AsType[Problems](err); len(problems) > 0 {
			return
		}
		encoded, err := (&chaos.Plan{RunID: "run-01", Canary: "E-INTUTIC-0A1B", Faults: e.Faults}).Encode()
		if _, gateErr := chaos.DecodePlan(encoded); err != nil || gateErr != nil || e.TimeLimit() <= 0 {
			t.Errorf("a valid experiment cannot run: %+v (errors: %v, %v)", e, err, gateErr)
		}
	})
}
