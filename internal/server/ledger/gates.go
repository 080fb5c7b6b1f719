package ledger

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// SilentAfter is how long a gate may send nothing before it counts as silent.
	SilentAfter = 2 * day
	// regularDays is on how many days of a week a gate must report for its silence to be news.
	regularDays = 3
)

// A Gate is one member's use of one harness.
type Gate struct {
	Member, Harness string
	// Kind is "sdk" or "hook".
	Kind string
	// LastSeen is when its last event arrived.
	LastSeen time.Time
	Silent   bool
	// AlertOpen is set from when its silence is announced until its return is.
	AlertOpen bool
}

func (q queries) noteGates(member string, events []*Event) error {
	kinds := map[string]string{}
	for _, e := range events {
		if kinds[e.Harness] = "hook"; e.FromSDK {
			kinds[e.Harness] = "sdk"
		}
	}
	for _, harness := range slices.Sorted(maps.Keys(kinds)) {
		_, err := q.exec(`INSERT INTO gates (member, harness, kind, last_seen) VALUES ($1, $2, $3, $4)
			ON CONFLICT (member, harness) DO UPDATE SET kind = excluded.kind, last_seen = excluded.last_seen`, member, harness, kinds[harness], q.now)
		if err != nil {
			return err
		}
	}
	return nil
}

// Gates lists those that have reported within a week, and whose member still has a key.
func (l *Ledger) Gates(ctx context.Context) ([]*Gate, error) {
	q := l.read(ctx)
	gates, err := list(q, func(g *Gate) []any { return []any{&g.Member, &g.Harness, &g.Kind, asTime(&g.LastSeen), &g.AlertOpen} },
		`SELECT member, harness, kind, last_seen, alert_open FROM gates
		WHERE last_seen > $1 AND member IN (SELECT member FROM api_keys WHERE revoked_at = 0) ORDER BY member, harness`, q.now.Add(-week))
	for _, g := range gates {
		g.Silent = q.now.Sub(g.LastSeen) >= SilentAfter
	}
	return gates, err
}

// SweepGates announces, once among all replicas, each gate in regular use that
// has fallen silent, and each such gate that has come back.
func (l *Ledger) SweepGates(ctx context.Context, announce Announcer[Gate]) error {
	gates, err := l.Gates(ctx)
	for _, g := range gates {
		if err == nil && g.Silent != g.AlertOpen {
			err = l.change(ctx, func(q queries) error { return q.turnAlert(g, announce) })
		}
	}
	return err
}

func (q queries) turnAlert(g *Gate, announce Announcer[Gate]) error {
	open := 0
	if g.Silent {
		var days int
		err := q.row(`SELECT COUNT(DISTINCT hour / $1) FROM event_counts WHERE hour > $2 AND member = $3 AND harness = $4`,
			day.Milliseconds(), g.LastSeen.Add(-week), g.Member, g.Harness).Scan(&days)
		if err != nil || days < regularDays {
			return err
		}
		open = 1
	}
	turned, err := q.exec(`UPDATE gates SET alert_open = $1 WHERE member = $2 AND harness = $3 AND alert_open <> $1`, open, g.Member, g.Harness)
	if !turned {
		return err
	}
	return announce.post(q, g)
}
