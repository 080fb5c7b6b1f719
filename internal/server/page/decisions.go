package page

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// DecisionsLength is how many events one page shows.
const DecisionsLength = 50

// A period is a stretch of time that ends now, as the bars of its chart.
type period struct {
	value, label string
	bars         int
	step         time.Duration
}

const day = 24 * time.Hour

var periods = [...]period{
	{"1d", "Last 24 hours", 24, time.Hour}, {"7d", "Last 7 days", 28, 6 * time.Hour},
	{"30d", "Last 30 days", 30, day}, {"1y", "Last year", 53, 7 * day},
}

// A Search is what the page's filters ask for.
type Search struct {
	ledger.Filter
	// After is the last event of the page before; nil on the first.
	After  *ledger.Event
	period period
}

// ReadSearch reads the query that the filters and the links send.
func ReadSearch(query url.Values, now time.Time) Search {
	s := Search{period: periods[max(0, slices.IndexFunc(periods[:], func(p period) bool { return p.value == query.Get("period") }))]}
	s.Filter = ledger.Filter{
		Since: now.UTC().Truncate(s.period.step).Add(-time.Duration(s.period.bars-1) * s.period.step),
		Kind:  controlplane.EventKind(query.Get("outcome")), Member: query.Get("member"), Harness: query.Get("harness"), RuleID: query.Get("rule"),
	}
	at, id, _ := strings.Cut(query.Get("after"), "-")
	if millis, err := strconv.ParseInt(at, 10, 64); err == nil {
		s.After = &ledger.Event{Time: time.UnixMilli(millis), ID: id}
	}
	return s
}

func (s Search) address(after string) string {
	return address(PathDecisions, "period", s.period.value, "outcome", string(s.Kind), "member", s.Member, "harness", s.Harness, "rule", s.RuleID, "after", after)
}

// Decisions is what a search found.
type Decisions struct {
	Search
	Counts []*ledger.Count
	Events []*ledger.Event
	// Sources are all of the period's, which the filters offer.
	Sources []*ledger.Source
}

// Decisions draws the gates' recent events.
func (f *Frame) Decisions(d Decisions) string {
	found := empty("No events match.")
	if len(d.Events) > 0 {
		last := d.Events[len(d.Events)-1]
		found = group{
			chart(d.Search, d.Counts),
			table([]string{"When", "Outcome", "Member", "Call", "Rule"}, d.Events, func(e *ledger.Event) group { return f.eventRow(d.Search, e) }),
			tag("p.pages", when(d.After != nil, link(d.address(""), text("Newest"))),
				when(len(d.Events) == DecisionsLength, link(d.address(strconv.FormatInt(last.Time.UnixMilli(), 10)+"-"+last.ID), text("Older")))),
		}
	}
	return f.page(PathDecisions, "Decisions", d.filters(), found)
}

func (d Decisions) filters() node {
	option := func(value, label, chosen string) node {
		o := tag("option", text(label)).with("value", value)
		if value == chosen {
			o.with("selected", "")
		}
		return o
	}
	menu := func(label, name string, options ...node) node {
		return tag("label", text(label), tag("select", options...).with("name", name))
	}
	choice := func(label, name, chosen string, of func(*ledger.Source) string) node {
		values := []string{"", chosen}
		for _, source := range d.Sources {
			values = append(values, of(source))
		}
		slices.Sort(values)
		return menu(label, name, each(slices.Compact(values), func(value string) node {
			if name == "outcome" && value != "" {
				return option(value, outcomeOf(controlplane.EventKind(value)).word, chosen)
			}
			return option(value, cmp.Or(value, "Any"), chosen)
		}))
	}
	return tag("form.filters",
		menu("Period", "period", each(periods[:], func(p period) node { return option(p.value, p.label, d.period.value) })),
		choice("Outcome", "outcome", string(d.Kind), func(s *ledger.Source) string { return string(s.Kind) }),
		choice("Member", "member", d.Member, func(s *ledger.Source) string { return s.Member }),
		choice("Harness", "harness", d.Harness, func(s *ledger.Source) string { return s.Harness }),
		choice("Rule", "rule", d.RuleID, func(s *ledger.Source) string { return s.RuleID }),
		tag("button", text("Filter")),
	).with("action", PathDecisions)
}

// An eventOutcome is how a kind of event is shown.
type eventOutcome struct{ tone, word string }

func outcomeOf(kind controlplane.EventKind) eventOutcome {
	switch kind {
	case controlplane.ToolAllowed:
		return eventOutcome{"good", "allowed"}
	case controlplane.ToolHeld:
		return eventOutcome{"wait", "held"}
	case controlplane.ToolBlocked:
		return eventOutcome{"bad", "blocked"}
	case controlplane.BypassUsed:
		return eventOutcome{"plain", "approval used"}
	}
	return eventOutcome{"plain", strings.ReplaceAll(strings.TrimPrefix(string(kind), "tool_"), "_", " ")}
}

func (f *Frame) eventRow(s Search, e *ledger.Event) group {
	shown := outcomeOf(e.Kind)
	s.RuleID = e.RuleID
	summary := gist(e.Tool, []byte(e.Input))
	if e.Input != "" || e.SessionID != "" {
		summary = tag("details", tag("summary", summary), when(e.Input != "", fields([]byte(e.Input))), facts("Session", e.SessionID))
	}
	return group{f.ago(e.Time), badge(shown.tone, shown.word), group{text(e.Member), tag("div.muted", text(e.Harness))},
		group{summary, when(e.Reason != "", tag("div.muted", text(strings.TrimSuffix(e.Reason, " ["+e.RuleID+"]"))))},
		when(e.RuleID != "", link(s.address(""), tag("code.rule", text(e.RuleID))))}
}
