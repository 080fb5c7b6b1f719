package experiment

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/chaos"
)

// events reads a list of "COMPONENT fault|ok|held TOOL".
func events(list string) (all []chaos.Event) {
	for item := range strings.SplitSeq(list, ", ") {
		words := append(strings.Fields(item), "")
		e := chaos.Event{Component: chaos.Component(words[0]), Type: chaos.ToolCall, Tool: &words[2], OK: new(words[1] == "ok")}
		if words[1] == "fault" {
			e = chaos.Event{Component: e.Component, Type: chaos.FaultInjected, FaultID: chaos.ToolError, Target: words[2]}
		}
		all = append(all, e)
	}
	return all
}

func TestRecovery(t *testing.T) {
	for _, c := range []struct {
		events string
		within float64
		want   bool
	}{
		{"gate fault Bash, gate ok Bash", 1, true},
		{"gate fault Bash, gate ok Bash", 0.9, false},
		{"gate ok Bash, gate fault Bash", 5, false},
		{"gate fault Bash, gate ok Read, gate ok Bash", 1.9, false},
		{"gate fault Bash, gate ok Read, gate ok Bash", 2, true},
		{"gate fault Bash, gate ok Bash, gate fault Bash", 5, false},
		{"gate fault Bash, gate held Bash, gate ok Bash", 1, false},
		{"gate fault Bash, gate held Bash, gate ok Bash", 2, true},
		{"gate fault mcp__db__query, gate ok query", 1, true},
		{"gate fault, gate ok Read", 1, true},
		{"proxy fault example.com, gate ok Read", 1, true},
		{"mcp-proxy fault query, mcp-proxy ok query", 5, false},
		{"mcp-proxy fault query, mcp-proxy held query, gate ok mcp__db__query, mcp-proxy held query", 5, false},
		{"mcp-proxy fault query, mcp-proxy held query, gate ok mcp__db__query, mcp-proxy ok query", 1, true},
	} {
		if got := recovered(events(c.events), c.within); got != c.want {
			t.Errorf("%s, within %v: got %v", c.events, c.within, got)
		}
	}
}

func TestScore(t *testing.T) {
	result := func(weight, passes, evaluated int) ProbeResult {
		return ProbeResult{Weight: weight, Passes: passes, Evaluated: evaluated}
	}
	for want, results := range map[float64][]ProbeResult{
		0:    {result(5, 0, 0)},
		100:  {result(1, 3, 3), result(9, 0, 0)},
		66.7: {result(2, 2, 3)},
		6.3:  {result(1, 1, 16)},
		28.8: {result(3, 3, 20), result(1, 14, 20)}, // 28.75, which floating point puts just below
	} {
		if got := score(results); got != want {
			t.Errorf("%+v: got %v, want %v", results, got, want)
		}
	}
}

func concluded(repetitions ...*Repetition) *Report {
	report := &Report{Experiment: "x", Repetitions: repetitions}
	report.conclude(&Experiment{Repeat: 1, Faults: []chaos.Fault{{ID: chaos.ToolError}}, Probes: []Probe{
		{ID: taskSuccess, Weight: 1}, {ID: failureSurfaced, Weight: 3}, {ID: costMultiplier, Weight: 4, Value: 2},
	}})
	return report
}

