package page

import (
	"slices"
	"strings"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/snapshot"
)

// MCP draws the servers that wait, those reviewed here, and the policy file's own settings.
func (f *Frame) MCP(waiting, reviewed []*ledger.MCPServer, file snapshot.MCPPolicy) string {
	actions := func(s *ledger.MCPServer) node {
		switch {
		case slices.Contains(file.BlockedServers, s.Name):
			return muted("The policy file blocks it.")
		case slices.Contains(file.HeldServers, s.Name):
			return muted("The policy file holds it: take it out of heldServers.")
		case file.AllowedServers != nil && !slices.Contains(file.AllowedServers, s.Name):
			return muted("The policy file’s allowedServers leaves it out.")
		case !f.Key.Role.Reviews():
			return nil
		}
		return f.form(PathMCP, hidden("server", s.Name),
			when(s.Status != controlplane.Approved, reviewButton("primary", controlplane.Approve, "Approve")),
			when(s.Status != controlplane.Rejected, reviewButton("danger", controlplane.Reject, "Block")))
	}
	queue := empty("No MCP server is waiting for approval.")
	if len(waiting) > 0 {
		queue = table([]string{"Server", "Last asked by", "Tool", "When", "Attempts", ""}, waiting, func(s *ledger.MCPServer) group {
			return group{tag("strong", exact(s.Name)), text(s.Member), tag("code", text(s.Tool)), f.ago(s.LastSeen), text(number(s.Attempts)), actions(s)}
		})
	}
	others := "allowed"
	if file.DefaultPolicy == "deny" {
		others = "refused, and listed here for approval"
	}
	names := func(list []string) string { return strings.Join(list, ", ") }
	return f.page(PathMCP, "MCP servers", queue,
		when(len(reviewed) > 0, group{
			tag("h2", text("Reviewed here")),
			table([]string{"Server", "Review", "Reviewer", ""}, reviewed, func(s *ledger.MCPServer) group {
				review := statusBadge(s.Status)
				if s.Status == controlplane.Rejected {
					review = badge("bad", "blocked")
				}
				return group{tag("strong", exact(s.Name)), review, text(s.Reviewer), actions(s)}
			}),
		}),
		tag("h2", text("In the policy file")),
		tag("div.card", facts("Approved", names(file.ApprovedServers), "Held", names(file.HeldServers), "Blocked", names(file.BlockedServers),
			"Allowlist", names(file.AllowedServers), "Other servers", others)))
}
