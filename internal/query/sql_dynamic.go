package query

import "strings"

// maxDepth bounds the blocks and strings within one another. Each level reads
// its text again, so the bound keeps the time linear.
const maxDepth = 8

// run reads SQL that a statement executes.
func (r *reader) run(text string, fromString bool) {
	if text == "" {
		return
	}
	if r.depth == maxDepth {
		r.report(Drop, "SQL nested too deeply to read", "")
		return
	}
	outer := r.inString
	r.depth, r.inString = r.depth+1, outer || fromString
	r.script(text)
	r.depth, r.inString = r.depth-1, outer
}

// procedural notices what matters at any word: branches, assignments, and
// the procedures that run their argument.
func (s *statement) procedural(i int) {
	t, next := s.tokens[i], s.at(i+1)
	switch t.key {
	case "IF", "CATCH", "EXCEPTION", "WHILE":
		guardsName := next.is("EXISTS", "NOT") && !s.at(s.skip(i+1, "NOT", "EXISTS")).is("(")
		if !guardsName && s.depth == 0 && (s.dialect == SQLServer || s.dialect == Oracle || s.dialect == Generic) {
			s.transaction.branched = true
		}
	case "XP_CMDSHELL":
		if next.kind == literal {
			s.shell(s.unquote(next))
		}
	case "SP_EXECUTESQL", "SP_MSFOREACHTABLE", "SP_MSFOREACHDB":
		if next.is("@STMT", "@STATEMENT", "@COMMAND1") {
			i += 2
		}
		s.runExpression(i + 1)
	case "DBLINK_EXEC":
		if arguments := s.inside(i + 1); arguments.at(len(arguments)-1).kind == literal {
			s.run(s.unquote(arguments[len(arguments)-1]), true)
		}
	case "SEARCH_PATH":
		s.created = nil
	default:
		if t.key[0] == '@' || s.depth > 0 || s.dialect == Oracle {
			s.assign(i)
		}
	}
}

// assign records the text given to the variable at i, which may be executed later.
func (s *statement) assign(i int) {
	j := i + 1
	if s.at(j).is("TEXT", "VARCHAR", "NVARCHAR", "VARCHAR2") {
		j++
		if s.at(j).is("(") {
			j = s.after(j)
		}
	}
	appends := s.at(j).is("+")
	if j = s.skip(j, "+"); !s.at(j).is("=", ":=") {
		return
	}
	name := s.tokens[i].key
	if j++; s.at(j).key == name && s.at(j+1).is("+", "||") {
		appends, j = true, j+2
	}
	if s.variables == nil {
		s.variables = map[string]*[]byte{}
	}
	if !appends || s.variables[name] == nil {
		s.variables[name] = new([]byte)
	}
	*s.variables[name] = s.appendExpression(*s.variables[name], j)
}

func (s *statement) execute(i int) {
	switch s.tokens[i].key {
	case "DO":
		j := i + 1
		if s.at(j).is("LANGUAGE") {
			j += 2
		}
		if body := s.at(j); body.kind == literal {
			s.run(s.unquote(body), body.key != "$$")
		}
	case "PREPARE":
		if s.at(i + 2).is("FROM") {
			s.runExpression(i + 3)
		}
	default:
		s.runExpression(s.skip(i+1, "IMMEDIATE", "("))
	}
}

// runExpression runs the string expression or the variable at i.
func (s *statement) runExpression(i int) {
	if held := s.variables[s.at(i).key]; held != nil && s.at(i).kind == word {
		delete(s.variables, s.at(i).key) // reading it once is enough
		text := *held
		if s.at(i+1).is("+", "||") {
			text = s.appendExpression(text, i+2)
		}
		s.run(string(text), true)
	} else if s.at(i).kind == literal || s.at(i).is("FORMAT", "CONCAT") {
		s.run(string(s.appendExpression(nil, i)), true)
	}
}

// runResults runs the strings that a SELECT builds for psql's \gexec.
func (r *reader) runResults(ts tokens) {
	s := statement{reader: r, tokens: ts}
	for i := 0; i < len(ts); i = ts.after(i) {
		if ts[i].is("SELECT", "DISTINCT", ",") {
			s.runExpression(i + 1)
		}
	}
}

// appendExpression adds the value of the concatenation at i, with unknown for
// each part that is not a string.
func (s *statement) appendExpression(text []byte, i int) []byte {
	for joiner := ""; i < len(s.tokens); i++ {
		switch t := s.tokens[i]; {
		case t.is("FORMAT", "CONCAT") && s.at(i+1).is("("):
			if i++; t.key == "CONCAT" {
				joiner = ","
			}
			continue
		case t.kind == literal:
			text = append(text, s.unquote(t)...)
			i++
		default:
			text = append(text, unknown...)
			_, next := s.name(i)
			if i = max(next, s.after(i)); s.at(i).is("(") {
				i = s.after(i)
			}
		}
		if !s.at(i).is("+", "||") && (joiner == "" || !s.at(i).is(joiner)) {
			break
		}
	}
	return text
}

func (r *reader) unquote(t token) string {
	if t.key == "$$" {
		return t.text
	}
	text := strings.ReplaceAll(t.text, t.key+t.key, t.key)
	if r.backslashes {
		text = strings.ReplaceAll(text, `\`+t.key, t.key)
	}
	return text
}
