package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"intutic-gate/internal/controlplane"
)

// An MCPServer is one that a call was refused for, because nobody had approved it.
type MCPServer struct {
	Name   string
	Status controlplane.Status
	// Member, Tool and LastSeen are those of the latest attempt.
	Member, Tool string
	LastSeen     time.Time
	Attempts     int
	Reviewer     string
}

func (q queries) queueMCPServers(member string, events []*Event) error {
	waiting := slices.DeleteFunc(slices.Clone(events), func(e *Event) bool { return e.WaitingMCP == "" })
	slices.SortStableFunc(waiting, func(a, b *Event) int { return cmp.Compare(a.WaitingMCP, b.WaitingMCP) })
	for _, e := range waiting {
		_, err := q.exec(`INSERT INTO mcp_servers (name, status, member, tool, last_seen, attempts) VALUES ($1, 'PENDING_REVIEW', $2, $3, $4, 1)
			ON CONFLICT (name) DO UPDATE SET member = excluded.member, tool = excluded.tool, last_seen = excluded.last_seen, attempts = mcp_servers.attempts + 1`,
			e.WaitingMCP, member, e.Tool, q.now)
		if err != nil {
			return err
		}
	}
	return nil
}

// MCPServers lists the servers that have been reviewed, or else the latest of those that wait.
func (l *Ledger) MCPServers(ctx context.Context, reviewed bool) ([]*MCPServer, error) {
	where := `status = 'PENDING_REVIEW' ORDER BY last_seen DESC, name LIMIT 500`
	if reviewed {
		where = `status <> 'PENDING_REVIEW' ORDER BY name`
	}
	return list(l.read(ctx), func(s *MCPServer) []any {
		return []any{&s.Name, &s.Status, &s.Member, &s.Tool, asTime(&s.LastSeen), &s.Attempts, &s.Reviewer}
	}, `SELECT name, status, member, tool, last_seen, attempts, reviewer FROM mcp_servers WHERE `+where)
}

// ReviewMCPServer approves or blocks a server for everyone. That is a setting,
// so a later review replaces it.
func (l *Ledger) ReviewMCPServer(ctx context.Context, name string, review Review) error {
	if err := review.check(""); err != nil {
		return err
	}
	status := controlplane.Rejected
	if review.Approve {
		status = controlplane.Approved
	}
	return l.change(ctx, func(q queries) error {
		found, err := q.exec(`UPDATE mcp_servers SET status = $1, reviewer = $2 WHERE name = $3`, string(status), review.By.Member, name)
		if err == nil && !found {
			err = Refuse(NotFound, "no call has asked for the MCP server %.80q", name)
		}
		return err
	})
}
