package shell

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// An Unknown is a piece of text that cannot be known without running something.
// At most one of Variable, From, File and Of is set.
type Unknown struct {
	// Label is how it is shown, such as $DIR.
	Label string
	// Variable is set for the value of a variable that the line did not set.
	Variable string
	// From is set for a program's output.
	From *Program
	// File is set for a file's content, with Remote where it is not on this machine.
	File   string
	Remote *Remote
	// Of is the text that it was cut or computed from.
	Of string
	// NonEmpty is set when the line would not go on with an empty value.
	NonEmpty bool
}

// Unknowns and active wildcards are written as characters of Unicode's last
// private-use plane. Only those start with this byte in UTF-8.
const (
	markByte     = 0xF4
	firstUnknown = 0x100000
	maxUnknowns  = 0xFF00

	anyText  = "\U0010FFF0"
	anyChar  = "\U0010FFF1"
	anyOfSet = "\U0010FFF2"
)

// HasUnknown reports whether text holds an unknown.
func HasUnknown(text string) bool { return strings.IndexByte(text, markByte) >= 0 }

// StartsUnknown reports whether text starts with an unknown.
func StartsUnknown(text string) bool { return text != "" && text[0] == markByte }

// IsUnknown reports whether text is nothing but unknowns.
func IsUnknown(text string) bool {
	return text != "" && strings.IndexFunc(text, func(r rune) bool { return r < firstUnknown }) < 0
}

// plainText keeps outside text from passing for our marks.
func plainText(text string) string {
	if !HasUnknown(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r >= firstUnknown {
			return utf8.RuneError
		}
		return r
	}, text)
}

// Unknowns yields each unknown in text with its offset.
func (s *Script) Unknowns(text string) iter.Seq2[int, *Unknown] {
	return func(yield func(int, *Unknown) bool) {
		for at := 0; at < len(text); at++ {
			skip := strings.IndexByte(text[at:], markByte)
			if skip < 0 {
				return
			}
			at += skip
			r, _ := utf8.DecodeRuneInString(text[at:])
			if i := int(r - firstUnknown); i >= 0 && i < len(s.unknowns) && !yield(at, &s.unknowns[i]) {
				return
			}
		}
	}
}

// Replace returns text with each unknown replaced, or kept where with returns false.
func (s *Script) Replace(text string, with func(*Unknown) (string, bool)) string {
	var out strings.Builder
	done := 0
	for at, unknown := range s.Unknowns(text) {
		if replacement, ok := with(unknown); ok {
			out.WriteString(text[done:at])
			out.WriteString(replacement)
			done = at + utf8.UTFMax
		}
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

// Show returns text with each unknown under its label.
func (s *Script) Show(text string) string {
	return s.Replace(unmark(text), func(u *Unknown) (string, bool) { return u.Label, true })
}

// Emptied returns text as it would be if each unknown that can be empty were.
func (s *Script) Emptied(text string) string {
	return s.Replace(text, func(u *Unknown) (string, bool) { return "", !u.NonEmpty })
}

// WithoutUnset returns text without the variables that nothing is seen to set,
// provided that all the code that could have set them has been seen.
func (s *Script) WithoutUnset(text string) string {
	w := &s.walker
	return s.Replace(text, func(u *Unknown) (string, bool) {
		return "", u.Variable != "" && !u.NonEmpty && !w.ranUnseen && w.opts.Getenv(u.Variable) == "" && !strings.HasPrefix(u.Variable, "npm_")
	})
}

// Opaque returns an unknown for a value that other code computes.
func (s *Script) Opaque() string { return s.walker.opaque() }

// Variable returns the text that stands for a variable in p's environment.
func (s *Script) Variable(p *Program, name string) string {
	if value, ok := p.Getenv(name); ok {
		return value
	}
	s.walker.remote = p.Remote
	return s.walker.inherited(name)
}

func (w *walker) opaque() string { return w.intern(Unknown{Label: "…", NonEmpty: true}) }

func (w *walker) newUnknown(u Unknown) string {
	if len(w.script.unknowns) == maxUnknowns {
		w.tooComplex("it computes over %d values", maxUnknowns)
		return ""
	}
	w.script.unknowns = append(w.script.unknowns, u)
	return string(rune(firstUnknown + len(w.script.unknowns) - 1))
}

func (w *walker) intern(u Unknown) string {
	text, ok := w.interned[u]
	if !ok {
		text = w.newUnknown(u)
		put(&w.interned, u, text)
	}
	return text
}

// derived returns an unknown that was computed from text.
func (w *walker) derived(label, text string) string {
	return w.intern(Unknown{Label: label, Of: text})
}

// put sets a key in a map that is made on first use: most lines need none.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// mark makes the wildcards in text active. A marked wildcard stays active
// through variables and quotes, because it stands for the files it matched.
func mark(text string) string {
	if !strings.ContainsAny(text, "*?[") {
		return text
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "*", anyText), "?", anyChar)
	if strings.Contains(text, "]") {
		text = strings.ReplaceAll(text, "[", anyOfSet)
	}
	return text
}

func unmark(text string) string {
	if !HasUnknown(text) {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, anyText, "*"), anyChar, "?"), anyOfSet, "[")
}
