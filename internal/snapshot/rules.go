package snapshot

import (
	"context"
	"errors"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/pattern"
)

// CheckRules returns a finding for each rule line that matches, in file order, up
// to the first that blocks. An error means that a line could not be judged in
// time, and the call must be refused.
func (s *Snapshot) CheckRules(ctx context.Context, subject Subject) ([]call.Finding, error) {
	var findings []call.Finding
	f, texts := s.inForce, subjectTexts{Subject: subject}
	lines := f.ruleLines()
	for l := &lines.ruleLine; lines.next(); {
		if f.replaced[l.id] || subject.SkipDestructive && strings.HasPrefix(l.id, "destructive.") {
			continue
		}
		matched, err := f.matches(ctx, l, &texts)
		if err != nil {
			if !s.Opaque() {
				err = pattern.InRule(err, l.id)
			}
			return findings, err
		}
		if !matched {
			continue
		}
		if findings = append(findings, f.finding(l)); l.level() == call.Block {
			break
		}
	}
	return findings, nil
}

func (f *file) finding(l *ruleLine) call.Finding {
	finding := call.Finding{Level: l.level(), Code: call.CodeSnapshot, RuleID: l.id, Reason: l.reason, Source: f.place(l.number)}
	if finding.Level == call.Hold {
		finding.Code = call.CodeHeld
	} else if strings.HasPrefix(l.id, ssoRulePrefix) {
		finding.Code = call.CodeSSOGroup
	}
	return finding
}

// matches asks the cheap questions of both patterns before it compiles either.
func (f *file) matches(ctx context.Context, l *ruleLine, texts *subjectTexts) (bool, error) {
	kind := subjectOf(l.subject)
	values := texts.values(kind)
	if kind == phraseSubject {
		if !hasAnyPhrase(values.each, l.source) || !f.counts(l) {
			return false, nil
		}
	} else if pattern.Excludes(l.source, l.ignoresCase(), values.joined) {
		return false, nil
	}
	clause := l.argumentPattern()
	if clause != "" && pattern.Excludes(clause, false, texts.input()) {
		return false, nil
	}
	if kind != phraseSubject {
		matched, err := matchesAny(ctx, f.regexp(l.source, l.ignoresCase()), values.each)
		if isSyntax(err) {
			return false, nil
		}
		if !matched {
			return false, err
		}
	}
	if clause == "" {
		return true, nil
	}
	matched, err := f.regexp(clause, false).Match(ctx, texts.input())
	if isSyntax(err) {
		return true, nil // a broken clause must not switch its rule off
	}
	return matched, err
}

func hasAnyPhrase(texts []*pattern.Text, phrases string) bool {
	for _, text := range texts {
		for phrase := range strings.SplitSeq(phrases, "|") {
			if text.HasPhrase(phrase) {
				return true
			}
		}
	}
	return false
}

func matchesAny(ctx context.Context, re *pattern.Regexp, texts []*pattern.Text) (bool, error) {
	for _, text := range texts {
		if matched, err := re.Match(ctx, text); matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

func isSyntax(err error) bool {
	return errors.As(err, new(*pattern.SyntaxError))
}

type patternKey struct {
	source     string
	ignoreCase bool
}

// regexp lets the lines, and the calls, that need one pattern compile it once.
func (f *file) regexp(source string, ignoreCase bool) *pattern.Regexp {
	re, _ := f.compiled.LoadOrStore(patternKey{source, ignoreCase}, pattern.New(source, ignoreCase))
	return re.(*pattern.Regexp)
}
