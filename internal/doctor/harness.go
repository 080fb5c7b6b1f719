package doctor

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/install"
)

func (s Setup) harnesses(ctx context.Context, lastReports map[string]time.Time) []Check {
	if len(s.Harnesses) == 0 {
		// The gate may serve only scripts and frameworks, but nothing shows that unless one has called.
		if last, called := lastReports["plain"]; called {
			return named("harnesses", found(Unused, "no coding agent was found; a script or framework last called "+s.ago(last), ""))
		}
		return named("harnesses", found(Fail, "no coding agent was found, and nothing has called the gate",
			"run `intutic-gate install HARNESS`, with one of "+strings.Join(install.Names(), ", ")))
	}
	var all []Check
	for _, h := range s.Harnesses {
		checks := named(h.Name, s.harness(ctx, h)...)
		last, seen := lastReports[h.Name], "no call seen yet"
		if !last.IsZero() {
			seen = "last call " + s.ago(last)
		}
		if checks[0].LastReport = last; checks[0].Status == OK || !last.IsZero() {
			checks[0].Detail += "; " + seen
		}
		all = append(all, checks...)
	}
	return all
}

// A standing is what one scope's entries do for a harness.
type standing struct {
	checks []Check
	// gaps are the reasons why the harness does not ask the gate about every call.
	gaps []Check
}

func (s Setup) harness(ctx context.Context, h install.Harness) []Check {
	var checks, gaps []Check
	for _, o := range h.Obstacles(s.Machine) {
		checks = append(checks, found(Fail, o.Detail, o.Fix))
	}
	switchedOff, covered := len(checks) > 0, false
	for _, scope := range []install.Scope{install.User, install.Project} {
		var st standing
		for _, e := range h.Entries(s.Machine, scope) {
			s.weighEntry(ctx, &st, h, scope, e)
		}
		covered = covered || len(st.gaps) == 0 && len(st.checks) > 0
		checks, gaps = append(checks, st.checks...), append(gaps, st.gaps...)
	}
	if !covered && len(gaps) == 0 {
		gaps = append(gaps, found(Fail, h.Title+" has no entry for the gate", reinstall(h, install.User)))
	}
	for _, gap := range gaps {
		if covered {
			gap.Status = Warn // the other scope's entry sees every call
		}
		if !slices.Contains(checks, gap) {
			checks = append(checks, gap)
		}
	}
	if switchedOff {
		checks = slices.DeleteFunc(checks, func(c Check) bool { return c.Status == OK })
	}
	return checks
}

func reinstall(h install.Harness, scope install.Scope) string {
	if scope == install.Project {
		return "run `intutic-gate install " + h.Name + " --scope project`"
	}
	return "run `intutic-gate install " + h.Name + "`"
}

func (s Setup) weighEntry(ctx context.Context, st *standing, h install.Harness, scope install.Scope, e install.Entry) {
	fix := reinstall(h, scope)
	if gap := s.gapIn(ctx, h, scope, e); gap != nil {
		st.gaps = append(st.gaps, *gap)
		return
	}
	if err := s.probe(ctx, h, e); err != nil {
		if scope == install.Project {
			fix = "put a working intutic-gate on PATH"
		}
		// No other entry makes up for this: one that fails refuses every call.
		st.checks = append(st.checks, found(Fail, "the entry in "+e.File+" "+err.Error(), fix))
		return
	}
	st.checks = append(st.checks, found(OK, e.File+" refuses a probe call", ""))
	if e.MissesOutcomes {
		st.checks = append(st.checks, found(Warn, "the gate is not told how calls end: no sound post-tool entry goes with "+e.File, fix))
	}
	if scope == install.User && s.Machine.Binary != "" && !sameFile(e.Binary, s.Machine.Binary) {
		st.checks = append(st.checks, found(Warn, "the entry runs another copy of the gate, "+e.Binary, fix+" to use this one"))
	}
}

// gapIn returns why the harness would skip an entry, or not heed it always.
func (s Setup) gapIn(ctx context.Context, h install.Harness, scope install.Scope, e install.Entry) *Check {
	switch {
	case e.Err != nil:
		return new(found(Fail, e.File+": "+e.Err.Error(), "correct the file, then "+reinstall(h, scope)))
	case e.Flaw != "":
		return new(found(Fail, "the entry in "+e.File+" is not sound: "+e.Flaw, reinstall(h, scope)))
	}
	for _, o := range e.Obstacles(h) {
		return new(found(Fail, o.Detail, o.Fix))
	}
	switch o, willAsk := h.Distrust(s.Machine, scope); {
	case willAsk:
		return new(found(Warn, o.Detail, o.Fix))
	case o != nil:
		return new(found(Fail, o.Detail, o.Fix))
	case h.Name == "codex":
		return s.codexDistrust(ctx, e)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}
