package query

import (
	"slices"
	"strings"
)

// A Dialect is a family of SQL servers and their clients.
type Dialect int

// The dialects. Generic is for a server that is not known.
const (
	Generic Dialect = iota
	Postgres
	MySQL
	SQLite
	SQLServer
	Oracle
	ClickHouse
	CQL
)

// SQL reads a script as a dialect's client would, and returns the statements
// that write, run a shell command or include a file, in order.
func SQL(text string, d Dialect) []Statement {
	found := readSQL(text, d, d == MySQL || d == ClickHouse)
	if d == Generic && !loses(found) && strings.Contains(text, `\'`) {
		// Servers disagree about where such a string ends, so the worse reading counts.
		if other := readSQL(text, d, true); loses(other) {
			return other
		}
	}
	return found
}

// Results reads the strings that a script's SELECTs build, as another client would that is given them.
func Results(text string, d Dialect) []Statement {
	r := reader{dialect: d, backslashes: d == MySQL || d == ClickHouse, piped: true}
	r.script(text)
	return r.found
}

func loses(found []Statement) bool {
	return slices.ContainsFunc(found, func(s Statement) bool { return s.Loss != None })
}

func readSQL(text string, d Dialect, backslashes bool) []Statement {
	r := reader{dialect: d, backslashes: backslashes, transaction: transaction{open: d == Oracle}}
	r.script(text)
	return r.found
}

// A reader follows one SQL script, and the blocks and strings that it runs.
type reader struct {
	dialect     Dialect
	backslashes bool
	found       []Statement
	transaction transaction
	created     map[string]bool    // what the script made itself, so can destroy freely
	variables   map[string]*[]byte // the SQL that variables hold
	depth       int                // of blocks and strings within one another
	piped       bool               // only what the script prints is run
	inString    bool               // names here come from a string literal
}

func (r *reader) script(text string) {
	l := lexer{cursor: newCursor(text), dialect: r.dialect, backslashes: r.backslashes}
	var ts tokens
	for {
		var end token
		ts, end = r.collect(&l, ts[:0])
		if verb, ok := routineVerb(ts); ok {
			r.write(verb, "")
			end = r.skipBody(&l, ts, end)
		} else if r.piped && r.depth == 0 {
			ts.pairBrackets()
			r.runResults(ts)
		} else {
			ts.pairBrackets()
			r.statement(&l, ts)
		}
		switch {
		case end.kind == endOfText:
			return
		case end.key == runsResults:
			r.runResults(ts)
		case end.text != "":
			r.shell(end.text)
		}
	}
}

// collect reads one statement's tokens. It leaves out the rows of an INSERT,
// which are most of a dump.
func (r *reader) collect(l *lexer, ts tokens) (_ tokens, end token) {
	inRows := false
	for depth := 0; ; {
		t := l.next()
		switch {
		case t.kind <= endOfBatch:
			return ts, t
		case t.kind == clientCommand:
			r.clientCommand(t)
		case inRows && t.key == "(":
			depth++
		case inRows && depth > 0 && t.key == ")":
			depth--
		case inRows && (depth > 0 || t.key == ","):
		default:
			ts = append(ts, t)
			inRows = t.key == "VALUES" && ts[0].is("INSERT", "REPLACE")
		}
	}
}

func (r *reader) clientCommand(t token) {
	switch t.key {
	case runsShell:
		r.shell(t.text)
	case runsFile:
		r.include(t.text)
	case loadsData:
		r.write("import", "")
	case restores:
		r.report(Overwrite, ".restore", "")
	case reconnects:
		r.commit()
		r.created = nil
	case branches:
		r.transaction.branched = true
	}
}

func (r *reader) shell(command string) {
	if command != "" {
		r.found = append(r.found, Statement{Summary: "shell escape", Shell: command})
	}
}

func (r *reader) include(file string) {
	if file != "" {
		r.found = append(r.found, Statement{Summary: "included file", Include: file})
	}
}

func (r *reader) write(verb, name string) { r.report(None, verb, name) }

func (r *reader) report(loss Loss, verb, name string) {
	if r.inString {
		name = ""
	}
	if loss != None {
		r.transaction.losses = append(r.transaction.losses, len(r.found))
	}
	r.found = appendNew(r.found, Statement{Loss: loss, Writes: true, Summary: summarize(verb, name)})
}

// appendNew leaves out a harmless write that repeats the one before it, as most of a dump's do.
func appendNew(found []Statement, s Statement) []Statement {
	if len(found) > 0 && s.Loss == None && found[len(found)-1] == s {
		return found
	}
	return append(found, s)
}

// routineVerb reports whether ts starts to define code that runs later.
func routineVerb(ts tokens) (verb string, ok bool) {
	const longestHeader = 14 // CREATE OR REPLACE DEFINER = user @ host …
	if !ts.at(0).is("CREATE", "ALTER") {
		return "", false
	}
	for _, t := range ts[1:min(len(ts), longestHeader)] {
		switch t.key {
		case "FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT", "RULE", "PACKAGE", "BODY", "MACRO", "TASK":
			return ts[0].key + " " + t.key, true
		case "TABLE", "VIEW", "INDEX", "SCHEMA", "DATABASE", "USER", "ROLE", "SEQUENCE", "POLICY", "AS", "ON":
			return "", false
		}
	}
	return "", false
}

// skipBody moves past the rest of a routine, whose semicolons do not end it.
func (r *reader) skipBody(l *lexer, ts tokens, end token) token {
	wholeBatch := r.dialect == SQLServer || r.dialect == Oracle && ts[0].key == "CREATE" || l.delimiter != ""
	for depth := 0; end.kind == endOfStatement; ts, end = r.collect(l, ts[:0]) {
		for i, t := range ts {
			switch {
			case ts.at(i-1).is(".", "END"):
			case t.key == "CASE", t.key == "BEGIN" && (r.dialect != Postgres || ts.at(i+1).is("ATOMIC")):
				depth++
			case t.key == "END" && !ts.at(i+1).is("IF", "LOOP", "WHILE", "REPEAT"):
				depth--
			}
		}
		if depth <= 0 && !wholeBatch {
			break
		}
	}
	return end
}
