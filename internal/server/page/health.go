package page

import (
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// Gates draws each gate's health. sources are the events of the last 24 hours.
func (f *Frame) Gates(gates []*ledger.Gate, sources []*ledger.Source) string {
	if len(gates) == 0 {
		return f.page(PathGates, "Gates", empty("No gate has reported in the last week. A gate joins with intutic-gate login."))
	}
	byGate := map[[2]string][]*ledger.Source{}
	for _, s := range sources {
		byGate[[2]string{s.Member, s.Harness}] = append(byGate[[2]string{s.Member, s.Harness}], s)
	}
	return f.page(PathGates, "Gates",
		tag("p.muted", text("The gates that reported in the last week, with their events of the last 24 hours. A gate is silent after 48 hours without one.")),
		table([]string{"Member", "Harness", "Status", "Last event", "Allowed", "Held", "Blocked", "Warnings"},
			gates, func(g *ledger.Gate) group { return f.gateRow(g, byGate[[2]string{g.Member, g.Harness}]) }))
}

func (f *Frame) gateRow(g *ledger.Gate, sources []*ledger.Source) group {
	events := func(kind controlplane.EventKind) string {
		return address(PathDecisions, "member", g.Member, "harness", g.Harness, "outcome", string(kind))
	}
	counts := map[controlplane.EventKind]int{}
	var warnings group
	for _, s := range sources {
		switch s.Kind {
		case controlplane.ToolAllowed, controlplane.ToolHeld, controlplane.ToolBlocked, controlplane.ToolFlagged, controlplane.ToolWouldBlock, controlplane.BypassUsed:
		default:
			warnings = append(warnings, when(counts[s.Kind] == 0, link(events(s.Kind), badge("wait", outcomeOf(s.Kind).word))))
		}
		counts[s.Kind] += s.Events
	}
	count := func(kind controlplane.EventKind) node {
		if counts[kind] == 0 {
			return muted("0")
		}
		return link(events(kind), text(number(counts[kind])))
	}
	status := badge("good", "reporting")
	if g.Silent {
		status = badge("bad", "silent")
	}
	return group{text(g.Member), text(g.Harness), status, f.ago(g.LastSeen),
		count(controlplane.ToolAllowed), count(controlplane.ToolHeld), count(controlplane.ToolBlocked), warnings}
}
