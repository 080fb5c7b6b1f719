package pattern

import (
	"slices"
	"strconv"
	"strings"
)

// escape reads a backslash and what follows it, outside brackets.
func (l *lexer) escape() token {
	if len(l.rest) > 1 {
		switch b := l.rest[1]; {
		case b == 'b' || b == 'B':
			return token{kind: assertion, text: l.take(2)}
		case b == 'k' && l.hasNamedGroups():
			l.take(2)
			name := l.groupName()
			if index := slices.Index(l.groupNames(), name); name != "" && index >= 0 {
				return token{kind: backreference, value: rune(index + 1)}
			}
			return l.fail(`\k does not name a group`)
		case '1' <= b && b <= '9':
			if number, rest := cutNumber(l.rest[1:]); number <= len(l.groupNames()) {
				l.rest = rest
				return token{kind: backreference, value: rune(number)}
			}
		}
	}
	return l.charEscape(false)
}

func (l *lexer) hasNamedGroups() bool {
	return slices.ContainsFunc(l.groupNames(), func(name string) bool { return name != "" })
}

// charEscape reads an escape that stands for a character or a class. One that
// JavaScript does not know is the character itself.
func (l *lexer) charEscape(inBracket bool) token {
	if len(l.rest) == 1 {
		return l.fail("it ends in a backslash")
	}
	escaped := func(value rune, length int) token {
		l.take(length)
		return token{kind: char, value: value}
	}
	switch b := l.rest[1]; b {
	case 'd', 'D', 's', 'S', 'w', 'W':
		return token{kind: class, text: l.take(2)}
	case 'b', 't', 'n', 'v', 'f', 'r':
		return escaped('\b'+rune(strings.IndexByte("btnvfr", b)), 2)
	case 'c':
		if len(l.rest) > 2 && (isLetter(l.rest[2]) || inBracket && isWordByte(l.rest[2])) {
			return escaped(rune(l.rest[2]%32), 3)
		}
		return escaped('\\', 1)
	case 'x', 'u':
		length := len(`\x00`)
		if b == 'u' {
			length = len(`\u0000`)
		}
		if len(l.rest) >= length {
			if value, err := strconv.ParseUint(l.rest[2:length], 16, 16); err == nil {
				return escaped(rune(value), length)
			}
		}
	case '0', '1', '2', '3', '4', '5', '6', '7':
		value, n := rune(0), 1
		for ; n < min(len(l.rest), len(`\377`)) && value < 0o40 && '0' <= l.rest[n] && l.rest[n] <= '7'; n++ {
			value = value*8 + rune(l.rest[n]-'0')
		}
		return escaped(value, n)
	case 'k':
		if l.hasNamedGroups() {
			return l.fail(`\k stands inside [...]`)
		}
	}
	l.take(1)
	return l.unit()
}

// bracket reads [...], and adds its members to into unless that is nil.
func (l *lexer) bracket(into *unitSet) (negated bool) {
	l.take(1)
	negated = l.accept("^")
	for l.fault == "" && (l.low != 0 || !l.accept("]")) {
		first := l.member()
		if l.low != 0 || strings.HasPrefix(l.rest, "-]") || !l.accept("-") {
			into.addToken(first)
			continue
		}
		switch last := l.member(); {
		case first.kind != char || last.kind != char:
			into.addToken(first)
			into.add('-', '-')
			into.addToken(last)
		case first.value > last.value:
			l.fail("a range in [...] is out of order")
		default:
			into.add(first.value, last.value)
		}
	}
	return negated
}

func (l *lexer) member() token {
	switch {
	case l.low != 0:
	case l.rest == "":
		return l.fail("a [ is not closed")
	case l.rest[0] == '\\':
		return l.charEscape(true)
	}
	return l.unit()
}
