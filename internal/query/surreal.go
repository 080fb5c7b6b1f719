package query

import "strings"

// Surreal reads SurrealQL, and returns the statements that write.
func Surreal(text string) (found []Statement) {
	for ts := lexScript(text, surrealQL); len(ts) > 0; {
		end := 0
		for end < len(ts) && !ts[end].is(";") {
			end++
		}
		if s := surrealStatement(ts[:end]); s.Writes {
			found = append(found, s)
		}
		ts = ts[min(end+1, len(ts)):]
	}
	return found
}

func surrealStatement(ts tokens) Statement {
	verb := ts.at(0).key
	s := Statement{Summary: verb, Writes: ts.at(0).is("REMOVE", "DELETE", "UPDATE", "UPSERT", "CREATE", "INSERT", "RELATE", "DEFINE")}
	switch verb {
	case "REMOVE":
		if ts.at(1).is("NAMESPACE", "NS", "DATABASE", "DB", "TABLE") {
			name, _ := ts.name(ts.skip(2, "IF", "EXISTS"))
			s.Loss, s.Summary = Drop, summarize("REMOVE "+ts[1].key, name)
		}
	case "DELETE", "UPDATE":
		at := ts.skip(1, "FROM")
		// TABLE:ID is one record, and ONLY or a parameter stands for one.
		whole := ts.at(at).isName() && !ts.at(at).is("ONLY") && !strings.HasPrefix(ts.at(at).text, "$") && !ts.at(at+1).is(":", "::")
		for i := at; i < len(ts) && whole; i = ts.after(i) {
			whole = !ts[i].is("WHERE")
		}
		if whole {
			s.Loss, s.Summary = max(DeleteAll, lossIf(verb == "UPDATE", UpdateAll)), summarize(verb, ts[at].text)
		}
	}
	return s
}
