package inline

import (
	"slices"
	"strings"
)

// connects notes the database that a call opens, if it opens one.
func (r *reader) connects(title string, c call) {
	const openers = "connect Connection Database DatabaseSync SQLite3 PDO create_engine create_async_engine createConnection createPool Pool"
	owner := strings.ToLower(c.self.text)
	isSQLite := strings.Contains(owner, "sqlite") || strings.Contains(owner, "duckdb") || strings.Contains(title, "sqlite")
	if !hasWord(openers, title) && !strings.HasSuffix(title, "Client") && (!isSQLite || !hasWord("new open better-sqlite3", title)) {
		return
	}
	source, file := c.arg(0, "database filename url"), ""
	url, isURL := strings.CutPrefix(r.str(source), "sqlite:")
	switch {
	case strings.HasSuffix(url, InMemory), isURL && url == "//", isSQLite && len(c.args) == 0:
		file = InMemory
	case isURL:
		file = strings.TrimPrefix(url, "///")
	case source.isText() && (isSQLite || hasWord("Database DatabaseSync SQLite3", title)):
		file = r.pathOf(source)
	}
	const most = 8
	if len(r.databases) == most {
		r.databases[0] = ""
	} else if !slices.Contains(r.databases, file) {
		r.databases = append(r.databases, file)
	}
}

// inDatabases reports an operation for each database that it may be on.
func (r *reader) inDatabases(op Op) {
	for _, op.Path = range pick(len(r.databases) == 0, []string{""}, r.databases) {
		r.emit(op)
	}
}

// wipe reports a client library's method that empties a store, unless its arguments narrow it.
func (r *reader) wipe(method string, c call) {
	filter := c.arg(0, "filter")
	switch method {
	case "sync":
		if !c.flag("force") {
			return
		}
	case "delete_table":
		if _, named := c.option("TableName Name"); !named && !strings.Contains(filter.text, ".") {
			return // a document's table: a store's is named by keyword, or with its dataset
		}
	case "deleteMany", "delete_many":
		if len(c.args) > 0 && (filter.kind != list || len(filter.items) > 0) {
			return
		}
	}
	r.inDatabases(Op{Kind: Wipe, Text: method + "()", Uncalled: r.uncalled > 0})
}

// deletesAll reports whether a method is the first of .all().delete().
func (r *reader) deletesAll(field token) bool {
	return field.is("all") && r.peek(0).is("(") && r.peek(2).is(".") && r.peek(3).is("delete")
}
