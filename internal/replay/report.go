package replay

import (
	"cmp"
	"slices"

	"intutic-gate/internal/journal"
)

// A Report sums up a replay.
type Report struct {
	Calls int `json:"calls"`
	// Verdicts counts the new verdicts, after any fault.
	Verdicts map[journal.Verdict]int `json:"verdicts"`
	// Compared counts the calls that had an old verdict, and Changed those whose new one differs.
	Compared int `json:"compared"`
	Changed  int `json:"changed"`
	// Faulted counts the calls that a fault refused or held.
	Faulted int `json:"faulted"`
	// Redacted and Cut count the calls that were judged on a part of their arguments.
	Redacted int `json:"redacted"`
	Cut      int `json:"cut"`
	// Skipped counts what is no call, or lies outside the period.
	Skipped int `json:"skipped"`
	// Unreadable counts the lines that could not be read, and Problems describes the first few.
	Unreadable int       `json:"unreadable"`
	Problems   []Problem `json:"problems"`

	Changes []*Group `json:"changes"`
	// Unsure holds the calls whose verdict differs where the record lacks what decided them.
	Unsure []*Group `json:"unsure"`
	// Refusals holds the refused calls that had no old verdict.
	Refusals []*Group `json:"refusals"`
	// Faults has a fault's id for each group's rule.
	Faults []*Group `json:"faults"`
	// Rules counts the calls that each rule now matches.
	Rules []*journal.RuleCount `json:"rules"`
}

// A Problem says why a line could not be read.
type Problem struct {
	Place
	Reason string `json:"reason"`
}

// A Group is the calls that one rule moved from one verdict to another.
type Group struct {
	Move
	Count int `json:"count"`
	// Calls holds the first [Options.Listed] of them.
	Calls []*Call `json:"calls"`
}

// A Move names a group. Rule is the one behind the stricter verdict.
type Move struct {
	Rule string          `json:"rule"`
	From journal.Verdict `json:"from,omitempty"`
	To   journal.Verdict `json:"to"`
}

// A tally builds a report from records in their order.
type tally struct {
	Report
	options *Options
	faults  injector
	rules   journal.RuleCounts
	groups  map[groupKey]*Group
}

type groupKey struct {
	list *[]*Group
	Move
}

func newTally(o *Options) *tally {
	return &tally{
		Report:  Report{Verdicts: map[journal.Verdict]int{}},
		options: o, faults: injector{plan: o.Plan, step: o.Step}, rules: journal.RuleCounts{}, groups: map[groupKey]*Group{},
	}
}

func (t *tally) add(r *record) error {
	if r.call == nil {
		t.addLine(r)
		return nil
	}
	injected := t.faults.take(r)
	// Few calls are ever shown, so only those are redacted.
	var shown *Call
	show := func() *Call {
		if shown == nil {
			shown = describe(r, injected)
		}
		return shown
	}
	t.count(r)
	t.compare(r, show)
	verdict := r.now.Verdict
	if injected.Fault != nil {
		if verdict = journal.VerdictOf(injected.Verdict); verdict != journal.Allow {
			t.Faulted++
		}
		t.group(&t.Faults, Move{Rule: injected.Fault.ID, To: verdict}, show)
	}
	t.Verdicts[verdict]++
	if t.options.Each == nil {
		return nil
	}
	return t.options.Each(show())
}

func (t *tally) addLine(r *record) {
	const mostProblems, longestReason = 10, 400
	if r.err == nil {
		t.Skipped++
	} else if t.Unreadable++; len(t.Problems) < mostProblems {
		t.Problems = append(t.Problems, Problem{r.Place, journal.Clean(r.err.Error(), longestReason)})
	}
}

func (t *tally) count(r *record) {
	t.Calls++
	t.rules.Add(r.now)
	if r.was != (Ruling{}) {
		t.Compared++
	}
	if r.entry != nil && r.entry.Redacted {
		t.Redacted++
	}
	if r.entry != nil && r.entry.Cut {
		t.Cut++
	}
}

func (t *tally) compare(r *record, show func() *Call) {
	move := Move{Rule: r.now.Rule(), From: r.was.Verdict, To: r.now.Verdict}
	if move.From.Level() > move.To.Level() {
		move.Rule = r.was.Rule
	}
	switch {
	case r.unsure:
		t.group(&t.Unsure, move, show)
	case r.differs():
		t.Changed++
		t.group(&t.Changes, move, show)
	case move.From == "" && move.To != journal.Allow:
		t.group(&t.Refusals, move, show)
	}
}

func (t *tally) group(list *[]*Group, move Move, show func() *Call) {
	key := groupKey{list, move}
	g := t.groups[key]
	if g == nil {
		g = &Group{Move: move}
		t.groups[key], *list = g, append(*list, g)
	}
	if g.Count++; len(g.Calls) < t.options.Listed {
		g.Calls = append(g.Calls, show())
	}
}

// finish puts the largest groups first.
func (t *tally) finish() *Report {
	for _, list := range [...][]*Group{t.Changes, t.Unsure, t.Refusals, t.Faults} {
		slices.SortStableFunc(list, func(a, b *Group) int { return cmp.Compare(b.Count, a.Count) })
	}
	t.Rules = t.rules.Sorted()
	return &t.Report
}
