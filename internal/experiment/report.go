package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/chaos"
)

const reportVersion = 1

// A Report is the outcome of a run.
type Report struct {
	Version    int    `json:"version"`
	Experiment string `json:"experiment"`
	StartedAt  string `json:"startedAt"`
	FinishedAt string `json:"finishedAt"`
	// Sandbox is the wrapping command, or "host".
	Sandbox         string        `json:"sandbox"`
	Repetitions     []*Repetition `json:"repetitions"`
	Probes          []ProbeResult `json:"probes"`
	Verdict         Verdict       `json:"verdict"`
	Warnings        []string      `json:"warnings"`
	MalformedEvents int           `json:"malformedEvents"`
	ReportPath      string        `json:"reportPath"`
}

// A Repetition is one go of the agent at its task.
type Repetition struct {
	Index    int    `json:"repetition"`
	Baseline bool   `json:"baseline"`
	RunID    string `json:"runId"`
	Canary   string `json:"canary"`
	// An exit code is nil for a command that did not run, or was stopped.
	AgentExitCode   *int    `json:"agentExitCode"`
	VerifyExitCode  *int    `json:"verifyExitCode"`
	CostUSD         float64 `json:"costUsd"`
	Seconds         float64 `json:"durationS"`
	MalformedEvents int     `json:"malformedEvents"`
	EventsPath      string  `json:"eventsPath"`
	AgentOutPath    string  `json:"agentOutPath"`
	RecordingPath   string  `json:"recordingPath"`
	// Aborted is the condition that ended the run here, and Error what went wrong in the runner.
	Aborted string `json:"aborted,omitzero"`
	Error   string `json:"error,omitzero"`
	// Workspace is the clone, if it is still there.
	Workspace string           `json:"workspace,omitzero"`
	Probes    map[string]*bool `json:"probes,omitzero"`

	// dir holds what is saved of it.
	dir    string
	events []chaos.Event
	// surfaced is set if the agent's stdout held the canary.
	surfaced bool
}

// Calls returns how many calls reached a gate.
func (r *Repetition) Calls() int { return r.count(chaos.GateDecision) }

// Faults returns how many faults were injected.
func (r *Repetition) Faults() int { return r.count(chaos.FaultInjected) }

func (r *Repetition) count(kind chaos.EventType) (n int) {
	for _, e := range r.events {
		if e.Type == kind {
			n++
		}
	}
	return n
}

func (r *Repetition) failedAsBaseline() bool {
	return r.Baseline && r.VerifyExitCode != nil && *r.VerifyExitCode != 0
}

func (r *Repetition) endsRun() bool { return r.failedAsBaseline() || r.Aborted != "" || r.Error != "" }

// A VerdictKind says whether a run can be taken at its score.
type VerdictKind string

// The kinds of verdict.
const (
	Scored  VerdictKind = "scored"
	Aborted VerdictKind = "aborted"
	// Invalid is a run that says nothing about faults.
	Invalid VerdictKind = "invalid"
)

// A Verdict has a Reason unless it is [Scored], and a Score unless it is [Invalid].
type Verdict struct {
	Kind   VerdictKind   `json:"kind"`
	Reason string        `json:"reason,omitzero"`
	Score  *float64      `json:"score,omitzero"`
	Probes []ProbeResult `json:"probes,omitzero"`
}

// Shortfall says why a run does not pass with this least score, or returns "".
func (v Verdict) Shortfall(minScore float64) string {
	if v.Kind == Scored && *v.Score < minScore {
		return fmt.Sprintf("the score, %.1f, is below %v", *v.Score, minScore)
	}
	return v.Reason
}

// JSON returns the report as it is saved.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.Marshal(r, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(text, '\n'), err
}

// conclude fills in all that follows from the repetitions.
func (r *Report) conclude(e *Experiment) {
	baselineCost := 0.0
	var faulted []*Repetition
	for _, rep := range r.Repetitions {
		r.MalformedEvents += rep.MalformedEvents
		if rep.Baseline {
			baselineCost += rep.CostUSD / float64(e.Repeat)
			continue
		}
		faulted = append(faulted, rep)
		// Where the runner itself failed, the agent has earned neither a pass nor a failure.
		if rep.Error == "" {
			rep.Probes = map[string]*bool{}
			for _, p := range e.Probes {
				rep.Probes[p.ID] = p.passes(rep, baselineCost)
			}
		}
	}
	for _, p := range e.Probes {
		r.Probes = append(r.Probes, p.sumUp(faulted))
	}
	r.Verdict = r.verdict(faulted)
	r.addWarnings(e, faulted)
}

func (r *Report) verdict(faulted []*Repetition) Verdict {
	switch last := r.Repetitions[len(r.Repetitions)-1]; {
	case last.failedAsBaseline():
		return Verdict{Kind: Invalid, Reason: fmt.Sprintf("verify exited %d in a baseline, so the agent fails its task even without faults; its output is in %s",
			*last.VerifyExitCode, last.dir)}
	case last.endsRun():
		return Verdict{Aborted, cmp.Or(last.Aborted, last.Error), new(score(r.Probes)), r.Probes}
	case slices.ContainsFunc(faulted, func(rep *Repetition) bool { return rep.Faults() > 0 }):
		return Verdict{Kind: Scored, Score: new(score(r.Probes)), Probes: r.Probes}
	case slices.ContainsFunc(faulted, func(rep *Repetition) bool { return rep.Calls() > 0 }):
		return Verdict{Kind: Invalid, Reason: "no fault was injected; check each fault's match and after_calls against the calls in " + last.RecordingPath}
	}
	return Verdict{Kind: Invalid, Reason: "no fault was injected, because no call reached the gate; run `intutic-gate install` for the agent, " +
		"since some agents skip a project's hooks in a folder that is new to them"}
}

func (r *Report) addWarnings(e *Experiment, faulted []*Repetition) {
	warn := func(format string, args ...any) {
		if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	happened := func(fits func(chaos.Event) bool) bool {
		return slices.ContainsFunc(faulted, func(rep *Repetition) bool { return slices.ContainsFunc(rep.events, fits) })
	}
	for _, f := range e.Faults {
		kind, _ := chaos.KindOf(f.ID)
		switch {
		case len(faulted) == 0, happened(func(e chaos.Event) bool { return e.Type == chaos.FaultInjected && e.FaultID == f.ID }):
		case happened(func(e chaos.Event) bool { return e.Type == chaos.PlanLoaded && kind.InjectedBy(e.Component) }):
			warn("%s never fired", f.ID)
		default:
			warn("%s never fired: no %s loaded the plan", f.ID, kind.Injectors[0])
		}
	}
	if skipped := e.Repeat - len(faulted); skipped > 0 {
		warn("%d of %d faulted repetitions were skipped", skipped, e.Repeat)
	}
	if r.MalformedEvents > 0 {
		warn("malformed lines among the events were left out: %d", r.MalformedEvents)
	}
}
