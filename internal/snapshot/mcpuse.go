package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"intutic-gate/internal/call"
)

// An mcpUse is each server and tool that one call may be to. Any reading can refuse it.
type mcpUse struct {
	readings []call.Reading
	// inDoubt is set where a harness has respelled the name, so that it is not compared exactly.
	inDoubt bool
}

func (u mcpUse) fits(r call.Reading, server string) bool {
	return r.Server == server || u.inDoubt && r.Fits(server)
}

// anyOf returns the first of the servers that the call may be to.
func (u mcpUse) anyOf(servers []string) (string, bool) {
	for _, r := range u.readings {
		for _, server := range servers {
			if u.fits(r, server) {
				return server, true
			}
		}
	}
	return "", false
}

// anyToolOf returns the first of the servers' tools that the call may be to.
func (u mcpUse) anyToolOf(tools map[string][]string) (server, tool string, ok bool) {
	for _, server := range slices.Sorted(maps.Keys(tools)) {
		for _, tool := range tools[server] {
			if slices.ContainsFunc(u.readings, func(r call.Reading) bool {
				return u.fits(r, server) && (r.Tool == tool || u.inDoubt && r.IsTool(tool))
			}) {
				return server, tool, true
			}
		}
	}
	return "", "", false
}

// outside returns a server that keeps the list from admitting the call. Where
// the harness's settings show which servers it may be to, the list must have
// them all. Where they do not, one reading that it has will do.
func (u mcpUse) outside(admitted []string) (string, bool) {
	listed := func(r call.Reading) bool {
		return slices.ContainsFunc(admitted, func(server string) bool { return r.Server != "" && u.fits(r, server) })
	}
	first := u.readings[0]
	if !u.inDoubt {
		return first.Server, !listed(first)
	}
	for _, r := range u.readings {
		if r.Configured && !listed(r) {
			return r.Server, true
		}
	}
	return cmp.Or(first.Server, "(unnamed)"), !slices.ContainsFunc(u.readings, listed)
}

// refuse adds a word for the person who knows that the call was to another server.
func (u mcpUse) refuse(code call.Code, ruleID, format string, args ...any) []call.Finding {
	servers := map[string]bool{}
	for _, r := range u.readings {
		if r.Configured || r.Server == "" {
			servers[r.Server] = true
		}
	}
	if u.inDoubt && (servers[""] || len(servers) > 1) {
		format += " (the tool's name does not show its server, so each one that it may have counts)"
	}
	return refuse(code, ruleID, format, args...)
}
