package pattern

import "unicode/utf8"

// maxDepth bounds the nesting of groups, and with it recursion.
const maxDepth = 500

// Excludes reports whether source is valid and requires a literal that text
// lacks, so that it cannot match. It compiles nothing and, for all but a source
// with named groups or backreferences, allocates nothing.
func Excludes(source string, ignoreCase bool, text *Text) bool {
	if ignoreCase {
		text = text.lowered()
	}
	f := filter{lexer: newLexer(source), ignoreCase: ignoreCase}
	return !f.alternatives(text, 0) && f.fault == ""
}

// CheckSyntax returns a [*SyntaxError] if source is not a regular expression. It
// compiles nothing.
func CheckSyntax(source string) error {
	f := filter{lexer: newLexer(source)}
	if f.alternatives(nil, 0); f.fault != "" {
		return &SyntaxError{Cause: f.fault}
	}
	return nil
}

// A filter checks a source's grammar, and in the same pass looks for its literals.
type filter struct {
	lexer
	ignoreCase bool
	run        [32]byte // the literal being read; a longer one is looked for in pieces
	length     int
}

// alternatives reads a group's content, or at depth 0 the source, and reports
// whether text has the literals of any alternative. A nil text has none.
func (f *filter) alternatives(text *Text, depth int) (possible bool) {
	for {
		last, held := f.sequence(text, depth)
		if held {
			possible, text = true, nil
		}
		switch {
		case last == bar:
			continue
		case last == end && depth > 0:
			f.fail("a ( is not closed")
		case last == closing && depth == 0:
			f.fail("a ) closes nothing")
		}
		return possible
	}
}

// sequence reads one alternative. It drops text at the first literal that is missing.
func (f *filter) sequence(text *Text, depth int) (last kind, held bool) {
	for {
		if plain := f.plain(); text != nil {
			text = f.extendPlain(text, plain)
		}
		t := f.next()
		if t.kind == char {
			r, repeated := f.quantifier()
			if text != nil && (!repeated || r.least > 0) {
				text = f.extend(text, t.value)
			}
			if repeated {
				text = f.flush(text)
			}
			continue
		}
		switch text = f.flush(text); t.kind {
		case end, bar, closing:
			return t.kind, text != nil
		case class, backreference:
			f.quantifier()
		case open:
			if !f.passesGroup(t, text, depth+1) {
				text = nil
			}
		}
	}
}

func (f *filter) passesGroup(bracket token, text *Text, depth int) bool {
	if depth > maxDepth {
		f.fail("its groups nest more than 500 deep")
		return false
	}
	if bracket.isNegative() {
		text = nil
	}
	possible := f.alternatives(text, depth) || bracket.isNegative()
	if bracket.isLookbehind() {
		return possible
	}
	r, repeated := f.quantifier()
	return possible || repeated && r.least == 0
}

// plain reads a stretch of unquantified ASCII text, which is most of most sources.
func (f *filter) plain() string {
	if f.low != 0 {
		return ""
	}
	rest, n := f.rest, 0
	for n < len(rest) && rest[n] < utf8.RuneSelf && !isSyntax[rest[n]] {
		n++
	}
	if n > 0 && n < len(rest) && (rest[n] == '*' || rest[n] == '+' || rest[n] == '?' || rest[n] == '{') {
		n--
	}
	return f.take(n)
}

var isSyntax = [utf8.RuneSelf]bool{
	'\\': true, '(': true, ')': true, '|': true, '.': true, '[': true, '^': true, '$': true,
	'*': true, '+': true, '?': true, '{': true,
}

// extend adds a unit to the run. Like flush, it returns nil once text is ruled out.
func (f *filter) extend(text *Text, unit rune) *Text {
	if unit >= firstSurrogate || unit >= utf8.RuneSelf && f.ignoreCase {
		return f.flush(text) // these have more than one spelling in bytes
	}
	return f.extendPlain(text, string(unit))
}

func (f *filter) extendPlain(text *Text, plain string) *Text {
	for {
		n := copy(f.run[f.length:], plain)
		if f.length += n; n == len(plain) {
			return text
		}
		if text, plain = f.flush(text), plain[n:]; text == nil {
			return nil
		}
	}
}

// flush ends the run, and returns text only if it holds the run.
func (f *filter) flush(text *Text) *Text {
	if f.length == 0 {
		return text
	}
	run := f.run[:f.length]
	if f.length = 0; f.ignoreCase {
		for i, b := range run {
			if 'A' <= b && b <= 'Z' {
				run[i] += 'a' - 'A'
			}
		}
	}
	if text == nil || !text.contains(string(run)) {
		return nil
	}
	return text
}
