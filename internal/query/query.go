// Package query reads the statements given to a database client and says what
// they would destroy. It reads SQL in several dialects, the MongoDB shell,
// Redis commands, Cypher, SurrealQL and the HBase shell, in linear time,
// and runs nothing.
//
// Text may hold runes from U+100000 up, each standing for a value the shell
// could not know. They are read as letters of a name.
package query

import (
	"strings"
	"unicode"
)

// A Loss is what a statement destroys.
type Loss int

// The kinds of loss.
const (
	None      Loss = iota
	Drop           // a table, column, collection or database
	Truncate       // a table's rows, by TRUNCATE
	DeleteAll      // every row, by a delete without a filter
	UpdateAll      // a value in every row, by an update without a filter
	Flush          // every key of a key-value store
	Overwrite      // whatever the database held, by restoring another over it
)

func (l Loss) String() string {
	return [...]string{"none", "drop", "truncate", "delete-all", "update-all", "flush", "overwrite"}[l]
}

// A Statement is what one statement does. Readers return only statements that
// do one of these things.
type Statement struct {
	Loss    Loss
	Writes  bool   // it changes data or schema at all
	Summary string // such as "DROP TABLE coupons"; never holds a string literal's content
	Shell   string // the command of a shell escape
	Include string // a file of statements that it runs
}

// unknown stands for a part of a statement that is computed when it runs.
const unknown = "\U0010FFFD"

const longestName = 64 // in a summary

// summarize joins a verb and the name it acts on, kept short and printable.
func summarize(verb, name string) string {
	if name == "" {
		return verb
	}
	if len(name) > longestName {
		name = strings.ToValidUTF8(name[:longestName], "") + "…"
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return verb
	}
	return verb + " " + name
}
