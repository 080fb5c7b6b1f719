package inline

import (
	"strconv"
	"strings"
)

// quoting says how the text of a string token is read.
type quoting uint8

const (
	verbatim     quoting = 0
	escapesQuote quoting = 1 << iota // only \' and \\
	escapes
	interpolates
	double = escapes | interpolates
)

// literal reads a string, command, word list or regular expression.
func (l *lexer) literal() bool {
	c, bare := l.src[l.at], l.lang.bareCalls()
	switch {
	case c == '"' || c == '\'':
		l.quoted(tString, l.at, pick(l.lang == Python || l.lang == JavaScript, escapes, pick(c == '"', double, escapesQuote)))
	case c == '`' && l.lang != Python:
		l.quoted(pick(l.lang == JavaScript, tString, tCommand), l.at, double)
	case c == '/' && (bare || l.lang == JavaScript) && l.wantsOperand():
		return l.slashed()
	case c == '<' && (bare || l.lang == PHP):
		return l.hereDocument() || l.lang == Perl && l.angle()
	case c == '%' && l.lang == Ruby && l.wantsOperand():
		end := wordEnd(l.src, l.at+1)
		return l.quoteLike(l.src[l.at:end], end)
	case isWord(c) && l.lang == Perl && !l.last().among("-> - sub ::"):
		end := wordEnd(l.src, l.at)
		return l.quoteLike(l.src[l.at:end], end)
	case isWord(c) && l.lang == Python:
		end := wordEnd(l.src, l.at)
		if q := byteAt(l.src, end); q != '"' && q != '\'' || strings.Trim(l.src[l.at:end], "rRbBfFuU") != "" {
			return false
		}
		prefix := l.src[l.at:end]
		l.quoted(tString, end, pick(strings.ContainsAny(prefix, "rR"), 0, escapes)|pick(strings.ContainsAny(prefix, "fF"), interpolates, 0))
	default:
		return false
	}
	return true
}

// quoted reads a literal whose opening delimiter is at from.
func (l *lexer) quoted(kind tokenKind, from int, q quoting) {
	width := 1
	if l.lang == Python && byteAt(l.src, from+1) == l.src[from] && byteAt(l.src, from+2) == l.src[from] {
		width = 3
	}
	end := closing(l.lang, l.src, from, width, q, 0)
	l.add(kind, l.src[from+width:end], q)
	l.at = end + pick(byteAt(l.src, end) == '\n', 0, width)
}

// closing returns the index of the delimiter that ends the one at from.
func closing(lang Language, s string, from, width int, q quoting, depth int) int {
	opener, closer := s[from], s[from]
	if i := strings.IndexByte("([{<", opener); i >= 0 {
		closer = ")]}>"[i]
	}
	oneLine := width == 1 && (lang == Python || lang == JavaScript) && (opener == '"' || opener == '\'')
	hole := pick[byte](lang == Ruby, '#', '$')
	code := q == verbatim && depth > 0
	for i, level := from+width, 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == closer && level == 0 && (width == 1 || strings.HasPrefix(s[i:], s[from:from+width])), c == '\n' && oneLine:
			return i
		case opener != closer && (c == opener || c == closer):
			level += pick(c == opener, 1, -1)
		case depth > 2*maxNested:
		case c == hole && byteAt(s, i+1) == '{' && q&interpolates != 0 && (lang == Ruby || lang == JavaScript):
			i = closing(lang, s, i+1, 1, verbatim, depth+1)
		case code && (c == '"' || c == '\'' || c == '`'):
			// A quote that its line never closes belongs to a regular expression.
			if end := strings.IndexByte(s[i+1:min(len(s), i+maxScan)], c); c == '`' || end >= 0 && !strings.Contains(s[i:i+end+1], "\n") {
				i = closing(lang, s, i, 1, pick(c == '\'', escapes, double), depth+1)
			}
		}
	}
	return len(s)
}

// quoteLike reads Perl's q() and Ruby's %q() families.
func (l *lexer) quoteLike(word string, at int) bool {
	if l.lang == Perl && byteAt(l.src, at) == ' ' && strings.IndexByte("({/", byteAt(l.src, at+1)) >= 0 {
		at++
	}
	if strings.IndexByte("([{</|!#~'\"@:^%", byteAt(l.src, at)) < 0 {
		return false
	}
	switch word {
	case "q", "%q":
		l.quoted(tString, at, escapesQuote)
	case "qq", "%Q", "%":
		l.quoted(tString, at, double)
	case "qw", "%w", "%i", "%W":
		l.quoted(tWords, at, pick(word == "%W", double, verbatim))
	case "qx", "%x":
		l.quoted(tCommand, at, double)
	case "m", "qr", "%r", "s", "tr", "y":
		l.quoted(tRegexp, at, verbatim)
		if hasWord("s tr y", word) && l.at < len(l.src) {
			l.at = closing(l.lang, l.src, pick(l.src[l.at-1] == l.src[at], l.at-1, l.at), 1, verbatim, 0) + 1
		}
		l.at = wordEnd(l.src, l.at)
	default:
		return false
	}
	return true
}

