package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/query"
	"intutic-gate/internal/shell"
)

const (
	anyDialect = query.Generic
	// maxStatementFiles bounds the files of statements in one call. More is not run unread.
	maxStatementFiles = 32 << 20
	maxIncludes       = 64
)

// A client runs statements from its flags, its operands, files or its input.
type client struct {
	// when matches the uses that run statements; "" is all.
	when string
	// text and files are the flags that hold statements, and that name files of them.
	text, files string
	// fromOperand is the first operand that is a statement, counted from 1; 0 if none is.
	fromOperand int
	dialect     query.Dialect
	// embedded is set when the first operand is the database's file.
	embedded bool
}

func (c *client) apply(r *Run) {
	a, runs := r.Args, c.when == ""
	if !runs {
		if a, runs = a.MatchAny(c.when); !runs {
			return
		}
	}
	database, texts := "", a.Values(c.text)
	if c.embedded {
		if database = r.Path(a.Operand(0)); a.Operand(0) == "" || a.Operand(0) == ":memory:" {
			return
		}
	}
	if c.fromOperand > 0 {
		texts = append(texts, a.After(c.fromOperand-1).Operands...)
	}
	for _, file := range a.Values(c.files) {
		texts = append(texts, r.a.Script.Content(r.Program, file))
	}
	if len(texts) == 0 {
		texts = []string{r.Stdin}
	}
	// A transaction may begin in one flag and roll back in another.
	text := strings.Join(texts, "\n;\n")
	if r.dropsOwnDatabase(c, text) {
		r.Actions |= DBWrite
		return
	}
	r.sql(text, c.dialect, database)
	if source := r.a.upstream(text, func(from *Run) bool { return from.queried != "" }); source != nil {
		r.statements(source.queried, database, func(text string) []query.Statement { return query.Results(text, c.dialect) })
	}
	if r.a.upstream(text, (*Run).printsReset) != nil {
		r.harms(DBReset)
	}
	// A statement that builds others is short.
	const longestBuilder = 4 << 10
	if len(text) <= longestBuilder {
		r.queried = text
	}
}

// dropsOwnDatabase reports whether text only drops a database that the same command has just created.
func (r *Run) dropsOwnDatabase(c *client, text string) bool {
	const longest = 128
	if len(text) > longest {
		return false
	}
	plain := func(statement string) string {
		return strings.ToLower(strings.Join(strings.Fields(strings.TrimRight(statement, "; \n")), " "))
	}
	name, drops := strings.CutPrefix(strings.Replace(plain(text), " if exists ", " ", 1), "drop database ")
	return drops && !strings.ContainsAny(name, " ;") && r.undoes(func(made *Run) bool {
		// Only a statement given by a flag makes the client fail when it does.
		sameServer := slices.EqualFunc(made.Program.Args, r.Program.Args, func(a, b string) bool { return a == b || b == text })
		return sameServer && made.Args.Has(c.text) && plain(made.queried) == "create database "+name
	})
}

// printsReset reports whether the run prints statements that empty a database.
func (r *Run) printsReset() bool {
	return r.Name() == "pg_dump" && r.Args.Has("-c|--clean") || argv.OneOf("manage.py|django-admin", r.Name()) && r.Args.Fits("sqlflush|sqlreset")
}

func (r *Run) sql(text string, dialect query.Dialect, database string) {
	r.statements(text, database, func(text string) []query.Statement { return query.SQL(text, dialect) })
}

// statements records what the statements in text, and in the files it includes, would do.
func (r *Run) statements(text, database string, read func(string) []query.Statement) {
	var seen []Harm
	writes := false
	for pending, included := []string{text}, 0; len(pending) > 0 && r.a.affords(pending[0]); pending = pending[1:] {
		text := r.loadStatements(pending[0])
		r.notePersonal(pending[0])
		for _, s := range read(text) {
			if s.Writes {
				r.Actions, writes = r.Actions|DBWrite, true
			}
			if h := harmOf(s.Loss); h != "" && !slices.Contains(seen, h) && (s.Loss != query.Overwrite || r.mayExist(database)) {
				seen = append(seen, h)
				r.harmsAt(h, database, s.Summary)
			}
			if s.Shell != "" {
				r.starts(r.Dir, s.Shell, nil)
			}
			if s.Include != "" && included < maxIncludes {
				pending, included = append(pending, r.a.Script.Content(r.Program, s.Include)), included+1
			}
		}
	}
	if writes {
		r.writes(database, Edit)
	}
}

// loadStatements reads the files in text. Where a filter stands between a file
// and the client, the file is what there is to go on.
func (r *Run) loadStatements(text string) string {
	disk := r.a.opts.Places.Disk
	return r.a.Script.Replace(text, func(u *shell.Unknown) (string, bool) {
		if from := r.a.runs[u.From]; from != nil && argv.OneOf("envsubst|pv|tr|sed|sort", from.Name()) && from.Stdin != text {
			return r.loadStatements(from.Stdin), from.Stdin != ""
		}
		if u.File == "" || u.Remote != nil || r.a.opts.Secrets.File(Target{Path: u.File}) {
			return "", false
		}
		var all strings.Builder
		for _, file := range disk.Glob(u.File) {
			if r.a.statementBytes += size(disk, file); r.a.statementBytes > maxStatementFiles {
				r.harmsAt(DBUnreadable, "", file)
				break
			}
			content, _ := disk.ReadFile(file, maxStatementFiles) // the client cannot read it either
			all.Grow(len(content) + 1)
			all.WriteString(content)
			all.WriteString("\n")
		}
		return all.String(), true
	})
}

func size(disk place.Disk, file string) int64 {
	if info := disk.Stat(file); info != nil {
		return info.Size()
	}
	return 0
}

func harmOf(loss query.Loss) Harm {
	switch loss {
	case query.Drop:
		return DBDrop
	case query.Truncate, query.DeleteAll, query.Flush:
		return DBEmpty
	case query.UpdateAll:
		return DBUpdateAll
	case query.Overwrite:
		return DBReset
	case query.None:
	}
	return ""
}
