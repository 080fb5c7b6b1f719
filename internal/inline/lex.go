package inline

import "strings"

type tokenKind uint8

const (
	tEnd tokenKind = iota
	tName
	tNumber
	tString
	tCommand // backticks
	tWords   // qw() and %w()
	tRegexp
	tAngle // Perl's <FH> and <*.txt>
	tOpen
	tClose
	tOperator
)

type token struct {
	text    string
	span    int32  // for a token that opens a block: the distance to its closer
	indent  uint16 // of the token's line
	kind    tokenKind
	quoting quoting
	newline bool // first on its line, where that can end a statement
	spaced  bool
}

// is reports whether t is the given word or punctuation, and not a string.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == tName || t.kind >= tOpen)
}

// among reports whether t is one of the space-separated words.
func (t token) among(words string) bool {
	return (t.kind == tName || t.kind >= tOpen) && hasWord(words, t.text)
}

func hasWord(words, word string) bool {
	for at := 0; word != ""; {
		i := strings.Index(words[at:], word)
		if i < 0 {
			break
		}
		i += at
		at = i + len(word)
		if (i == 0 || words[i-1] == ' ') && (at == len(words) || words[at] == ' ') {
			return true
		}
	}
	return false
}

type lexer struct {
	lang      Language
	src       string
	at        int
	toks      []token
	open      []int // unclosed blocks
	next      token // carries the layout seen since the last token
	afterDocs int   // where to go on from at the end of this line, past its here-documents
	lineEnd   int
}

func lex(lang Language, src string) []token {
	l := &lexer{lang: lang, src: src, toks: make([]token, 0, len(src)/4+4), next: token{newline: true}}
	for l.at < len(src) {
		if (!lang.isDialect() || !l.dialect()) && !l.layout() && !l.literal() {
			l.plain()
		}
	}
	for _, i := range l.open {
		l.toks[i].span = int32(len(l.toks) - i)
	}
	return l.toks
}

func (l *lexer) add(kind tokenKind, text string, q quoting) {
	t := l.next
	t.kind, t.text, t.quoting = kind, text, q
	l.toks = append(l.toks, t)
	l.next.newline, l.next.spaced = false, false
}

func (l *lexer) last() token { return tokenAt(l.toks, len(l.toks)-1) }

func tokenAt(toks []token, i int) token {
	if i < 0 || i >= len(toks) {
		return token{}
	}
	return toks[i]
}

func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func isWord(c byte) bool { return c|32 >= 'a' && c|32 <= 'z' || isDigit(c) || c == '_' || c >= 0x80 }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }

func wordEnd(s string, i int) int {
	for i < len(s) && isWord(s[i]) {
		i++
	}
	return i
}

// find returns the index of sub in s at or after from, or len(s).
func find(s string, from int, sub string) int {
	if i := strings.Index(s[min(from, len(s)):], sub); i >= 0 {
		return from + i
	}
	return len(s)
}

// layout skips white space and comments.
func (l *lexer) layout() bool {
	rest := l.src[l.at:]
	slashes := l.lang == JavaScript || l.lang == PHP
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\r':
		l.at++
	case c == '\n':
		start := max(l.at+1, l.afterDocs)
		for l.at = start; byteAt(l.src, l.at) == ' ' || byteAt(l.src, l.at) == '\t'; {
			l.at++
		}
		if !l.lang.sigils() && (l.lang != Python || len(l.open) == 0) {
			l.next.newline, l.next.indent = true, uint16(l.at-start)
		}
	case c == '\\' && (byteAt(rest, 1) == '\n' || byteAt(rest, 1) == '\r'):
		l.at = find(l.src, l.at, "\n") + 1
	case c == '#' && (l.lang != JavaScript || l.at == 0), slashes && strings.HasPrefix(rest, "//"):
		l.at = find(l.src, l.at, "\n")
	case slashes && strings.HasPrefix(rest, "/*"):
		l.at = find(l.src, l.at+2, "*/") + 2
	case l.lang == PHP && strings.HasPrefix(rest, "<?php"):
		l.at += len("<?php")
	case l.lang == PHP && strings.HasPrefix(rest, "?>"):
		l.add(tOperator, ";", 0)
		l.at = find(l.src, l.at, "<?")
	case !l.lang.bareCalls() || byteAt(l.src, l.at-1) != '\n':
		return false
	case strings.HasPrefix(rest, "__END__") || strings.HasPrefix(rest, "__DATA__"):
		l.at = len(l.src)
	case c == '=' && isWord(byteAt(rest, 1)):
		l.at = find(l.src, find(l.src, l.at, pick(l.lang == Ruby, "\n=end", "\n=cut"))+1, "\n")
	default:
		return false
	}
	l.next.spaced = true
	return true
}