func (l *lexer) slashed() bool {
	class := false
	for i := l.at + 1; i < min(len(l.src), l.at+4*maxScan) && l.src[i] != '\n'; i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			class = c == '['
		case c == '/' && !class:
			l.add(tRegexp, l.src[l.at+1:i], verbatim)
			l.at = wordEnd(l.src, i+1)
			return true
		}
	}
	return false
}

func (l *lexer) angle() bool {
	body, _, closed := strings.Cut(l.src[l.at+1:min(len(l.src), l.at+maxScan)], ">")
	if !closed || !l.wantsOperand() || strings.ContainsAny(body, "\n;") {
		return false
	}
	l.add(tAngle, body, double)
	l.at += len(body) + 2
	return true
}

func (l *lexer) hereDocument() bool {
	rest, ok := strings.CutPrefix(l.src[l.at:], pick(l.lang == PHP, "<<<", "<<"))
	if c := byteAt(rest, 0); c == '~' || c == '-' {
		rest = rest[1:]
	}
	quote := byteAt(rest, 0)
	quotes := pick(quote == '"' || quote == '\'' || quote == '`', 1, 0)
	name := rest[quotes:wordEnd(rest, quotes)]
	if !ok || name == "" || quotes == 0 && l.lang != PHP && !isUpper(name[0]) {
		return false
	}
	l.at = len(l.src) - len(rest) + len(name) + 2*quotes
	if l.lineEnd < l.at {
		l.lineEnd = find(l.src, l.at, "\n")
	}
	start := min(max(l.lineEnd+1, l.afterDocs), len(l.src))
	end := start
	l.afterDocs = len(l.src)
	for line := range strings.Lines(l.src[start:]) {
		if after, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), name); ok &&
			(strings.TrimSpace(after) == "" || l.lang == PHP && !isWord(after[0])) {
			l.afterDocs = end + len(line) - len(after)
			break
		}
		end += len(line)
	}
	l.add(pick(quote == '`', tCommand, tString), l.src[start:end], pick(quote == '\'', verbatim, double))
	if l.lang == PHP {
		l.at = l.afterDocs
	}
	return true
}

// expand gives the value of a string token, evaluating the code within it.
func (r *reader) expand(t token) value {
	s, v := t.text, value{kind: text, text: t.text}
	if !strings.ContainsAny(s, pick(t.quoting&interpolates != 0, `\{$@`, `\`)) {
		return v
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		c, next := s[i], byteAt(s, i+1)
		switch {
		case c == '\\' && t.quoting&escapes != 0:
			char, _, tail, err := strconv.UnquoteChar(s[i:], 0)
			if err != nil {
				char, tail = rune(next), s[min(i+2, len(s)):]
				if r.lang == Python && next != '"' && next != '\'' {
					out = append(out, c)
				}
			}
			out, i = append(out, string(char)...), len(s)-len(tail)-1
		case c == '\\' && t.quoting == escapesQuote && (next == '\\' || next == '\''),
			r.lang == Python && t.quoting&interpolates != 0 && (c == '{' || c == '}') && next == c:
			out, i = append(out, next), i+1
		default:
			code, end := r.hole(t, i)
			if end == i {
				out = append(out, c)
				continue
			}
			part := r.fragment(code)
			v.absorb(part)
			out, i = append(out, pick(len(out) < maxText && r.spend(len(part.text)/64), r.str(part), r.Unknown)...), end-1
		}
	}
	v.text = string(out)
	return v
}

// hole returns the code interpolated at i and where it ends, or i for none.
func (r *reader) hole(t token, i int) (string, int) {
	s := t.text
	c, next := s[i], byteAt(s, i+1)
	switch {
	case t.quoting&interpolates == 0:
	case c == '{' && (r.lang == Python || r.lang == PHP && next == '$'):
		end := closing(r.lang, s, i, 1, verbatim, 1)
		return s[i+1 : end], end + 1
	case next == '{' && r.lang != Python && c == pick[byte](r.lang == Ruby, '#', '$'):
		end := closing(r.lang, s, i+1, 1, verbatim, 1)
		return pick(r.lang.sigils(), "$", "") + s[i+2:end], end + 1
	case r.lang.sigils() && (c == '$' || c == '@' && r.lang == Perl) && isWord(next):
		end := wordEnd(s, i+1)
		for r.lang == Perl && strings.HasPrefix(s[end:], "::") {
			end = wordEnd(s, end+2)
		}
		if b := byteAt(s, end); b == '[' || b == '{' && r.lang == Perl {
			end = min(closing(r.lang, s, end, 1, verbatim, 1)+1, len(s))
		}
		return s[i:end], end
	}
	return "", i
}
