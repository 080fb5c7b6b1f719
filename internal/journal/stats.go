package journal

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"
)

// Stats sum up a stretch of the journal.
type Stats struct {
	// Decisions leaves out the reports of calls that ran, as does all but Verdicts.
	Decisions int             `json:"decisions"`
	From      time.Time       `json:"from,omitzero"`
	To        time.Time       `json:"to,omitzero"`
	Verdicts  map[Verdict]int `json:"verdicts"`
	Harnesses map[string]int  `json:"harnesses"`
	// Rules has the rule that matched most calls first.
	Rules   []*RuleCount `json:"rules"`
	Latency Latency      `json:"latencyMicros"`
}

// A RuleCount says what became of the calls that one rule matched.
type RuleCount struct {
	// Rule is its id, or the code of a refusal that has none.
	Rule    string `json:"rule"`
	Calls   int    `json:"calls"`
	Blocked int    `json:"blocked"`
	// Held includes asks, and Warned shadow rules.
	Held     int `json:"held"`
	Approved int `json:"approved"`
	Warned   int `json:"warned"`
}

// Latency holds percentiles, by nearest rank, of the time to a verdict in microseconds.
type Latency struct {
	Median int64 `json:"p50"`
	P95    int64 `json:"p95"`
	P99    int64 `json:"p99"`
	Max    int64 `json:"max"`
}

// Rule returns the deciding rule's id, or the code of a refusal that has none.
func (e *Entry) Rule() string { return cmp.Or(e.RuleID, string(e.Code)) }

// Summarise counts entries.
func Summarise(entries iter.Seq[*Entry]) *Stats {
	s := &Stats{Verdicts: map[Verdict]int{}, Harnesses: map[string]int{}}
	rules := RuleCounts{}
	var micros []int64
	for e := range entries {
		if s.Verdicts[e.Verdict]++; e.Verdict == Ran {
			continue
		}
		if s.Decisions++; s.From.IsZero() || e.Time.Before(s.From) {
			s.From = e.Time
		}
		if e.Time.After(s.To) {
			s.To = e.Time
		}
		s.Harnesses[e.HarnessName()]++
		micros = append(micros, e.Micros)
		rules.Add(e)
	}
	s.Rules = rules.Sorted()
	if slices.Sort(micros); len(micros) > 0 {
		rank := func(percent int) int64 { return micros[(len(micros)*percent+99)/100-1] }
		s.Latency = Latency{Median: rank(50), P95: rank(95), P99: rank(99), Max: rank(100)}
	}
	return s
}

// RuleCounts tallies entries by rule.
type RuleCounts map[string]*RuleCount

// Sorted returns the counts, the rule that matched most calls first.
func (r RuleCounts) Sorted() []*RuleCount {
	return slices.SortedFunc(maps.Values(r), func(a, b *RuleCount) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Rule, b.Rule)) })
}

// Add counts an entry once for each rule, and not for a rule that another outranked.
func (r RuleCounts) Add(e *Entry) {
	var counted []string
	count := func(rule string) *RuleCount {
		if r[rule] == nil {
			r[rule] = &RuleCount{Rule: rule}
		}
		r[rule].Calls++
		counted = append(counted, rule)
		return r[rule]
	}
	switch e.Verdict {
	case Block:
		count(e.Rule()).Blocked++
	case Hold, Ask:
		count(e.Rule()).Held++
	}
	for _, f := range e.Findings {
		switch {
		case slices.Contains(counted, f.RuleID):
		case !f.Refuses():
			count(f.RuleID).Warned++
		case e.Verdict == Allow:
			count(f.RuleID).Approved++
		}
	}
}
