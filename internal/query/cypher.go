package query

import "strings"

// Cypher reads a script for a graph database, and returns the statements that
// write or include a file.
func Cypher(text string) []Statement {
	var found []Statement
	var rest strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		// The shell's own commands end with their line.
		switch name, argument, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case ":source":
			if file := fileName(argument); file != "" {
				found = append(found, Statement{Summary: "included file", Include: file})
			}
		case ":use", ":begin", ":commit", ":rollback", ":param":
			if _, after, ok := strings.Cut(argument, ";"); ok {
				rest.WriteString(after + "\n")
			}
		default:
			rest.WriteString(line)
		}
	}
	ts := lexScript(rest.String(), cypherQL)
	ts.evaluateBrackets()
	for start, i := 0, 0; start < len(ts); i = ts.after(i) {
		if i == len(ts) || ts[i].key == ";" {
			if s := cypherStatement(ts[start:i]); s.Writes {
				found = append(found, s)
			}
			start = i + 1
		}
	}
	return found
}

func cypherStatement(ts tokens) (s Statement) {
	ts = ts[ts.skip(0, ":", "AUTO", "PROFILE"):]
	object := ts.skip(1, "OR", "REPLACE", "COMPOSITE")
	switch {
	case ts.at(0).is("EXPLAIN", "SHOW"):
		return s
	case ts.at(object).is("DATABASE", "GRAPH") && (ts.at(0).is("DROP") || ts.at(2).is("REPLACE")):
		name, _ := ts.name(object + 1)
		return Statement{Loss: Drop, Writes: true, Summary: summarize("DROP "+ts[object].key, name)}
	case ts.at(1).is("APOC") && ts.at(5).is("ITERATE") && ts.at(7).kind == literal && ts.at(9).kind == literal:
		// apoc.periodic.iterate runs its second query on the rows of its first.
		ts = lexScript(ts[7].text+" "+ts[9].text, cypherQL)
		ts.evaluateBrackets()
	}
	var matched, filtered, inMatch bool
	for i, t := range ts {
		if inMatch && t.key == "{" && ts.at(i+1).key != "}" {
			filtered = true // a pattern with properties
		}
		if t.kind != word || ts.at(i-1).is(".", ":") || ts.at(i+1).is(":", ".") || !isClause(t) {
			continue
		}
		inMatch = t.key == "MATCH"
		switch t.key {
		case "MATCH":
			matched = true
		case "LIMIT":
			filtered = true
		case "WHERE":
			end := i + 1
			for end < len(ts) && !isClause(ts[end]) && !ts[end].is(")", "]", "}") {
				end = ts.after(end)
			}
			filtered = filtered || ts[i+1:end].condition() != alwaysTrue
		case "DELETE":
			if matched && !filtered {
				return Statement{Loss: DeleteAll, Writes: true, Summary: "MATCH … DELETE"}
			}
			s = Statement{Writes: true, Summary: t.key}
		case "SET", "REMOVE", "CREATE", "MERGE", "DROP":
			if matched && !filtered && !s.Writes && t.is("SET", "REMOVE") {
				return Statement{Loss: UpdateAll, Writes: true, Summary: "MATCH … " + t.key}
			}
			s = Statement{Writes: true, Summary: t.key}
		}
	}
	return s
}

func isClause(t token) bool {
	return t.is("MATCH", "OPTIONAL", "WHERE", "WITH", "RETURN", "UNWIND", "LIMIT", "CALL", "DETACH", "DELETE", "SET", "REMOVE", "CREATE", "MERGE", "DROP")
}
