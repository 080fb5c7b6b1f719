package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
)

// sopKeys are the keys of an SOP's front matter that the gate acts on.
const sopKeys = "review_before deny_tools closed_lanes open_actions risk_tier mode roles intutic_enforced " + sopWorkflowKeys

// foreignSOPKeys make rules in other parts of Intutic, so an author may count on them here too.
const foreignSOPKeys = "allow_commands allow_harnesses plan_steps forbid_after forbid_with max_calls sql_guard hook_rule decide"

// The actions that each lane closes.
const (
	irreversibleLane = effects.Publish | effects.DestroyData | effects.ForcePush | effects.Payment
	wideLane         = effects.Deploy | effects.Release | effects.HTTPPost | effects.DBWrite | effects.Migrate | effects.ProdWrite
)

// An SOP is the front matter of a procedure written in Markdown.
type SOP struct {
	name     string
	entries  []sopEntry
	problems []Problem
}

// A sopEntry is one item of one key. Repeated keys add up.
type sopEntry struct {
	key, item string
	line      int
	// indented keys never weaken an SOP: they may belong to some other key's value.
	indented bool
}

// ReadSOP reads an SOP's front matter. It looks like YAML but need not be: a
// title may hold a colon. Lists are comma-separated, in brackets, or "- item" lines.
func ReadSOP(name, text string) *SOP {
	s := &SOP{name: name}
	if strings.Contains(text, "\x00") {
		s.fail(1, "it is not UTF-8 text; save it as UTF-8")
	}
	var current sopEntry
	opened, inBrackets := 0, false
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))) {
		current.line++
		content := withoutComment(line)
		switch key, value, isKey := strings.Cut(content, ":"); {
		case strings.TrimSpace(line) == "":
		case opened == 0 && strings.HasPrefix(content, "---"):
			opened = current.line
		case opened == 0 || strings.HasPrefix(line, "---"):
			return s
		case inBrackets || strings.HasPrefix(content, "- ") || strings.HasPrefix(content, "["):
			s.add(current, strings.TrimPrefix(content, "- "))
			inBrackets = (inBrackets || content[0] == '[') && !strings.HasSuffix(content, "]")
		case isKey:
			value = strings.TrimSpace(value)
			current.key, current.indented = sopKey(key), line[0] == ' ' || line[0] == '\t'
			s.add(current, value)
			inBrackets = s.isKnown(current.key) && strings.HasPrefix(value, "[") && !strings.HasSuffix(value, "]")
		default:
			s.add(current, content) // a list that goes on from the line before
		}
	}
	if slices.ContainsFunc(s.entries, func(e sopEntry) bool { return s.isKnown(e.key) }) {
		s.fail(opened, "the front matter that starts here never ends; close it with a --- line")
	}
	s.entries = nil
	return s
}

// sopKey reads a key. One that only adds rules counts in any case and with
// hyphens, since passing over it would let through what its author forbade.
func sopKey(written string) string {
	written = strings.Trim(written, ` "'`)
	switch key := strings.ReplaceAll(strings.ToLower(written), "-", "_"); key {
	case "review_before", "deny_tools", "closed_lanes", "requires_before", "plan_approval":
		return key
	}
	return written
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
	return strings.TrimSpace(line)
}

func (s *SOP) isKnown(key string) bool { return slices.Contains(strings.Fields(sopKeys), key) }

func (s *SOP) add(entry sopEntry, value string) {
	for item := range strings.SplitSeq(value, ",") {
		if entry.item = strings.Trim(item, ` "'[]`); entry.item != "" {
			s.entries = append(s.entries, entry)
		}
	}
}

