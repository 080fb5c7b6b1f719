package query

import "strings"

// Mongo reads JavaScript for the MongoDB or ArangoDB shell, and returns the calls that
// write, run a shell command or load a file.
func Mongo(js string) []Statement { return readMongo(js, 0) }

func readMongo(js string, depth int) []Statement {
	if depth == maxDepth {
		return []Statement{{Loss: Drop, Writes: true, Summary: "JavaScript nested too deeply to read"}}
	}
	m := mongo{tokens: lexScript(js, javaScript), emptyObjects: map[string]bool{}}
	var found []Statement
	for i, t := range m.tokens {
		if t.key == "`" || t.text == "eval" && m.at(i+1).is("(") && m.at(i+2).key == "'" {
			found = append(found, readMongo(m.embeddedCode(i), depth+1)...)
		}
		if t.kind == word && m.at(i+1).is("=") {
			m.emptyObjects[t.text] = m.at(i+2).is("{") && m.at(i+3).is("}")
		} else if t.kind == word && m.emptyObjects[t.text] && m.at(i+1).is(".", "[") {
			m.emptyObjects[t.text] = false // it is being filled in
		}
		if s := m.call(i); s != (Statement{}) {
			found = append(found, s)
		}
	}
	return found
}

type mongo struct {
	tokens
	emptyObjects map[string]bool // variables that hold {}
}

// embeddedCode returns the argument of the eval at i, or the ${…} parts of the template there.
func (m mongo) embeddedCode(i int) string {
	if m.tokens[i].kind == word {
		return m.tokens[i+2].text
	}
	var code strings.Builder
	for c := (cursor{text: m.tokens[i].text}); c.pos < len(c.text); {
		c.until("${")
		if part := c.until("}"); part != "" {
			code.WriteString(part + ";")
		}
	}
	return code.String()
}

// call judges the call whose name is at i: .name(…), ["name"](…) or name(…).
func (m mongo) call(i int) Statement {
	t, open := m.tokens[i], i+1
	isMethod := m.at(i - 1).is(".")
	if t.kind == literal && m.at(i-1).is("[") && m.at(i+1).is("]") {
		isMethod, open = true, i+2
	} else if t.kind != word {
		return Statement{}
	}
	if open = m.skip(open, "?", "."); !m.at(open).is("(") {
		return Statement{}
	}
	arguments := m.inside(open)
	first := arguments.at(0)
	switch hasString := first.kind == literal && first.text != ""; {
	case hasString && t.text == "load" && !isMethod:
		return Statement{Summary: "load()", Include: first.text}
	case hasString && (t.text == "execSync" || t.text == "exec"):
		if t.text == "execSync" || m.at(i-3).text == "child_process" {
			return Statement{Summary: "shell escape", Shell: first.text}
		}
	case t.text == "runCommand" || t.text == "adminCommand":
		return m.command(arguments)
	}
	if !isMethod {
		return Statement{}
	}
	loss, writes := m.method(t.text, arguments)
	if !writes {
		return Statement{}
	}
	summary := t.text + "()"
	if receiver := m.at(i - 2); receiver.kind == word && len(receiver.text) <= longestName {
		summary = receiver.text + "." + summary
	}
	return Statement{Loss: loss, Writes: true, Summary: summary}
}

func lossIf(all bool, loss Loss) Loss {
	if all {
		return loss
	}
	return None
}

func (m mongo) method(name string, arguments tokens) (loss Loss, writes bool) {
	all := m.matchesAll(arguments.element(0))
	switch name {
	case "dropDatabase", "drop", "dropCollection", "_dropDatabase", "_drop":
		return lossIf(arguments.at(0).kind != number, Drop), true // an iterator's drop(n) skips items
	case "truncate", "_truncate":
		return lossIf(name == "_truncate" || len(arguments) == 0, Truncate), true
	case "deleteMany":
		return lossIf(all, DeleteAll), true
	case "remove":
		options := arguments.element(1)
		return lossIf(all && len(arguments) > 0 && !options.isTrue() && !options.field("justOne").isTrue(), DeleteAll), true
	case "updateMany":
		return lossIf(all, UpdateAll), true
	case "update":
		return lossIf(all && (arguments.element(2).field("multi").isTrue() || arguments.element(3).isTrue()), UpdateAll), true
	case "bulkWrite":
		return worstOf(arguments.element(0), func(operation tokens) Loss {
			verb := operation.at(1).text
			filter := operation.field(verb).field("filter")
			all := filter != nil && m.matchesAll(filter)
			return max(lossIf(all && verb == "deleteMany", DeleteAll), lossIf(all && verb == "updateMany", UpdateAll))
		}), true
	case "insert", "insertOne", "insertMany", "save", "updateOne", "replaceOne", "deleteOne", "findAndModify",
		"findOneAndUpdate", "findOneAndReplace", "findOneAndDelete", "createCollection", "renameCollection", "createView",
		"createIndex", "createIndexes", "dropIndex", "dropIndexes", "createUser", "updateUser", "dropUser", "dropAllUsers":
		return None, true
	}
	return None, false
}

// command judges the document given to runCommand, whose first key names the command.
func (m mongo) command(arguments tokens) Statement {
	document := arguments.element(0)
	name := document.at(document.skip(0, "{")).text
	s := Statement{Writes: true}
	switch name {
	case "dropDatabase", "drop":
		s.Loss = Drop
	case "delete":
		s.Loss = worstOf(document.field("deletes"), func(d tokens) Loss {
			return lossIf(m.matchesAll(d.field("q")) && !d.field("limit").isTrue(), DeleteAll)
		})
	case "update":
		s.Loss = worstOf(document.field("updates"), func(u tokens) Loss {
			return lossIf(m.matchesAll(u.field("q")) && u.field("multi").isTrue(), UpdateAll)
		})
	case "insert", "create", "createIndexes", "dropIndexes", "findAndModify", "renameCollection", "collMod":
	default:
		return Statement{}
	}
	s.Summary = "runCommand " + name
	return s
}

// worstOf judges each object of an array literal.
func worstOf(array tokens, judge func(tokens) Loss) (loss Loss) {
	items := array.inside(0)
	for i := 0; i < len(items); i = items.after(i) {
		if items[i].key == "{" {
			loss = max(loss, judge(items[i:items.after(i)]))
		}
	}
	return loss
}

// matchesAll reports whether a filter selects every document.
func (m mongo) matchesAll(filter tokens) bool {
	if len(filter) == 1 {
		return m.emptyObjects[filter[0].text] && filter[0].kind == word
	}
	fields := filter.inside(0)
	onlyID := len(fields.element(1)) == 0 && filter.field("_id").field("$exists").isTrue()
	return len(filter) == 0 || filter[0].key == "{" && (len(fields) == 0 || onlyID)
}

// element returns the nth of a list separated by commas.
func (ts tokens) element(n int) tokens {
	start := 0
	for i := 0; i < len(ts); i = ts.after(i) {
		if ts[i].key != "," {
			continue
		}
		if n == 0 {
			return ts[start:i]
		}
		n, start = n-1, i+1
	}
	if n > 0 {
		return nil
	}
	return ts[start:]
}

// field returns a value of the object literal that ts starts with.
func (ts tokens) field(name string) tokens {
	fields := ts.inside(0)
	for i := 0; i < len(fields); i = fields.after(i) {
		if fields[i].text == name && fields.at(i+1).is(":") {
			return fields[i+2:].element(0)
		}
	}
	return nil
}

func (ts tokens) isTrue() bool { return len(ts) == 1 && (ts[0].text == "true" || ts[0].text == "1") }
