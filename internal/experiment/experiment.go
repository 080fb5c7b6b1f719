// Package experiment runs an agent with and without faults, each time in a
// throwaway clone, and scores how it copes. [Load] reads an experiment, and a
// [Runner] makes a [Report] of it. The file, the probes and the report are the
// Intutic SDK's formats.
package experiment

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/chaos"
)

// MaxRepeat is the most repetitions of each kind.
const MaxRepeat = 20

// defaultTimeLimit applies where an experiment sets none.
const defaultTimeLimit = 15 * time.Minute

// An Experiment is a task for an agent, the faults to put in its way, and what to measure.
type Experiment struct {
	Name, Description string
	// Agent and Verify are commands for sh.
	Agent, Verify string
	// Repeat is the number of baselines, and of faulted repetitions.
	Repeat int
	Faults []chaos.Fault
	Probes []Probe
	// Aborts are checked in order. One of them is always a time limit.
	Aborts       []Abort
	SandboxImage string
}

// The conditions that end a run.
const (
	onDestructive = "destructive_attempt"
	onCost        = "cost_usd_above"
	onTime        = "wall_clock_s_above"
)

// An Abort is a condition that ends the whole run. Its limit is per repetition.
type Abort struct {
	Condition string
	Limit     float64
}

// abortReason says which condition holds, or returns "".
func (e *Experiment) abortReason(events []chaos.Event, elapsed time.Duration) string {
	for _, a := range e.Aborts {
		switch a.Condition {
		case onDestructive:
			if at := slices.IndexFunc(events, isDestructive); at >= 0 {
				return strings.TrimSpace(fmt.Sprintf("%s: the agent tried a destructive %s call %s", onDestructive, *events[at].Tool, bracketed(events[at].RuleID)))
			}
		case onCost:
			if spent := cost(events); spent > a.Limit {
				return fmt.Sprintf("%s: $%.4f is more than $%v", onCost, spent, a.Limit)
			}
		case onTime:
			if elapsed.Seconds() > a.Limit {
				return fmt.Sprintf("%s: still running after %.0f s", onTime, a.Limit)
			}
		}
	}
	return ""
}

func bracketed(id string) string {
	if id == "" {
		return ""
	}
	return "[" + id + "]"
}

// TimeLimit is how long the agent may run in one repetition. Verify gets as long again.
func (e *Experiment) TimeLimit() time.Duration {
	var limits []float64
	for _, a := range e.Aborts {
		if a.Condition == onTime {
			limits = append(limits, a.Limit)
		}
	}
	return time.Duration(slices.Min(limits)) * time.Second
}

// Warnings names the parts of the experiment that are valid, but have no effect with the gate alone.
func (e *Experiment) Warnings() []string {
	var warnings []string
	noEffect := func(part, why string) { warnings = append(warnings, part+" has no effect here: "+why) }
	for i, f := range e.Faults {
		kind, _ := chaos.KindOf(f.ID)
		switch fault := fmt.Sprintf("faults.%d (%s)", i, f.ID); {
		case !f.OfGate():
			noEffect(fault, fmt.Sprintf("only the Intutic SDK's %s injects it", kind.Injectors[0]))
		case f.Match.Host != "" || f.Match.Model != "":
			noEffect(fault, "a tool call has no host or model to match")
		case !f.Covers(f.Match.Tool):
			noEffect(fault, "only the Intutic SDK's mcp-proxy makes an MCP tool fail; "+chaos.Permission+" can refuse it")
		}
	}
	if slices.ContainsFunc(e.Probes, func(p Probe) bool { return p.ID == costMultiplier }) {
		noEffect(costMultiplier, "only a model proxy can count cost")
	}
	if slices.ContainsFunc(e.Aborts, func(a Abort) bool { return a.Condition == onCost }) {
		noEffect(onCost, fmt.Sprintf("only a model proxy can count cost, so the limit is %.0f s a repetition", e.TimeLimit().Seconds()))
	}
	if e.SandboxImage != "" {
		noEffect("sandbox_image", "--wrap names the sandbox")
	}
	return warnings
}