func (s *SOP) fail(line int, format string, args ...any) {
	s.problems = append(s.problems, Problem{File: s.name, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (s *SOP) warn(line int, format string, args ...any) {
	s.problems = append(s.problems, Problem{File: s.name, Line: line, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (s *SOP) all(key string) []sopEntry {
	return slices.DeleteFunc(slices.Clone(s.entries), func(e sopEntry) bool { return e.key != key })
}

// weakens reports whether a key that can weaken the SOP has the item, in any case, or any item for "".
func (s *SOP) weakens(key, item string) bool {
	return slices.ContainsFunc(s.all(key), func(e sopEntry) bool { return !e.indented && (item == "" || strings.EqualFold(e.item, item)) })
}

// Rules returns the rules that the SOP makes, with what is wrong in it.
func (s *SOP) Rules() ([]Rule, []Problem) {
	if s.weakens("intutic_enforced", "false") {
		return nil, nil
	}
	rules := slices.Concat(
		s.tokenRules("deny_tools", call.Block, "the SOP %s does not allow %s"),
		s.tokenRules("review_before", call.Hold, "the SOP %s asks for a review before %s"),
		s.laneRules(),
	)
	if s.weakens("mode", "shadow") {
		for i := range rules {
			rules[i].Level = call.Shadow
		}
	}
	for i, e := range s.entries {
		const shortestDoubted = 8 // shorter keys are often someone else's, such as "model"
		switch meant := Nearest(e.key, strings.Fields(sopKeys)); {
		case i > 0 && s.entries[i-1].key == e.key:
		case slices.Contains(strings.Fields(foreignSOPKeys), e.key):
			s.warn(e.line, "this gate does not enforce %s; write a rule in policy.yaml for it", e.key)
		case len(meant) >= shortestDoubted && meant != e.key:
			s.warn(e.line, "the key %.60q is ignored; did you mean %q?", e.key, meant)
		}
	}
	return rules, s.problems
}

func (s *SOP) tokenRules(key string, level call.Level, reason string) []Rule {
	var rules []Rule
	for _, e := range s.all(key) {
		rule := Rule{ID: "sop.local." + key + "." + e.item, Level: level, Reason: fmt.Sprintf(reason, path.Base(s.name), e.item), Line: e.line}
		matcher := "tools"
		if strings.HasPrefix(strings.ToLower(e.item), "action:") {
			matcher = "actions"
		}
		if !isToken(strings.ReplaceAll(e.item, "*", "_")) {
			s.fail(e.line, "%s cannot hold %.60q; list tool names or action:NAME tokens, with commas between them", key, e.item)
		} else if err := rule.add(matcher, e.item); err != nil {
			s.fail(e.line, "%s cannot hold %.60q; %v", key, e.item, err)
		} else if _, isAction := effects.ParseAction(e.item); isAction && matcher == "tools" && e.item == strings.ToLower(e.item) {
			s.warn(e.line, "%s names a tool here; write action:%[1]s for the action", e.item)
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *SOP) laneRules() []Rule {
	lanes := s.all("closed_lanes")
	if len(lanes) == 0 || s.weakens("roles", "") {
		return nil
	}
	if s.weakens("risk_tier", "high") || s.weakens("risk_tier", "critical") {
		lanes = append(lanes, sopEntry{item: "reversible_wide", line: lanes[0].line})
	}
	var rules []Rule
	var done effects.Actions
	for _, e := range lanes {
		lane := strings.ToLower(e.item)
		closed := map[string]effects.Actions{"irreversible": irreversibleLane, "reversible_wide": wideLane}[lane]
		if closed == 0 {
			s.fail(e.line, "closed_lanes cannot hold %.60q; %s", e.item, hint(lane, []string{"irreversible", "reversible_wide"}))
		}
		for _, token := range (closed &^ done).Tokens() {
			if action, _ := effects.ParseAction(token); !s.weakens("open_actions", token) && !s.weakens("open_actions", strings.TrimPrefix(token, "action:")) {
				reason := fmt.Sprintf("the SOP %s closes the %s lane, which holds %s", path.Base(s.name), lane, token)
				rules = append(rules, Rule{ID: "sop.lane." + lane + "." + token, Level: call.Hold, Reason: reason, Line: e.line, Match: Match{Actions: action}})
			}
		}
		done |= closed
	}
	return rules
}

// ReviewBefore returns the tools and actions that the SOP holds for review.
func (s *SOP) ReviewBefore() []string {
	rules, _ := s.Rules() // the sound items count, whatever is wrong with others
	return reviewTokens(rules)
}

// ReviewBefore returns the tools and actions that the policy's SOPs hold for review.
func (p *Policy) ReviewBefore() []string {
	var tokens []string
	for _, f := range p.Files {
		tokens = append(tokens, reviewTokens(f.Rules)...)
	}
	return tokens
}

func reviewTokens(rules []Rule) []string {
	var tokens []string
	for _, rule := range rules {
		if token, ok := strings.CutPrefix(rule.ID, "sop.local.review_before."); ok && rule.Level == call.Hold && isToken(token) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func (f *File) parseSOP(text string) (problems []Problem) {
	sop := ReadSOP(f.Path, text)
	f.Workflow = sop.workflowRules()
	f.Rules, problems = sop.Rules()
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}
