package query

import "strings"

// statement judges the tokens between two semicolons. They may hold several
// statements: in a CTE, in a procedural block, or in T-SQL, which needs no
// semicolons. So every position is tried as a start.
func (r *reader) statement(l *lexer, ts tokens) {
	if ts.at(0).is("EXPLAIN", "DESCRIBE", "DESC", "SHOW") && !analyzes(ts) {
		return
	}
	s := statement{reader: r, tokens: ts}
	for i := 0; i < len(ts); i++ {
		if ts[i].kind != word {
			continue
		}
		s.procedural(i)
		if isVerb(ts[i].key) && s.starts(i) {
			s.verb(l, i)
		}
	}
}

// analyzes reports whether an EXPLAIN runs its statement.
func analyzes(ts tokens) bool {
	options := ts[1:min(2, len(ts))]
	if ts.at(1).is("(") {
		options = ts.inside(1)
	}
	for i, t := range options {
		if t.is("ANALYZE", "ANALYSE") {
			return !options.at(i+1).is("FALSE", "OFF") && options.at(i+1).text != "0"
		}
	}
	return false
}

type statement struct {
	*reader
	tokens
	evaluated bool // the truth of every bracket is known
}

func isVerb(key string) bool {
	switch key {
	case "SELECT", "INSERT", "REPLACE", "UPSERT", "MERGE", "UPDATE", "DELETE", "TRUNCATE", "CREATE", "ALTER", "DROP", "RENAME",
		"GRANT", "REVOKE", "DENY", "COPY", "LOAD", "IMPORT", "RESTORE", "REFRESH", "CALL", "COMMENT", "USE", "SOURCE",
		"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "SAVE", "DO", "EXEC", "EXECUTE", "PREPARE":
		return true
	}
	return false
}

// starts reports whether the verb at i begins a statement, rather than being
// part of one: ON DELETE CASCADE, FOR UPDATE, a column called comment.
func (s *statement) starts(i int) bool {
	if i == 0 {
		return true
	}
	previous := s.at(i - 1)
	switch s.at(i).key {
	case "SELECT", "INSERT", "MERGE", "UPDATE", "DELETE", "TRUNCATE", "CREATE", "ALTER", "DROP", "EXEC", "EXECUTE":
	case "BEGIN", "COMMIT", "ROLLBACK", "SAVE", "GRANT", "REVOKE", "DENY", "USE":
		if s.dialect != SQLServer {
			return false
		}
	default:
		return false
	}
	if s.dialect == SQLServer {
		return !previous.is(",", ".", "FOR", "GRANT", "REVOKE", "DENY", "WITH") && (previous.key != "ON" || !s.isReferentialAction(i))
	}
	if s.at(0).is("GRANT", "REVOKE", "CREATE", "ALTER", "AUDIT") && previous.key != "(" {
		return false
	}
	return previous.is("(", ")", "THEN", "ELSE", "BEGIN", "LOOP", "ANALYZE", "ANALYSE", "VERBOSE", "BATCH", "EXEC") ||
		previous.key == "AS" && s.at(0).is("PREPARE") ||
		s.dialect == Generic && s.at(i).is("DROP", "TRUNCATE") && holdsData(s.at(i+1).key)
}

func (s *statement) isReferentialAction(i int) bool {
	return s.at(i+1).is("CASCADE", "SET", "NO", "RESTRICT")
}

// extent returns where the statement that starts at i ends.
func (s *statement) extent(i int) int {
	cases := 0
	for j := i + 1; j < len(s.tokens); j = s.after(j) {
		switch t := s.tokens[j]; {
		case t.key == ")":
			return j
		case t.kind != word:
		case t.key == "CASE":
			cases++
		case t.key == "END" && cases > 0:
			cases--
		case isVerb(t.key) && s.starts(j):
			return j
		case s.dialect == SQLServer && cases == 0 && t.is("END", "ELSE", "PRINT", "DECLARE", "WHILE", "RETURN"):
			return j
		}
	}
	return len(s.tokens)
}

