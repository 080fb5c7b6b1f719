package call

import (
	"errors"
	"strings"
	"unicode"
)

// A Verdict is the gate's answer to one call. The zero Verdict allows it.
type Verdict struct {
	// Level is Block, Hold or Ask for a call that may not simply run.
	Level  Level
	Code   Code
	RuleID string
	// Reason ends in the rule id, in brackets, where a rule decided.
	Reason     string
	Scope      Scope
	Evidence   []Evidence
	HoldID     string
	IncidentID string
	DecisionID string
	// Injected is set where the rules allowed the call, and a chaos fault refused it.
	Injected bool
}

// Allowed reports whether the call may run.
func (v Verdict) Allowed() bool { return v.Level < Ask }

// Message is the sentence that the agent reads.
func (v Verdict) Message() string {
	if v.Code == CodeHeld {
		return "[Intutic Governance] HELD: " + v.Reason
	}
	return "[Intutic Governance] BLOCKED: " + v.Reason
}

// Refusal turns an error into a verdict. An error that is not a [Failure] is a
// fault of the gate's own.
func Refusal(err error) Verdict {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return Verdict{Level: Block, Code: failure.Code, Reason: failure.Reason}
	}
	return Verdict{Level: Block, Code: CodeCrashed, Reason: "the gate failed, so the call was not judged: " + err.Error() + "; tell the user"}
}

// Bounds on a verdict's scope and evidence.
const (
	maxDetails     = 8
	maxDetailRunes = 256
)

// Cleaned returns the verdict fit to leave the process: all its text has been
// through redact, holds no control character, and is within the format's bounds.
func (v Verdict) Cleaned(redact func(string) string) Verdict {
	detail := func(text string) string { return Shorten(strings.Map(dropControl, redact(text)), maxDetailRunes) }
	details := func(all []string) (kept []string) {
		for _, text := range all[:min(len(all), maxDetails)] {
			if text = detail(text); text != "" {
				kept = append(kept, text)
			}
		}
		return kept
	}
	v.Reason = Printable(redact(v.Reason))
	v.Scope = Scope{Paths: details(v.Scope.Paths), Tools: details(v.Scope.Tools), Step: v.Scope.Step}
	evidence := v.Evidence[:min(len(v.Evidence), maxDetails)]
	v.Evidence = nil
	for _, e := range evidence {
		v.Evidence = append(v.Evidence, Evidence{Kind: e.Kind, Detail: detail(e.Detail)})
	}
	return v
}

func dropControl(r rune) rune {
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

// Printable makes text safe for a terminal by showing its control characters
// and its marks that reorder text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		const controlPictures = 0x2400
		switch {
		case r < ' ':
			return controlPictures + r
		case unicode.IsControl(r), r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Shorten cuts text to at most limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		if count++; count == limit {
			cut = i
		} else if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
