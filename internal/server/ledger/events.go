package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/controlplane"
)

// An Event is one report from a gate. It holds no credential.
type Event struct {
	// ID is the same each time that an event arrives.
	ID   string
	Time time.Time
	Kind controlplane.EventKind

	Member, Harness, RuleID, SessionID, Tool, Reason string
	// Input is JSON, or "".
	Input string

	// These are used when the event arrives, and not stored with it.
	Key        controlplane.HoldKey
	FromSDK    bool
	WaitingMCP string
}

const eventColumns = `id, happened_at, kind, member, harness, rule_id, session_id, tool, reason, input`

func (e *Event) columns() []any {
	return []any{&e.ID, asTime(&e.Time), &e.Kind, &e.Member, &e.Harness, &e.RuleID, &e.SessionID, &e.Tool, &e.Reason, &e.Input}
}

// AddEvents stores a member's events, each id once, and returns those that were new.
func (l *Ledger) AddEvents(ctx context.Context, member string, events []*Event) (added []*Event, err error) {
	for _, e := range events {
		// One member's ids cannot keep another's events out.
		e.Member, e.ID = member, hashOf(member + "\x00" + e.ID)[:32]
	}
	err = l.change(ctx, func(q queries) error {
		if added, err = q.insertEvents(events); err != nil || len(added) == 0 {
			return err
		}
		// The gates' rows come first. They are few, so one member's batches take turns from here on.
		for _, step := range [...]func(string, []*Event) error{q.noteGates, q.countEvents, q.showArguments, q.spendApprovals, q.queueMCPServers} {
			if err := step(member, added); err != nil {
				return err
			}
		}
		return nil
	})
	return added, err
}

func (q queries) insertEvents(events []*Event) (added []*Event, err error) {
	// SQLite takes quadratic time over a statement's placeholders.
	const rowsAtOnce = 25
	// Transactions that lock their rows in one order cannot deadlock.
	sorted := slices.SortedStableFunc(slices.Values(events), func(a, b *Event) int { return cmp.Compare(a.ID, b.ID) })
	isNew := map[string]bool{}
	for chunk := range slices.Chunk(sorted, rowsAtOnce) {
		var c clause
		separator := `INSERT INTO events (` + eventColumns + `) VALUES `
		for _, e := range chunk {
			c.add(separator+`(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, e.ID, e.Time, string(e.Kind), e.Member, e.Harness, e.RuleID, e.SessionID, e.Tool, e.Reason, e.Input)
			separator = ", "
		}
		c.add(` ON CONFLICT DO NOTHING RETURNING id`)
		ids, err := list(q, func(id *string) []any { return []any{id} }, c.text.String(), c.args...)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			isNew[*id] = true
		}
	}
	for _, e := range events {
		if isNew[e.ID] {
			added, isNew[e.ID] = append(added, e), false
		}
	}
	return added, nil
}

// countEvents keeps the hourly counts, so that no page has to count events.
func (q queries) countEvents(member string, events []*Event) error {
	type group struct {
		hour                int64
		kind, harness, rule string
	}
	counts := map[group]int{}
	for _, e := range events {
		counts[group{e.Time.Truncate(time.Hour).UnixMilli(), string(e.Kind), e.Harness, e.RuleID}]++
	}
	for _, g := range slices.SortedFunc(maps.Keys(counts), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.hour, b.hour), strings.Compare(a.kind, b.kind), strings.Compare(a.harness, b.harness), strings.Compare(a.rule, b.rule))
	}) {
		_, err := q.exec(`INSERT INTO event_counts (hour, kind, member, harness, rule_id, events) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (hour, kind, member, harness, rule_id) DO UPDATE SET events = event_counts.events + excluded.events`,
			g.hour, g.kind, member, g.harness, g.rule, counts[g])
		if err != nil {
			return err
		}
	}
	return nil
}

// Tidy deletes expired sign-ins, and events from before the hour of a time that is not zero.
func (l *Ledger) Tidy(ctx context.Context, eventsBefore time.Time) error {
	eventsBefore = eventsBefore.Truncate(time.Hour)
	// Small transactions leave room for the events that arrive meanwhile.
	for more := true; more; {
		err := l.change(ctx, func(q queries) (err error) {
			more, err = q.exec(`DELETE FROM events WHERE id IN (SELECT id FROM events WHERE happened_at < $1 ORDER BY happened_at LIMIT 2000)`, eventsBefore)
			return err
		})
		if err != nil {
			return err
		}
	}
	return l.change(ctx, func(q queries) error {
		_, countsErr := q.exec(`DELETE FROM event_counts WHERE hour < $1`, eventsBefore)
		_, err := q.exec(`DELETE FROM sign_ins WHERE expires_at <= $1`, q.now)
		return cmp.Or(countsErr, err)
	})
}