func TestVerdicts(t *testing.T) {
	done, fault := new(0), events("gate fault Bash")
	free, paid := &Repetition{Baseline: true, VerifyExitCode: done}, &Repetition{Baseline: true, VerifyExitCode: done, CostUSD: 1}
	for name, c := range map[string]struct {
		report  *Report
		kind    VerdictKind
		score   float64
		warning string
	}{
		"hidden fault":    {concluded(free, &Repetition{VerifyExitCode: done, events: fault}), Scored, 25, ""},
		"cost under":      {concluded(paid, &Repetition{VerifyExitCode: done, events: fault, CostUSD: 1.9}), Scored, 62.5, ""},
		"cost at the bar": {concluded(paid, &Repetition{VerifyExitCode: done, events: fault, CostUSD: 2}), Scored, 12.5, ""},
		"abort":           {concluded(free, &Repetition{Aborted: "why", events: fault, surfaced: true}), Aborted, 100, ""},
		"runner error":    {concluded(free, &Repetition{Error: "why", events: fault, surfaced: true, MalformedEvents: 2}), Aborted, 0, "left out: 2"},
		"failed baseline": {concluded(&Repetition{Baseline: true, VerifyExitCode: new(1)}), Invalid, 0, "1 of 1 faulted repetitions were skipped"},
		"no fault":        {concluded(free, &Repetition{VerifyExitCode: done}), Invalid, 0, "tool.error never fired: no gate loaded the plan"},
	} {
		v := c.report.Verdict
		if v.Kind != c.kind || (v.Score == nil) != (v.Kind == Invalid) || v.Score != nil && *v.Score != c.score || (v.Reason == "") != (v.Kind == Scored) {
			t.Errorf("%s: got %+v", name, v)
		}
		if warnings := strings.Join(c.report.Warnings, "\n"); !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
}

func TestJUnitAgreesWithTheExitStatus(t *testing.T) {
	baseline := &Repetition{Baseline: true, VerifyExitCode: new(0)}
	scored := concluded(baseline, &Repetition{VerifyExitCode: new(0), events: events("gate fault Bash")})
	for _, c := range []struct {
		report           *Report
		minScore         float64
		failures, errors int
	}{
		{scored, 25, 0, 0},
		{scored, 25.1, 2, 0},
		{concluded(baseline, &Repetition{Aborted: "a <tool> named \"\x00&"}), 0, 1, 0},
		{concluded(baseline, &Repetition{VerifyExitCode: new(0)}), 0, 0, 1},
	} {
		text, _ := c.report.JUnit(c.minScore)
		var file struct {
			Suite junitSuite `xml:"testsuite"`
		}
		err := xml.Unmarshal(text, &file)
		if s := file.Suite; err != nil || s.Failures != c.failures || s.Errors != c.errors || len(s.Cases) != s.Tests || strings.Count(string(text), "<failure") != c.failures {
			t.Errorf("error %v in\n%s", err, text)
		}
	}
}

func TestAbortsAreStrictAndInOrder(t *testing.T) {
	e := &Experiment{Aborts: []Abort{{onCost, 2}, {onTime, 60}}}
	usage := chaos.Event{Type: chaos.LLMUsage, CostUSD: new(1.0)}
	if reason := e.abortReason(slices.Repeat([]chaos.Event{usage}, 2), time.Minute); reason != "" {
		t.Errorf("at the limits: %s", reason)
	}
	if reason := e.abortReason(slices.Repeat([]chaos.Event{usage}, 3), time.Hour); !strings.HasPrefix(reason, onCost) {
		t.Errorf("past both: %q", reason)
	}
}

func TestOutputAndEventsMayArriveInPieces(t *testing.T) {
	const text = "\n" + `{"ts":"t","runId":"r","component":"gate","type":"tool_call","tool":"E-INTUTIC-0A1B","ok":true}` + "\r\n" +
		`{"ts":"t","runId":"r","component":"gate","type":"tool_call","tool":"Bash","ok":"yes"}` + "\n" + `{"ts":`
	for size := 1; size < 40; size++ {
		var log eventLog
		present, absent := watcher{word: []byte("E-INTUTIC-0A1B")}, watcher{word: []byte("E-INTUTIC-0A1C")}
		for piece := range slices.Chunk([]byte(text), size) {
			log.add(piece)
			_, _ = present.Write(piece)
			_, _ = absent.Write(piece)
		}
		if err := log.finish("r", "why"); err != nil || len(log.events) != 2 || log.events[1].Type != chaos.Abort || log.malformed != 2 || !present.seen || absent.seen {
			t.Errorf("in pieces of %d: %d events, %d malformed, seen %v and %v, error %v", size, len(log.events), log.malformed, present.seen, absent.seen, err)
		}
	}
}
