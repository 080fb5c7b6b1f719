package pattern

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// translate spells a valid source out as explicit sets of code units, so that an
// engine's own idea of an escape, a class or case plays no part. Both engines
// read the result, and match it against Text.units.
func translate(source string, ignoreCase, capture bool) string {
	var out strings.Builder
	l := newLexer(source)
	for t := l.next(); t.kind != end; t = l.next() {
		switch t.kind {
		case char, class:
			writeSet(&out, unitsOf(t, ignoreCase))
		case open:
			if t.text == "(" && !capture {
				t.text = "(?:" // a capture costs memory each time it repeats
			}
			out.WriteString(t.text)
		case backreference:
			fmt.Fprintf(&out, `(?:\%d)`, t.value)
		default:
			out.WriteString(t.text)
		}
		if r, ok := l.quantifier(); ok {
			r.write(&out)
		}
	}
	return out.String()
}

func (r repeat) write(out *strings.Builder) {
	if r.most == unbounded {
		fmt.Fprintf(out, "{%d,}", r.least)
	} else {
		fmt.Fprintf(out, "{%d,%d}", r.least, r.most)
	}
	if r.lazy {
		out.WriteByte('?')
	}
}

func writeSet(out *strings.Builder, set unitSet) {
	if len(set) == 0 {
		out.WriteString(`[^\s\S]`)
		return
	}
	out.WriteByte('[')
	for _, s := range set {
		writeUnit(out, s.first)
		if s.last > s.first {
			out.WriteByte('-')
			writeUnit(out, s.last)
		}
	}
	out.WriteByte(']')
}

func writeUnit(out *strings.Builder, unit rune) {
	if unit < utf8.RuneSelf {
		fmt.Fprintf(out, `\x%02x`, unit)
	} else {
		out.WriteRune(shifted(unit))
	}
}

// needs is what a source uses that Go's regexp lacks.
type needs struct{ lookaround, backreference bool }

func needsOf(source string) (n needs) {
	l := newLexer(source)
	for t := l.next(); t.kind != end; t = l.next() {
		n.lookaround = n.lookaround || t.isLookahead() || t.isLookbehind()
		n.backreference = n.backreference || t.kind == backreference
		l.quantifier()
	}
	return n
}

const atLineStart = `(?<![^\n\r\u2028\u2029])`

// startsAnywhere reports whether a source is like (?=.*a)(?=.*b) or .*a(?!b): if
// it matches at all, it matches from the start of that line. Trying it only there
// turns quadratic time into linear.
func startsAnywhere(source string) bool {
	l := newLexer(source)
	t := l.next()
	for ; t.text == "(?="; t = l.next() {
		if !l.skipsAnyText(l.next()) {
			return false
		}
	}
	return t.kind == end || l.skipsAnyText(t)
}

// skipsAnyText reports whether the group or source that begins with first opens
// with .* and has no alternative. If so, it has been read to its end.
func (l *lexer) skipsAnyText(first token) bool {
	wildcards := []string{".", "[^]", `[\s\S]`, `[\S\s]`, `[\d\D]`, `[\w\W]`}
	if r, _ := l.quantifier(); r.least != 0 || r.most != unbounded || !slices.Contains(wildcards, first.text) {
		return false
	}
	for depth := 0; depth >= 0; l.quantifier() {
		switch t := l.next(); {
		case t.kind == bar && depth == 0:
			return false
		case t.kind == open:
			depth++
		case t.kind == closing || t.kind == end:
			depth--
		}
	}
	return true
}
