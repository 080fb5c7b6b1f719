package snapshot

import (
	"slices"
	"strings"

	"intutic-gate/internal/pattern"
)

// A Subject is a call as rule lines see it.
type Subject struct {
	// Tools is the name as called, then other names for the same tool.
	Tools []string
	// Commands and Targets are as given. Actions are action:* tokens.
	Commands, Targets, Actions []string
	// Input returns the serialised input. It is called at most once, and only if needed.
	Input func() string
	// SkipDestructive leaves out the lines whose id starts with "destructive.".
	SkipDestructive bool
}

// A subjectKind is what a rule line is matched against.
type subjectKind int

const (
	anySubject subjectKind = iota
	toolSubject
	commandSubject
	targetSubject
	actionSubject
	phraseSubject
)

var subjectNames = [...]string{"any", "tool", "command", "target", "action", "phrase"}

// subjectOf reads an unknown name as any.
func subjectOf(name string) subjectKind {
	return subjectKind(max(slices.Index(subjectNames[:], name), 0))
}

// values are the texts of one kind of subject.
type values struct {
	each []*pattern.Text
	// joined holds them all, so that one look rules a pattern out.
	joined *pattern.Text
}

// subjectTexts prepares each part of a Subject when a rule first asks for it.
type subjectTexts struct {
	Subject
	byKind     [len(subjectNames)]values
	serialised *pattern.Text
}

func (s *subjectTexts) values(kind subjectKind) *values {
	v := &s.byKind[kind]
	if v.joined == nil {
		all := s.strings(kind)
		for _, text := range all {
			v.each = append(v.each, pattern.NewText(text))
		}
		if len(all) == 1 {
			v.joined = v.each[0]
		} else {
			v.joined = pattern.NewText(strings.Join(all, "\n"))
		}
	}
	return v
}

func (s *subjectTexts) strings(kind subjectKind) []string {
	switch kind {
	case toolSubject:
		return normalised(s.Tools)
	case commandSubject:
		return normalised(s.Commands)
	case targetSubject:
		return normalised(s.Targets)
	case actionSubject:
		return normalised([]string{strings.Join(s.Actions, " ")})
	case phraseSubject:
		return s.Commands
	}
	return append(normalised(s.Commands), normalised(s.Targets)...)
}

func (s *subjectTexts) input() *pattern.Text {
	if s.serialised == nil {
		text := "{}"
		if s.Input != nil {
			text = s.Input()
		}
		s.serialised = pattern.NewText(text)
	}
	return s.serialised
}

// normalised gives each value one space between its words and one at each end.
// A call without a value has an empty one, which a pattern such as .* matches.
func normalised(all []string) []string {
	if len(all) == 0 {
		return []string{"  "}
	}
	out := make([]string, len(all))
	for i, value := range all {
		var text strings.Builder
		text.Grow(len(value) + len("  "))
		for word := range strings.FieldsFuncSeq(value, pattern.IsSpace) {
			text.WriteByte(' ')
			text.WriteString(word)
		}
		if text.Len() == 0 {
			text.WriteByte(' ')
		}
		text.WriteByte(' ')
		out[i] = text.String()
	}
	return out
}
