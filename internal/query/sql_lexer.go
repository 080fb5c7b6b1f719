package query

import "strings"

// A lexer cuts SQL into tokens as a dialect's client and server would.
type lexer struct {
	cursor
	dialect     Dialect
	backslashes bool   // a backslash escapes a quote in any string
	delimiter   string // MySQL's DELIMITER, when it is not a semicolon
	midLine     bool   // a token precedes on this line
	midStmt     bool   // a token precedes in this statement
	inVersioned bool   // inside MySQL's /*! … */, which is code
	copyData    bool   // the next line starts the rows of COPY … FROM stdin
	noCopyEnd   bool   // the rest of the text has no \. line
}

func (l *lexer) next() token {
	l.skipSpace()
	if l.pos >= len(l.text) {
		return token{}
	}
	if !l.midStmt || !l.midLine || l.text[l.pos] == '\\' {
		if t, ok := l.clientLine(); ok {
			l.midLine = true
			l.midStmt = l.midStmt && t.kind == clientCommand
			return t
		}
	}
	t := l.sqlToken()
	l.midLine, l.midStmt = true, t.kind > endOfBatch
	return t
}

func (l *lexer) sqlToken() token {
	if l.delimiter != "" && l.has(l.delimiter) {
		l.pos += len(l.delimiter)
		return token{kind: endOfBatch}
	}
	switch c := l.text[l.pos]; c {
	case ';':
		l.pos++
		return token{kind: endOfStatement}
	case '\'':
		return token{kind: literal, key: "'", text: l.quoted(c, l.backslashes)}
	case '"':
		if l.dialect == MySQL {
			return token{kind: literal, key: `"`, text: l.quoted(c, true)}
		}
		return token{kind: quotedName, text: l.quoted(c, l.backslashes)}
	case '`':
		if l.dialect != Postgres {
			return token{kind: quotedName, text: l.quoted(c, false)}
		}
	case '[':
		if l.dialect == SQLServer || l.dialect == SQLite || l.dialect == Generic && isWordByte(l.peek(1)) && l.followsSpaceOrDot() {
			return token{kind: quotedName, text: l.quoted(']', false)}
		}
	case '$':
		return l.dollar()
	case '@', '#', '?', '%', '&', ':':
		// Variables, temporary tables and the placeholders of clients and of format().
		if next := l.peek(1); c == ':' && next == '"' {
			l.pos++
			return token{kind: quotedName, text: l.quoted(next, false)}
		} else if c == '?' || isWordByte(next) || next == c && (c == '@' || c == '#') {
			if next == c && c != '?' {
				l.pos++
			}
			return l.wordOrNumber()
		}
	default:
		if isWordByte(c) {
			return l.wordOrPrefixedString()
		}
	}
	return l.symbol()
}

func (l *lexer) followsSpaceOrDot() bool {
	return l.pos > 0 && (l.text[l.pos-1] <= ' ' || l.text[l.pos-1] == '.')
}

func (l *lexer) wordOrPrefixedString() token {
	if l.delimiter != "" && isWordByte(l.delimiter[0]) { // END$$
		for end := l.pos + 1; end < len(l.text) && isWordByte(l.text[end]); end++ {
			if strings.HasPrefix(l.text[end:], l.delimiter) {
				t := token{kind: word, text: l.text[l.pos:end], key: l.upper[l.pos:end]}
				l.pos = end
				return t
			}
		}
	}
	t := l.wordOrNumber()
	if l.peek(0) != '\'' {
		return t
	}
	switch {
	case t.key == "N", t.key == "E" && (l.dialect == Postgres || l.dialect == Generic):
		return token{kind: literal, key: "'", text: l.quoted('\'', l.backslashes || t.key == "E")}
	case l.dialect == Oracle && t.is("Q", "NQ") && l.peek(1) != 0:
		closing := l.peek(1)
		if n := strings.IndexByte("[({<", closing); n >= 0 {
			closing = "])}>"[n]
		}
		l.pos += 2
		return token{kind: literal, key: "$$", text: l.until(string(closing) + "'")}
	}
	return t
}

// dollar reads $tag$ … $tag$, sqlcmd's $(name), or a word such as $1.
func (l *lexer) dollar() token {
	const longestTag = 64
	start := l.pos
	n := 1
	for n < longestTag && isWordByte(l.peek(n)) && l.peek(n) != '$' {
		n++
	}
	switch d := l.dialect; {
	case d == SQLServer && l.peek(1) == '(':
		l.pos++
		l.wordOrNumber()
		if l.has(")") {
			l.pos++
		}
		return token{kind: word, text: l.text[start:l.pos], key: l.upper[start:l.pos]}
	case l.peek(n) == '$' && !isDigit(l.peek(1)) && (d == Postgres || d == Generic || d == ClickHouse || d == CQL):
		l.pos += n + 1
		return token{kind: literal, key: "$$", text: l.until(l.text[start:l.pos])}
	}
	return l.wordOrNumber()
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.text) {
		switch c := l.text[l.pos]; {
		case c == '\n':
			l.midLine = false
			if l.copyData {
				l.skipCopyData()
			}
			l.pos++
		case c <= ' ':
			l.pos++
		case c >= '0' && c < 0x80:
			return
		case l.has(byteOrderMark):
			l.pos += len(byteOrderMark)
		case l.delimiter != "" && l.has(l.delimiter):
			return
		case l.startsLineComment(c):
			l.restOfLine()
		case c == '/' && l.peek(1) == '*':
			l.blockComment()
		case l.inVersioned && l.has("*/"):
			l.pos += 2
			l.inVersioned = false
		default:
			return
		}
	}
}

func (l *lexer) startsLineComment(c byte) bool {
	switch c {
	case '-':
		// MySQL's server wants a space after the dashes; its client skips such a line anyway.
		return l.peek(1) == '-' && (l.dialect != MySQL || l.peek(2) <= ' ' || !l.midStmt)
	case '#':
		return l.dialect == MySQL || l.dialect == ClickHouse || (l.dialect == Generic || l.dialect == SQLite) && !l.midStmt
	case '/':
		return l.peek(1) == '/' && (l.dialect == CQL || l.dialect == ClickHouse)
	}
	return false
}

func (l *lexer) blockComment() {
	l.pos += 2
	switch l.dialect {
	case MySQL, Generic:
		if l.has("!") || l.has("M!") {
			l.until("!")
			for isDigit(l.peek(0)) {
				l.pos++
			}
			l.inVersioned = true
			return
		}
	case Postgres, SQLServer, ClickHouse:
		for depth := 1; depth > 0 && l.pos < len(l.text); l.pos++ {
			if l.has("/*") {
				depth++
				l.pos++
			} else if l.has("*/") {
				depth--
				l.pos++
			}
		}
		return
	}
	l.until("*/")
}

// skipCopyData moves to the end of the \. line. Without one the lines are read
// as statements, since the rows may come from elsewhere.
func (l *lexer) skipCopyData() {
	l.copyData = false
	if l.noCopyEnd {
		return
	}
	n := strings.Index(l.text[l.pos:], "\n\\.")
	if l.noCopyEnd = n < 0; !l.noCopyEnd {
		l.pos += n + 2
	}
}
