package install

import (
	"errors"
	"strings"
)

// scriptMark is in the head of each file that is wholly the gate's.
const scriptMark = "Written by `intutic-gate install`, which replaces any edit."

var errTaken = errors.New("it is someone else's hook")

// A script is a file that is wholly the gate's.
type script struct {
	text func(t target) string
	// program reads back how a script's text names the gate.
	program func(text string) string
	// command is the process that stands for the harness using the script.
	command func(t target) []string
}

func (s script) add(text string, t target) (string, error) {
	switch want := s.text(t); {
	case text != "" && !strings.Contains(text, scriptMark):
		return "", errTaken
	case s.matches(text, t):
		return text, nil
	default:
		return want, nil
	}
}

// matches allows for git's line ends on Windows, except where they would break a #! line.
func (s script) matches(text string, t target) bool {
	return text == s.text(t) || !strings.HasPrefix(text, "#!") && strings.ReplaceAll(text, "\r\n", "\n") == s.text(t)
}

func (script) remove(text string) (string, error) {
	return when(!strings.Contains(text, scriptMark), text), nil
}

func (s script) read(text string, t target) (*Entry, error) {
	if !strings.Contains(text, scriptMark) {
		return nil, nil
	}
	t.Binary = s.program(text)
	if !s.matches(text, t) {
		return &Entry{Binary: t.Binary, Flaw: "it is not what install writes"}, nil
	}
	return &Entry{Binary: t.Binary, Command: s.command(t)}, nil
}

// between returns the text after the first start, up to the next end.
func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inner, _, _ := strings.Cut(rest, end)
	return inner
}
