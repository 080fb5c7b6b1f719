package pattern

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type kind uint8

const (
	end           kind = iota
	char               // one UTF-16 code unit
	class              // ., \d and its like, or [...]
	assertion          // ^, $, \b or \B
	backreference      // to the group numbered value
	bar
	open // any opening bracket of a group
	closing
)

const unbounded = -1

// A token is one element of a source. The quantifier after it is read separately.
type token struct {
	kind  kind
	value rune
	text  string // of a class, an assertion or an opening bracket
}

func (t token) isLookahead() bool  { return t.text == "(?=" || t.text == "(?!" }
func (t token) isLookbehind() bool { return t.text == "(?<=" || t.text == "(?<!" }
func (t token) isNegative() bool   { return t.text == "(?!" || t.text == "(?<!" }

// A lexer reads a source as JavaScript does without the u flag. After a fault it
// gives only end tokens.
type lexer struct {
	rest   string
	source string
	fault  string
	low    rune     // the second half of a character outside the BMP, not yet given
	groups []string // see groupNames
}

func newLexer(source string) lexer { return lexer{rest: source, source: source} }

func (l *lexer) fail(cause string) token {
	if l.fault == "" {
		l.fault = cause
	}
	l.rest, l.low = "", 0
	return token{}
}

func (l *lexer) take(n int) (taken string) {
	taken, l.rest = l.rest[:n], l.rest[n:]
	return taken
}

func (l *lexer) accept(prefix string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, prefix)
	return ok
}

func (l *lexer) next() token {
	if l.low != 0 {
		return l.unit()
	}
	if l.rest == "" {
		return token{}
	}
	switch l.rest[0] {
	case '|':
		return token{kind: bar, text: l.take(1)}
	case '(':
		return l.group()
	case ')':
		return token{kind: closing, text: l.take(1)}
	case '^', '$':
		return token{kind: assertion, text: l.take(1)}
	case '.':
		return token{kind: class, text: l.take(1)}
	case '[':
		start := l.rest
		l.bracket(nil)
		return token{kind: class, text: start[:len(start)-len(l.rest)]}
	case '\\':
		return l.escape()
	case '*', '+', '?', '{':
		if _, ok := l.quantifier(); ok {
			return l.fail("a quantifier has nothing to repeat")
		}
	}
	return l.unit()
}

// unit reads one code unit as itself.
func (l *lexer) unit() token {
	r := l.low
	if l.low = 0; r == 0 {
		var size int
		r, size = utf8.DecodeRuneInString(l.rest)
		if l.take(size); r > maxUnit {
			r, l.low = utf16.EncodeRune(r)
		}
	}
	return token{kind: char, value: r}
}

func (l *lexer) group() token {
	if !strings.HasPrefix(l.rest, "(?") {
		return token{kind: open, text: l.take(1)}
	}
	for _, bracket := range [...]string{"(?:", "(?=", "(?!", "(?<=", "(?<!"} {
		if l.accept(bracket) {
			return token{kind: open, text: bracket}
		}
	}
	l.take(len("(?"))
	name := l.groupName()
	if name == "" {
		return l.fail("(? is not followed by :, =, !, <=, <! or <name>")
	}
	if names := l.groupNames(); slices.Contains(names[slices.Index(names, name)+1:], name) {
		return l.fail("two groups have the same name")
	}
	return token{kind: open, text: "("}
}

// groupName reads <name>, and returns "" if there is none.
func (l *lexer) groupName() string {
	if !l.accept("<") {
		return ""
	}
	n := strings.IndexFunc(l.rest, func(r rune) bool { return r < utf8.RuneSelf && r != '$' && !isWordByte(byte(r)) })
	if n <= 0 || l.rest[n] != '>' || isDigit(l.rest[0]) {
		return ""
	}
	return l.take(n + 1)[:n]
}

// groupNames lists the capturing groups of the whole source, an unnamed one as "".
// What \1 and \k mean depends on groups that may come after them.
func (l *lexer) groupNames() []string {
	if l.groups != nil {
		return l.groups
	}
	l.groups = []string{}
	for ahead, inBracket := newLexer(l.source), false; ahead.rest != ""; {
		switch b := ahead.take(1)[0]; {
		case b == '\\':
			ahead.take(min(1, len(ahead.rest)))
		case b == '[' || b == ']':
			inBracket = b == '['
		case b != '(' || inBracket:
		case !ahead.accept("?"):
			l.groups = append(l.groups, "")
		default:
			if name := ahead.groupName(); name != "" {
				l.groups = append(l.groups, name)
			}
		}
	}
	return l.groups
}

// A repeat is what a quantifier asks for.
type repeat struct {
	least, most int
	lazy        bool
}

// quantifier reads a quantifier, if one comes next.
func (l *lexer) quantifier() (r repeat, ok bool) {
	if l.rest == "" || l.low != 0 {
		return r, false
	}
	switch l.rest[0] {
	case '*':
		r.most = unbounded
	case '+':
		r.least, r.most = 1, unbounded
	case '?':
		r.most = 1
	case '{':
		if r, ok = l.counts(); !ok {
			return r, false
		}
	default:
		return r, false
	}
	l.take(1)
	r.lazy = l.accept("?")
	return r, true
}

// counts reads {n}, {n,} or {n,m} up to the closing brace. Any other brace is text.
func (l *lexer) counts() (r repeat, ok bool) {
	var rest string
	if r.least, rest = cutNumber(l.rest[1:]); r.least == unbounded {
		return r, false
	}
	r.most = r.least
	if strings.HasPrefix(rest, ",") {
		r.most, rest = cutNumber(rest[1:])
	}
	if !strings.HasPrefix(rest, "}") {
		return r, false
	}
	if l.rest = rest; r.most != unbounded && r.most < r.least {
		l.fail("the counts in {n,m} are out of order")
		return r, false
	}
	return r, true
}

// cutNumber returns the number that opens text, or unbounded if none does.
func cutNumber(text string) (number int, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	if n == 0 {
		return unbounded, text
	}
	clamped, _ := strconv.ParseUint(text[:n], 10, 30) // overflow gives the largest value, which no text reaches
	return int(clamped), text[n:]
}

func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isLetter(b byte) bool   { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isWordByte(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' }
