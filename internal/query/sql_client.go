package query

import "strings"

// What a client command does; the key of its token.
const (
	runsShell   = "<shell>"
	runsFile    = "<file>"
	loadsData   = "<load>"
	restores    = "<restore>"
	reconnects  = "<connect>"
	branches    = "<if>"
	runsResults = "<gexec>"
)

func command(key, argument string) (token, bool) {
	return token{kind: clientCommand, key: key, text: argument}, true
}

// clientLine reads a command that the client handles itself, if one starts here.
func (l *lexer) clientLine() (token, bool) {
	switch c := l.text[l.pos]; {
	case c == '\\' && l.dialect == MySQL:
		return l.mysqlEscape()
	case c == '\\':
		return l.psqlCommand()
	case l.dialect == MySQL:
		return l.mysqlCommand()
	case c == '.' && !l.midStmt && (l.dialect == SQLite || l.dialect == Generic || l.dialect == Postgres):
		return l.dotCommand() // DuckDB has these with Postgres's syntax
	case !l.midLine && l.endsBatch():
		l.restOfLine()
		return token{kind: endOfBatch}, true
	case l.dialect == SQLServer && !l.midLine:
		return l.sqlcmdCommand()
	case l.dialect == Oracle && !l.midStmt:
		return l.sqlplusCommand()
	}
	return token{}, false
}

// keyword moves past one of words, if it stands here before a blank.
func (l *lexer) keyword(words ...string) bool {
	for _, w := range words {
		if strings.HasPrefix(l.upper[l.pos:], w) && l.peek(len(w)) <= ' ' {
			l.pos += len(w)
			return true
		}
	}
	return false
}

// endsBatch reports whether this line is GO or a lone slash.
func (l *lexer) endsBatch() bool {
	probe := *l
	if (l.dialect == SQLServer || l.dialect == SQLite || l.dialect == Generic) && probe.keyword("GO") ||
		(l.dialect == Oracle || l.dialect == SQLite) && probe.keyword("/") {
		rest, _, _ := strings.Cut(probe.restOfLine(), "--")
		return rest == "" || l.dialect == SQLServer && strings.Trim(rest, "0123456789 ") == ""
	}
	return false
}

func (l *lexer) psqlCommand() (token, bool) {
	l.pos++
	switch c := l.peek(0); {
	case c == '!':
		l.pos++
		return command(runsShell, l.restOfLine())
	case c == '\\':
		l.pos++
		return command("", "")
	case !isWordByte(c):
		return command("", "")
	}
	name := l.wordOrNumber().text
	if strings.EqualFold(name, "copy") {
		return l.psqlCopy()
	}
	argument := l.psqlArgument()
	if _, backquoted, ok := strings.Cut(argument, "`"); ok {
		shell, _, _ := strings.Cut(backquoted, "`")
		return command(runsShell, shell)
	}
	switch name {
	case "i", "ir", "include", "include_relative":
		return command(runsFile, fileName(argument))
	case "c", "connect":
		return command(reconnects, "")
	case "if":
		return command(branches, "")
	case "gexec":
		return token{kind: endOfBatch, key: runsResults}, true
	case "o", "out", "w", "write", "g", "gx", "G", "gset", "watch", "crosstabview":
		shell, piped := strings.CutPrefix(argument, "|")
		if name[0] != 'o' && name != "w" && name != "write" {
			return token{kind: endOfBatch, text: onlyIf(piped, shell)}, true
		}
		return command(onlyIf(piped, runsShell), strings.TrimSpace(shell))
	}
	return command("", "")
}

func onlyIf(ok bool, s string) string {
	if ok {
		return strings.TrimSpace(s)
	}
	return ""
}

// psqlArgument reads to the end of the line or to the next command on it.
func (l *lexer) psqlArgument() string {
	start, quoted := l.pos, false
	for ; l.pos < len(l.text) && l.text[l.pos] != '\n'; l.pos++ {
		if c := l.text[l.pos]; c == '\'' || c == '`' {
			quoted = !quoted
		} else if c == '\\' && !quoted {
			break
		}
	}
	return strings.TrimSpace(l.text[start:l.pos])
}

func (l *lexer) psqlCopy() (token, bool) {
	start := l.pos
	l.restOfLine()
	line := l.upper[start:l.pos]
	if n := strings.Index(line, " PROGRAM '"); n >= 0 {
		argument := cursor{text: l.text[start:l.pos], pos: n + len(" PROGRAM ")}
		return command(runsShell, strings.ReplaceAll(argument.quoted('\'', false), "''", "'"))
	}
	l.copyData = strings.Contains(line, " FROM STDIN")
	loads := strings.Contains(line, " FROM ") && !strings.HasPrefix(strings.TrimSpace(line), "(")
	return command(onlyIf(loads, loadsData), "")
}

