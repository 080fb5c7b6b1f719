package pattern

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// JavaScript matches UTF-16 code units, not characters.
const (
	firstSurrogate = 0xD800
	surrogates     = 0x800
	maxUnit        = 0xFFFF
)

type span struct{ first, last rune }

// A unitSet is a set of code units. Adding to a nil *unitSet does nothing.
type unitSet []span

var (
	digits    = unitSet{{'0', '9'}}
	wordUnits = unitSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	lineEnds  = unitSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}
	spaces    = unitSet{
		{'\t', '\r'}, {' ', ' '}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x2000, 0x200A}, {0x2028, 0x2029},
		{0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF},
	}
)

// IsSpace reports whether r is white space to JavaScript, which differs from Go
// on U+0085 and U+FEFF.
func IsSpace(r rune) bool {
	for _, s := range spaces {
		if r <= s.last {
			return r >= s.first
		}
	}
	return false
}

// unitsOf returns what a char or class token matches, in order.
func unitsOf(t token, ignoreCase bool) unitSet {
	var set unitSet
	negated := false
	switch {
	case t.kind == char:
		set.addToken(t)
	case t.text[0] == '[':
		l := newLexer(t.text)
		negated = l.bracket(&set)
	default:
		return namedClass(t.text)
	}
	if ignoreCase {
		set.addOtherCases()
	}
	if negated {
		return set.merged().inverse()
	}
	return set.merged()
}

func namedClass(name string) unitSet {
	switch name {
	case `\d`:
		return digits
	case `\D`:
		return digits.inverse()
	case `\w`:
		return wordUnits
	case `\W`:
		return wordUnits.inverse()
	case `\s`:
		return spaces
	case `\S`:
		return spaces.inverse()
	}
	return lineEnds.inverse()
}

func (s *unitSet) add(first, last rune) {
	if s != nil {
		*s = append(*s, span{first, last})
	}
}

func (s *unitSet) addToken(t token) {
	if t.kind == char {
		s.add(t.value, t.value)
	} else if s != nil {
		*s = append(*s, namedClass(t.text)...)
	}
}

func (s *unitSet) addOtherCases() {
	for _, have := range *s {
		for _, cased := range unicode.CaseRanges {
			for r := max(have.first, rune(cased.Lo)); r <= min(have.last, rune(cased.Hi)); r++ {
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					if (other < have.first || other > have.last) && canonical(other) == canonical(r) {
						s.add(other, other)
					}
				}
			}
		}
	}
}

// canonical is JavaScript's case folding, which never leads into ASCII.
func canonical(r rune) rune {
	if upper := unicode.ToUpper(r); r < utf8.RuneSelf || upper >= utf8.RuneSelf {
		return upper
	}
	return r
}

// merged sorts the set in place and joins the spans that touch.
func (s unitSet) merged() unitSet {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	out := s[:0]
	for _, next := range s {
		if n := len(out) - 1; n >= 0 && next.first <= out[n].last+1 {
			out[n].last = max(out[n].last, next.last)
		} else {
			out = append(out, next)
		}
	}
	return out
}

// inverse needs a merged set.
func (s unitSet) inverse() (out unitSet) {
	from := rune(0)
	for _, next := range s {
		if next.first > from {
			out.add(from, next.first-1)
		}
		from = next.last + 1
	}
	if from <= maxUnit {
		out.add(from, maxUnit)
	}
	return out
}