// wantsOperand tells a regular expression from a division, and the like.
func (l *lexer) wantsOperand() bool {
	t := l.last()
	if t.kind == tName {
		bareCall := l.lang.bareCalls() && t.text[0] != '$' && l.next.spaced && byteAt(l.src, l.at+1) != ' '
		return bareCall || l.next.newline || t.among("return if unless and or not when split typeof case")
	}
	return t.kind == tEnd || t.kind == tOpen || t.kind == tOperator && !t.among("++ --") || l.lang == Ruby && l.next.newline
}

// plain reads a name, number, bracket or operator.
func (l *lexer) plain() {
	start, c, next := l.at, l.src[l.at], byteAt(l.src, l.at+1)
	sigil := c == '$' || c == '@' && l.lang.bareCalls() || c == '%' && l.lang == Perl && isWord(next) && l.wantsOperand()
	l.at++
	switch {
	case isWord(c) || sigil:
		l.at = wordEnd(l.src, l.at)
		if after := byteAt(l.src, l.at); l.lang == Ruby && (after == '?' || after == '!') && byteAt(l.src, l.at+1) != '=' ||
			l.lang.bareCalls() && c == '$' && l.at == start+1 && strings.IndexByte("/#'\"`!?@&,;\\.|", after) >= 0 {
			l.at++
		}
		text := l.src[start:l.at]
		if sigil && c != '$' && l.lang == Perl {
			text = "$" + text[1:] // @x, %x and $x[0] are one variable
		}
		l.add(pick(isDigit(c), tNumber, tName), text, 0)
		if l.lang == Ruby {
			l.rubyBlock()
		}
	case c == '(' || c == '[' || c == '{':
		l.add(tOpen, l.src[start:l.at], 0)
		l.open = append(l.open, len(l.toks)-1)
	case c == ')' || c == ']' || c == '}':
		l.add(tClose, l.src[start:l.at], 0)
		l.closeBlock()
	case c == ':' && l.lang == Ruby && isWord(next) && (l.next.spaced || l.last().kind != tName):
		l.at = wordEnd(l.src, l.at)
		l.add(tString, l.src[start+1:l.at], verbatim)
	default:
		const long = "=== !== ... **= ||= ??= == != <= >= => -> :: && || ?? ?. &. += -= *= /= .= := =~ !~ << >> ** ++ -- // .."
		for n := 3; n > 1 && l.at == start+1 && next > ' ' && !isWord(next); n-- {
			if start+n <= len(l.src) && l.src[start+n-1] > ' ' && hasWord(long, l.src[start:start+n]) {
				l.at = start + n
			}
		}
		l.add(tOperator, l.src[start:l.at], 0)
	}
}

func (l *lexer) closeBlock() {
	if n := len(l.open) - 1; n >= 0 {
		l.toks[l.open[n]].span = int32(len(l.toks) - 1 - l.open[n])
		l.open = l.open[:n]
	}
}

// rubyBlock pairs the word just read with its "end".
func (l *lexer) rubyBlock() {
	i := len(l.toks) - 1
	t, before := l.toks[i], tokenAt(l.toks, i-1)
	var inner token
	if len(l.open) > 0 {
		inner = l.toks[l.open[len(l.open)-1]]
	}
	switch {
	case before.is(".") || byteAt(l.src, l.at) == ':':
	case t.is("end") && inner.kind == tName:
		l.toks[i].kind = tClose
		l.closeBlock()
	case t.is("do") && inner.among("while until for") && inner.indent == t.indent:
		l.toks[i].kind, l.toks[i].text = tOperator, ";"
	case t.among("do def class module begin case"),
		t.among("if unless while until for") && (t.newline || before.kind == tOperator || before.kind == tOpen):
		l.open = append(l.open, i)
	}
}

func pick[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}