func (l *lexer) mysqlEscape() (token, bool) {
	c := l.peek(1)
	l.pos = min(l.pos+2, len(l.text))
	switch c {
	case '!':
		return command(runsShell, l.restOfLine())
	case '.':
		return command(runsFile, l.mysqlArgument())
	case 'u':
		return command(reconnects, l.mysqlArgument())
	case 'd':
		return l.setDelimiter()
	case 'g', 'G', 'c':
		return token{kind: endOfBatch}, true
	}
	return command("", "")
}

func (l *lexer) mysqlCommand() (token, bool) {
	switch {
	case l.midStmt:
	case l.keyword("SYSTEM"):
		return command(runsShell, strings.TrimSuffix(l.restOfLine(), ";"))
	case l.keyword("SOURCE"):
		return command(runsFile, l.mysqlArgument())
	case l.keyword("USE", "CONNECT"):
		return command(reconnects, l.mysqlArgument())
	case l.keyword("DELIMITER"):
		return l.setDelimiter()
	}
	return token{}, false
}

// mysqlArgument reads to the end of the line or to a semicolon.
func (l *lexer) mysqlArgument() string {
	start := l.pos
	for l.pos < len(l.text) && l.text[l.pos] != '\n' && l.text[l.pos] != ';' {
		l.pos++
	}
	return fileName(l.text[start:l.pos])
}

func (l *lexer) setDelimiter() (token, bool) {
	const longest = 15 // as the client has it
	for l.peek(0) == ' ' || l.peek(0) == '\t' {
		l.pos++
	}
	start := l.pos
	for l.peek(0) > ' ' {
		l.pos++
	}
	l.delimiter = fileName(l.text[start:min(l.pos, start+longest)])
	if l.text[start:l.pos] == ";;" {
		l.delimiter = ";;"
	}
	return command("", "")
}

func (l *lexer) dotCommand() (token, bool) {
	name, argument, _ := strings.Cut(strings.ReplaceAll(l.restOfLine(), "\t", " "), " ")
	// The shell takes any unambiguous start of a command's name.
	is := func(full string, shortest int) bool { return len(name) >= shortest && strings.HasPrefix(full, name) }
	unquoted := fileName(argument)
	shell, piped := strings.CutPrefix(unquoted, "|")
	switch {
	case is(".shell", 3), is(".system", 3):
		return command(runsShell, unquoted)
	case piped && (is(".read", 4) || is(".once", 3) || is(".output", 3)):
		return command(runsShell, strings.TrimSpace(shell))
	case is(".read", 4):
		return command(runsFile, unquoted)
	case is(".restore", 4):
		return command(restores, "")
	case is(".import", 4):
		return command(loadsData, "")
	}
	return command(onlyIf(is(".open", 3), reconnects), "")
}

func (l *lexer) sqlcmdCommand() (token, bool) {
	switch {
	case l.has("!!"), l.has(":!!"):
		l.until("!!")
		return command(runsShell, l.restOfLine())
	case l.keyword(":R"):
		return command(runsFile, fileName(l.restOfLine()))
	case l.has(":"):
		return command("", l.restOfLine())
	}
	return token{}, false
}

func (l *lexer) sqlplusCommand() (token, bool) {
	switch {
	case l.has("@"), l.keyword("START"):
		file, _, _ := strings.Cut(strings.TrimLeft(l.restOfLine(), "@ "), " ")
		return command(runsFile, fileName(file))
	case l.has("!"), l.keyword("HOST", "HO"):
		return command(runsShell, strings.TrimLeft(l.restOfLine(), "! "))
	case l.keyword("CONNECT", "CONN"):
		return command(reconnects, l.restOfLine())
	case l.keyword("PROMPT", "PRO", "REM", "REMARK", "SET", "SPOOL", "WHENEVER", "COLUMN", "COL", "DEFINE", "DESC", "DESCRIBE", "SHOW"):
		return command("", l.restOfLine())
	}
	return token{}, false
}

// fileName strips the semicolon and the quotes from a command's one argument.
func fileName(s string) string {
	s = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), ";"))
	if n := len(s) - 1; n > 0 && s[0] == s[n] && (s[0] == '\'' || s[0] == '"') && !strings.Contains(s[1:n], s[:1]) {
		return s[1:n]
	}
	return s
}
