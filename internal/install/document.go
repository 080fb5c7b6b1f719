package install

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"intutic-gate/internal/call"
)

const (
	byteOrderMark = "\ufeff"
	whitespace    = " \t\r\n"
)

// A document is a JSON object as a person saved it. Every edit splices the
// text, so what it does not touch stays byte for byte. Places in it are JSON
// pointers.
type document struct {
	bom, text string
	tree      hujson.Value
	// newline and indent are the file's own, for the lines that are added.
	newline, indent string
	// err is the first edit that left the text unreadable. Later edits do nothing.
	err error
}

func parseDocument(text string) (*document, error) {
	d := &document{newline: "\n", indent: "  "}
	text, marked := strings.CutPrefix(text, byteOrderMark)
	if marked {
		d.bom = byteOrderMark
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	if strings.Trim(text, whitespace) == "" {
		text = "{}" + d.newline
	}
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8 text")
	}
	if d.setText(text); d.err != nil {
		return nil, d.err
	}
	if d.tree.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	if members := d.items(""); len(members) > 0 && d.startsLine(members[0].start) {
		d.indent = d.margin(members[0].start)
	}
	return d, nil
}

func (d *document) setText(text string) {
	// The parser wants even a last comment to end in a newline.
	tree, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		d.err = fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if d.err == nil {
		d.text, d.tree = text, tree
	}
}

func (d *document) result() (string, error) { return d.bom + d.text, d.err }

// settings returns what the document says, comments aside.
func (d *document) settings() (*call.Value, error) {
	plain := d.tree.Clone()
	plain.Standardize()
	return call.ParseLenient(plain.Pack())
}

// An item is a member or an element, as offsets in the text.
type item struct {
	name  string
	start int
	value *hujson.Value
	// end is past the item's comma, if it has one.
	end      int
	hasComma bool
}

func (d *document) items(pointer string) []item {
	var items []item
	switch container := d.tree.Find(pointer).Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			items = append(items, item{name: m.Name.Value.(hujson.Literal).String(), start: m.Name.StartOffset, value: &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			items = append(items, item{start: container.Elements[i].StartOffset, value: &container.Elements[i]})
		}
	}
	for i := range items {
		it := &items[i]
		it.end = it.value.EndOffset
		if it.hasComma = i < len(items)-1 || it.value.AfterExtra != nil; it.hasComma {
			it.end += len(it.value.AfterExtra) + len(",")
		}
	}
	return items
}

// margin returns the indentation of the line that holds an offset.
func (d *document) margin(at int) string {
	line := d.text[strings.LastIndexByte(d.text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) startsLine(at int) bool {
	return strings.HasSuffix(d.text[:at], "\n"+d.margin(at))
}

// spread lays compact JSON out over lines.
func (d *document) spread(compact, margin string) string {
	value := jsontext.Value(compact)
	_ = value.Indent(jsontext.WithIndentPrefix(margin), jsontext.WithIndent(d.indent)) // it is our own JSON
	return strings.ReplaceAll(string(value), "\n", d.newline)
}

// add puts a value last in an array or, with a name, in an object. It is laid
// out as the item before it is.
func (d *document) add(pointer, name, value string) {
	container, items := d.tree.Find(pointer), d.items(pointer)
	closing := container.EndOffset - 1
	at := len(strings.TrimRight(d.text[:closing], whitespace))
	before, after := d.text[:at], d.text[at:]
	margin, comma := d.margin(container.StartOffset)+d.indent, ""
	var ownLine bool
	if len(items) == 0 {
		ownLine = pointer == "" || strings.Contains(strings.TrimSpace(d.text), "\n")
		if ownLine && !strings.Contains(d.text[at:closing], "\n") {
			after = d.newline + d.margin(container.StartOffset) + d.text[closing:]
		}
	} else {
		last := items[len(items)-1]
		margin, ownLine = d.margin(last.start), d.startsLine(last.start) || strings.Contains(d.text[last.end:at], "//")
		if last.hasComma {
			comma = ","
		} else {
			before = before[:last.end] + "," + before[last.end:]
		}
	}
	colon := ":"
	if ownLine {
		before, colon, value = before+d.newline+margin, ": ", d.spread(value, margin)
	}
	if name != "" {
		value = quoteJSON(name) + colon + value
	}
	d.setText(before + value + comma + after)
}

func (d *document) replace(pointer, value string) {
	old := d.tree.Find(pointer)
	if strings.Contains(d.text[old.StartOffset:old.EndOffset], "\n") {
		value = d.spread(value, d.margin(old.StartOffset))
	}
	d.setText(d.text[:old.StartOffset] + value + d.text[old.EndOffset:])
}

// remove undoes add. The comments around the item stay.
func (d *document) remove(pointer string) {
	target, items := d.tree.Find(pointer), d.items(parentOf(pointer))
	for i, it := range items {
		if it.value != target {
			continue
		}
		before := strings.TrimRight(d.text[:it.start], whitespace)
		after := strings.TrimRight(string(target.AfterExtra), whitespace) + d.text[it.end:]
		if strings.Contains(string(target.AfterExtra), "//") {
			after = string(target.AfterExtra) + d.text[it.end:]
		}
		// What follows on the item's line must not join a comment on the line before.
		if gap := d.text[len(before):it.start]; strings.Contains(gap, "\n") && !strings.ContainsAny(strings.TrimLeft(after, " \t")[:1], "\r\n") {
			before, after = before+gap, strings.TrimLeft(after, " \t")
		}
		if !it.hasComma && i > 0 {
			before = before[:items[i-1].end-1] + before[items[i-1].end:]
		}
		d.setText(before + after)
	}
}

// isBare reports whether a container holds nothing, not even a comment.
func (d *document) isBare(pointer string) bool {
	v := d.tree.Find(pointer)
	return strings.Trim(d.text[v.StartOffset+1:v.EndOffset-1], whitespace) == ""
}

func parentOf(pointer string) string { return pointer[:strings.LastIndexByte(pointer, '/')] }

func quoteJSON(text string) string {
	value := call.NewString(text)
	return string(value.AppendJSON(nil))
}
