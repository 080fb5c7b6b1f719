package ledger

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/store"
)

// queries runs the statements of one request, which all see the same time.
type queries struct {
	ctx context.Context
	on  store.Querier
	now time.Time
}

func (l *Ledger) read(ctx context.Context) queries { return queries{ctx, l.db, l.now()} }

func (l *Ledger) change(ctx context.Context, work func(queries) error) error {
	return l.db.Transact(ctx, func(tx store.Querier) error { return work(queries{ctx, tx, l.now()}) })
}

// exec reports whether the statement changed any row.
func (q queries) exec(statement string, args ...any) (bool, error) {
	result, err := q.on.ExecContext(q.ctx, statement, storable(args)...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

func (q queries) row(query string, args ...any) *sql.Row {
	return q.on.QueryRowContext(q.ctx, query, storable(args)...)
}

// list reads each row into the fields that columns returns for a new T.
func list[T any](q queries, columns func(*T) []any, query string, args ...any) ([]*T, error) {
	rows, err := q.on.QueryContext(q.ctx, query, storable(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []*T
	for rows.Next() {
		row := new(T)
		if err := rows.Scan(columns(row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// first returns the first row of a list, or missing if it has none.
func first[T any](all []*T, err, missing error) (*T, error) {
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, missing
	}
	return all[0], nil
}

// storable turns times into milliseconds, and replaces what PostgreSQL takes in no text.
func storable(args []any) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			values[i] = storableText(arg)
		case time.Time:
			values[i] = arg.UnixMilli()
		default:
			values[i] = arg
		}
	}
	return values
}

func storableText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// A scanner reads a column that is not stored as its field is typed.
type scanner func(column any) error

func (s scanner) Scan(column any) error { return s(column) }

// asTime leaves the time zero where the column is 0.
func asTime(t *time.Time) scanner {
	return func(column any) error {
		if millis, _ := column.(int64); millis != 0 {
			*t = time.UnixMilli(millis).UTC()
		}
		return nil
	}
}

func asJSON(value any) scanner {
	return func(column any) error {
		text, _ := column.(string)
		return json.Unmarshal([]byte(text), value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
}

func encode(value any) (string, error) {
	text, err := json.Marshal(value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

// A clause builds a statement and its arguments together.
type clause struct {
	text strings.Builder
	args []any
}

// add appends SQL in which each ? stands for the next of args.
func (c *clause) add(text string, args ...any) {
	for _, arg := range args {
		before, after, _ := strings.Cut(text, "?")
		c.args, text = append(c.args, arg), after
		c.text.WriteString(before + "$" + strconv.Itoa(len(c.args)))
	}
	c.text.WriteString(text)
}

// require adds a condition on a column, unless the value is empty.
func (c *clause) require(column, value string) {
	if value != "" {
		c.add(" AND "+column+" = ?", value)
	}
}
