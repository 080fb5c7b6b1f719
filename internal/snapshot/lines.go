package snapshot

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"intutic-gate/internal/call"
	"intutic-gate/internal/pattern"
)

// newestFormat is the highest @format that this package knows.
const newestFormat = 3

// FormatIsNewer reports whether the snapshot in force has a format above those that this package knows.
func (s *Snapshot) FormatIsNewer() bool { return s.inForce != nil && s.inForce.isNewer() }

func (f *file) isNewer() bool {
	format, _ := strconv.Atoi(f.format.value)
	return format > newestFormat
}

// A ruleLine is the columns of one rule line, as written.
type ruleLine struct {
	number                                               int
	id, severity, flags, subject, reason, source, clause string
}

// A lineReader steps through the rule lines of a file.
type lineReader struct {
	ruleLine
	rest string
}

func (f *file) ruleLines() lineReader {
	if f == nil {
		return lineReader{}
	}
	return lineReader{rest: f.text[:f.othersFrom]}
}

func (r *lineReader) next() bool {
	for r.rest != "" {
		line := cutAt(&r.rest, '\n')
		if r.number++; line == "" || line[0] == '#' {
			continue
		}
		r.id, r.severity, r.flags = cutAt(&line, '\t'), cutAt(&line, '\t'), cutAt(&line, '\t')
		r.subject, r.reason = cutAt(&line, '\t'), cutAt(&line, '\t')
		// A record has at most five columns, so it has no source.
		if r.source, r.clause = cutAt(&line, '\t'), cutAt(&line, '\t'); r.source != "" {
			return true
		}
	}
	return false
}

// cutAt removes and returns what text holds before the separator.
func cutAt(text *string, separator byte) string {
	all := *text
	if i := strings.IndexByte(all, separator); i >= 0 {
		*text = all[i+1:]
		return all[:i]
	}
	*text = ""
	return all
}

func (l *ruleLine) level() call.Level {
	switch l.severity {
	case "shadow":
		return call.Shadow
	case "warn":
		return call.Warn
	case "hold":
		return call.Hold
	}
	return call.Block
}

func (l *ruleLine) ignoresCase() bool { return strings.IndexByte(l.flags, 'i') >= 0 }

// argumentPattern returns the decoded clause, or "" if there is none or it does not decode.
func (l *ruleLine) argumentPattern() string {
	if l.clause == "" {
		return ""
	}
	var scratch [256]byte
	decoded, err := base64.StdEncoding.AppendDecode(scratch[:0], []byte(l.clause))
	if err != nil || !utf8.Valid(decoded) {
		return ""
	}
	return string(decoded)
}

// counts reports whether a line is in force. A phrase line that shares its id with
// an action line is there only for readers that cannot classify a command.
func (f *file) counts(l *ruleLine) bool {
	return !f.replaced[l.id] && pattern.CheckSyntax(l.source) == nil && (l.subject != "phrase" || !f.actionIDs()[l.id])
}

func (f *file) findActionIDs() map[string]bool {
	ids := map[string]bool{}
	for lines := f.ruleLines(); lines.next(); {
		if lines.subject == "action" && pattern.CheckSyntax(lines.source) == nil {
			ids[lines.id] = true
		}
	}
	return ids
}

func (f *file) hasRules() bool {
	for lines := f.ruleLines(); lines.next(); {
		if pattern.CheckSyntax(lines.source) == nil {
			return true
		}
	}
	return f.team != ""
}

// A Rule describes one rule line.
type Rule struct {
	ID      string     `json:"id"`
	Level   call.Level `json:"level"`
	Subject string     `json:"subject"`
	Reason  string     `json:"reason"`
	// Source is "FILE:LINE".
	Source string `json:"source"`
}

// Rules lists the rule lines in force, in file order.
func (s *Snapshot) Rules() []Rule {
	var rules []Rule
	f := s.inForce
	lines := f.ruleLines()
	for lines.next() {
		if l := &lines.ruleLine; f.counts(l) {
			rules = append(rules, Rule{ID: l.id, Level: l.level(), Subject: subjectNames[subjectOf(l.subject)], Reason: l.reason, Source: f.place(l.number)})
		}
	}
	return rules
}

// Warnings lists, each after its "FILE:LINE", what is in the snapshot in force
// but is not enforced as written.
func (s *Snapshot) Warnings() []string {
	f := s.inForce
	if f == nil {
		return nil
	}
	var warnings []string
	warn := func(line int, format string, args ...any) {
		warnings = append(warnings, f.place(line)+": "+fmt.Sprintf(format, args...))
	}
	if f.isNewer() {
		warn(f.format.line, "format %s is newer than this gate, which enforces the parts it knows; upgrade intutic-gate", f.format.value)
	}
	if f.sso.line > 0 && f.ssoPolicy() == nil {
		warn(f.sso.line, "@sso_groups does not decode, so it restricts nothing")
	}
	if f.mcpRegistry.line > 0 && f.mcpRegistry.object() == nil {
		warn(f.mcpRegistry.line, "@mcp_registry does not decode, so it restricts nothing")
	}
	for l := f.ruleLines(); l.next(); {
		if err := pattern.CheckSyntax(l.source); err != nil {
			warn(l.number, "rule %s is ignored, as its pattern is %v", l.id, err)
		} else if clause := l.argumentPattern(); l.clause != "" && (clause == "" || pattern.CheckSyntax(clause) != nil) {
			warn(l.number, "rule %s applies whatever the arguments, as its argument pattern does not decode or compile", l.id)
		}
	}
	return warnings
}
