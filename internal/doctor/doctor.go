// Package doctor checks a machine's whole set-up, and names the fix for each
// problem. It changes nothing, and leaves no record.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/install"
	"intutic-gate/internal/journal"
)

// A Status says how much a check's result matters.
type Status string

// The statuses.
const (
	OK Status = "ok"
	// Unused is for a part that is not set up, and need not be.
	Unused Status = "unused"
	// Warn is for a problem that leaves calls judged as they should be.
	Warn Status = "warn"
	// Fail is for one that lets calls go unjudged, or refuses those that should run.
	Fail Status = "fail"
)

// A Check is one finding about one part.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix is "" where Detail, which may come from another package, says it.
	Fix string `json:"fix,omitempty"`
	// LastReport is when a harness last sent the gate a call.
	LastReport time.Time `json:"lastReport,omitzero"`
}

// A Report is every check, in the order to read them.
type Report struct {
	// Healthy is set if no check failed.
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// A Setup is what there is to check.
type Setup struct {
	Machine   install.Machine
	Harnesses []install.Harness
	Config    eval.Config
	// SettingsErr is set if the settings cannot be read, and Config is then incomplete.
	SettingsErr error
	// ControlPlane is nil if there is none.
	ControlPlane *controlplane.Client
	// Dir is the folder whose policy and allowlist are meant.
	Dir string
}

// patience bounds each wait for another program.
const patience = 30 * time.Second

// Examine runs every check.
func (s Setup) Examine(ctx context.Context) Report {
	gate := eval.New(s.Config)
	defer gate.Close()
	records := journal.Check(journal.Dir(s.Config.StateDir))
	checks := slices.Concat(s.harnesses(ctx, records.LastReport), named("settings", s.settings()...), named("policy", s.policy(gate)...))
	if s.SettingsErr == nil {
		images := gate.ImageChecker(s.Dir).Health()
		checks = slices.Concat(checks,
			named("snapshot", s.snapshot(gate)...), named("allowlist", allowlist(images)...), named("renderers", renderers(images)...),
			named("control plane", s.controlPlane(ctx)...), named("spool", s.spool(gate)...))
	}
	checks = append(checks, named("journal", s.journal(records))...)
	return Report{Healthy: !slices.ContainsFunc(checks, Check.failed), Checks: checks}
}

func (c Check) failed() bool { return c.Status == Fail }

func named(name string, checks ...Check) []Check {
	for i := range checks {
		checks[i].Name = name
	}
	return checks
}

func found(status Status, detail, fix string) Check {
	return Check{Status: status, Detail: detail, Fix: fix}
}

func count[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func (s Setup) ago(then time.Time) string {
	const day = 24 * time.Hour
	switch age := s.Config.Now().Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return count(int(age/time.Minute), "minute") + " ago"
	case age < 2*day:
		return count(int(age/time.Hour), "hour") + " ago"
	default:
		return count(int(age/day), "day") + " ago"
	}
}
