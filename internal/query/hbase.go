package query

import "strings"

// HBase reads the commands of the HBase shell, and returns those that write.
func HBase(text string) (found []Statement) {
	ts := lexScript(text, rubyScript)
	for i, t := range ts {
		// Each takes a table's name, which tells it from a Ruby method of the same name.
		if t.kind != word || ts.at(i-1).is(".") || ts.at(ts.skip(i+1, "(")).kind != literal {
			continue
		}
		s := Statement{Writes: true, Summary: strings.ToLower(t.key)}
		switch t.text {
		case "drop", "drop_all", "drop_namespace":
			s.Loss = Drop
		case "truncate", "truncate_preserve":
			s.Loss = Truncate
		case "create", "alter", "put", "delete", "deleteall", "append", "incr":
		default:
			continue
		}
		found = append(found, s)
	}
	return found
}