func (s *statement) verb(l *lexer, i int) {
	switch verb := s.tokens[i].key; verb {
	case "DELETE":
		s.delete(i)
	case "UPDATE":
		s.update(i)
	case "TRUNCATE":
		s.truncate(i)
	case "DROP":
		s.drop(i)
	case "ALTER":
		s.alter(i)
	case "CREATE":
		s.create(i)
	case "SELECT":
		s.selectInto(i)
	case "INSERT", "REPLACE", "UPSERT", "MERGE":
		s.insert(i)
	case "COPY":
		s.copy(l, i)
	case "RENAME":
		s.commitImplicitly()
		s.created = nil
		s.write(verb, "")
	case "GRANT", "REVOKE", "DENY", "LOAD", "IMPORT", "RESTORE", "REFRESH", "CALL", "COMMENT":
		s.commitImplicitly()
		s.write(verb, "")
	case "USE":
		s.created = nil
	case "SOURCE":
		s.include(s.at(i + 1).text)
	case "DO", "EXEC", "EXECUTE", "PREPARE":
		s.execute(i)
	default:
		s.control(i)
	}
}

func (s *statement) insert(i int) {
	if s.at(i + 1).is("(") { // the function of that name, or MERGE's INSERT
		return
	}
	name, _ := s.name(s.skip(i+1, "OR", "REPLACE", "IGNORE", "INTO", "OVERWRITE", "TABLE"))
	s.write(s.tokens[i].key, name)
}

func (s *statement) copy(l *lexer, i int) {
	for j, end := i+1, s.extent(i); j < end; j = s.after(j) {
		switch s.tokens[j].key {
		case "FROM":
			name, _ := s.name(i + 1)
			s.write("COPY", name)
			l.copyData = s.at(j + 1).is("STDIN")
		case "PROGRAM":
			if s.at(j+1).kind == literal {
				s.shell(s.unquote(s.at(j + 1)))
			}
		}
	}
}

func (s *statement) delete(i int) {
	j := s.skip(i+1, "LOW_PRIORITY", "QUICK", "IGNORE", "*", "FROM", "ONLY")
	if s.at(j).is("WHEN", "WHERE", "OUTPUT", "ON") { // a MERGE's action, or a privilege
		return
	}
	if name, next := s.name(j); next > j {
		s.change(i, DeleteAll, "DELETE FROM", name)
	}
}

func (s *statement) update(i int) {
	j := s.skip(i+1, "LOW_PRIORITY", "OR", "REPLACE", "ROLLBACK", "ABORT", "FAIL", "IGNORE", "ONLY")
	if s.at(j).is("SET", "STATISTICS", "ON") {
		return
	}
	name, _ := s.name(j)
	for end := s.extent(i); j < end; j = s.after(j) {
		if s.at(j).is("SET") {
			s.change(i, UpdateAll, "UPDATE", name)
			return
		}
	}
}

// change reports a DELETE or UPDATE, with its loss if it reaches every row.
func (s *statement) change(i int, loss Loss, verb, name string) {
	throughCTE := s.dialect == SQLServer && s.at(0).is("WITH") && strings.EqualFold(s.at(1).text, name)
	if throughCTE || s.isScratch("TABLE", name) || s.isFiltered(i, s.extent(i)) {
		loss = None
	}
	s.report(loss, verb, name)
}

func (s *statement) isFiltered(start, end int) bool {
	where := -1
	for j := start + 1; j < end; j = s.after(j) {
		switch t := s.tokens[j]; {
		case t.key == "WHERE" && where < 0:
			where = j + 1
		case t.key == "JOIN" && !s.at(j-1).is("CROSS"), t.key == "LIMIT" && s.at(j+1).kind != endOfText && !s.at(j+1).is("=", "-"),
			t.key == "TOP" && j == start+1 && s.at(j+1).is("("):
			return true
		case where >= 0 && t.is("RETURNING", "ORDER", "OPTION", "SETTINGS", "SET"):
			end = j
		}
	}
	if where < 0 {
		return false
	}
	if !s.evaluated {
		s.evaluateBrackets()
		s.evaluated = true
	}
	return s.tokens[where:max(where, end)].condition() != alwaysTrue
}

// isScratch reports whether name is temporary, or was made by this script.
func (s *statement) isScratch(object, name string) bool {
	name = strings.ToLower(name)
	if s.dialect == SQLite && strings.HasPrefix(name, "temp.") || strings.HasPrefix(name, "pg_temp.") {
		return true
	}
	if (s.dialect == SQLServer || s.dialect == Generic) && name != "" && (name[0] == '#' || name[0] == '@') {
		return true
	}
	return s.created[createdKey(object, name)]
}

func createdKey(object, name string) string { return object + " " + strings.ToLower(name) }

func (s *statement) remember(object, name string) {
	if name == "" || strings.Contains(name, unknown) {
		return
	}
	if s.created == nil {
		s.created = map[string]bool{}
	}
	s.created[createdKey(object, name)] = true
}
