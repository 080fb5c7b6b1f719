package ledger

import (
	"context"
	"time"

	"intutic-gate/internal/controlplane"
)

// A Filter chooses events. Each field that is set must match.
type Filter struct {
	// Since is a whole hour.
	Since                   time.Time
	Kind                    controlplane.EventKind
	Member, Harness, RuleID string
}

func (f Filter) addTo(c *clause) {
	c.require("kind", string(f.Kind))
	c.require("member", f.Member)
	c.require("harness", f.Harness)
	c.require("rule_id", f.RuleID)
}

// A Count is the number of events of one kind in one hour.
type Count struct {
	Hour   time.Time
	Kind   controlplane.EventKind
	Events int
}

// Counts lists the hours in which the filter has events, oldest first.
func (l *Ledger) Counts(ctx context.Context, f Filter) ([]*Count, error) {
	var c clause
	c.add(`SELECT hour, kind, CAST(SUM(events) AS BIGINT) FROM event_counts WHERE hour >= ?`, f.Since)
	f.addTo(&c)
	c.add(` GROUP BY hour, kind ORDER BY hour, kind`)
	return list(l.read(ctx), func(n *Count) []any { return []any{asTime(&n.Hour), &n.Kind, &n.Events} }, c.text.String(), c.args...)
}

// Events lists the newest events that pass the filter, or those that follow the
// event after, of which the time and id are enough. It searches only the hours
// in counts, so a rare match costs no search of everything.
func (l *Ledger) Events(ctx context.Context, f Filter, counts []*Count, after *Event, limit int) (found []*Event, err error) {
	for i := len(counts) - 1; i >= 0 && len(found) < limit; i-- {
		hour := counts[i].Hour
		if i > 0 && counts[i-1].Hour.Equal(hour) || after != nil && hour.After(after.Time) {
			continue
		}
		var c clause
		c.add(`SELECT `+eventColumns+` FROM events WHERE happened_at >= ?`, hour)
		if end := hour.Add(time.Hour); after == nil || !after.Time.Before(end) {
			c.add(` AND happened_at < ?`, end)
		} else {
			c.add(` AND (happened_at, id) < (?, ?)`, after.Time, after.ID)
		}
		f.addTo(&c)
		c.add(` ORDER BY happened_at DESC, id DESC LIMIT ?`, limit-len(found))
		more, err := list(l.read(ctx), (*Event).columns, c.text.String(), c.args...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// A Source is the number of events of one kind, from one gate, under one rule.
type Source struct {
	Kind                    controlplane.EventKind
	Member, Harness, RuleID string
	Events                  int
}

// Sources sums up the events that pass the filter.
func (l *Ledger) Sources(ctx context.Context, f Filter) ([]*Source, error) {
	var c clause
	c.add(`SELECT kind, member, harness, rule_id, CAST(SUM(events) AS BIGINT) FROM event_counts WHERE hour >= ?`, f.Since)
	f.addTo(&c)
	c.add(` GROUP BY kind, member, harness, rule_id ORDER BY kind`)
	return list(l.read(ctx), func(s *Source) []any { return []any{&s.Kind, &s.Member, &s.Harness, &s.RuleID, &s.Events} }, c.text.String(), c.args...)
}
