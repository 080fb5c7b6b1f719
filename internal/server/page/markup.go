// Package page draws the control plane's web pages: data in, HTML out. They have
// no script, and one style sheet.
//
// They are built from Go values, because linking html/template would keep every
// exported method of every library in a binary that starts on each tool call.
package page

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"intutic-gate/internal/call"
)

// A node is a part of a page. Only tag and attribute names, which are constants, reach it unescaped.
type node interface{ write(*strings.Builder) }

// text also shows the characters that could hide or reorder a part of a command.
type text string

func (t text) write(b *strings.Builder) {
	for line := range strings.Lines(string(t)) {
		line, ended := strings.CutSuffix(line, "\n")
		b.WriteString(html.EscapeString(call.Printable(line)))
		if ended {
			b.WriteByte('\n')
		}
	}
}

// exact is text to be reviewed. It also names each character that has no shape, or looks like a plain space.
type exact string

func (e exact) write(b *strings.Builder) {
	for rest := string(e); rest != ""; {
		at := strings.IndexFunc(rest, isUnseen)
		if at < 0 {
			text(rest).write(b)
			return
		}
		r, size := utf8.DecodeRuneInString(rest[at:])
		group{text(rest[:at]), tag("mark", text(fmt.Sprintf("%U", r)))}.write(b)
		rest = rest[at+size:]
	}
}

func isUnseen(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point)
}

// A group is nodes side by side. Any of them may be nil.
type group []node

func (g group) write(b *strings.Builder) {
	for _, n := range g {
		if n != nil {
			n.write(b)
		}
	}
}

type element struct {
	name       string
	attributes []string
	children   group
}

// tag makes an element from a name with its classes, such as "p.note".
func tag(selector string, children ...node) *element {
	name, classes, classed := strings.Cut(selector, ".")
	e := &element{name: name, children: children}
	if classed {
		e.with("class", strings.ReplaceAll(classes, ".", " "))
	}
	return e
}

// with adds attributes, as pairs of a name and a value.
func (e *element) with(pairs ...string) *element {
	e.attributes = append(e.attributes, pairs...)
	return e
}

func (e *element) write(b *strings.Builder) {
	b.WriteString("<" + e.name)
	for i := 0; i < len(e.attributes); i += 2 {
		b.WriteString(" " + e.attributes[i] + `="` + html.EscapeString(e.attributes[i+1]) + `"`)
	}
	b.WriteByte('>')
	if e.name != "input" && e.name != "meta" && e.name != "link" {
		e.children.write(b)
		b.WriteString("</" + e.name + ">")
	}
}

func when(condition bool, n node) node {
	if condition {
		return n
	}
	return nil
}

func each[T any](items []T, draw func(T) node) group {
	nodes := make(group, len(items))
	for i, item := range items {
		nodes[i] = draw(item)
	}
	return nodes
}

// address adds to a path the pairs of a name and a value whose value is not empty.
func address(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

func link(to string, children ...node) *element { return tag("a", children...).with("href", to) }

func hidden(name, value string) node {
	return tag("input").with("type", "hidden", "name", name, "value", value)
}

// table gives each cell its column's heading, which a phone shows in place of the row of headings.
func table[T any](headings []string, items []T, cells func(T) group) node {
	head := each(headings, func(heading string) node { return tag("th", text(heading)).with("scope", "col") })
	rows := each(items, func(item T) node {
		row := cells(item)
		for i, cell := range row {
			row[i] = tag("td", cell).with("data-heading", headings[i])
		}
		return tag("tr", row)
	})
	return tag("div.table", tag("table", tag("thead", tag("tr", head)), tag("tbody", rows)))
}
