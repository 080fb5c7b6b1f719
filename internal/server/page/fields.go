package page

import (
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// fields shows all of a JSON value: an object by its members, and text without its escapes.
func fields(encoded []byte) node {
	value, err := call.ParseLenient(encoded)
	if err != nil || !value.IsObject() || string(encoded) == "{}" {
		return tag("pre", exact(encoded))
	}
	var list group
	for member := range value.Items() {
		shown := jsontext.Value(member.AppendJSON(nil))
		if member.Text() != "" {
			shown = []byte(member.Text())
		} else if len(shown) > 100 {
			_ = shown.Indent(jsontext.WithIndent("  ")) // it stays on one line otherwise
		}
		// A browser drops the line break that opens a pre, so one is put there to drop.
		list = append(list, tag("dt", exact(member.Name())), tag("dd", tag("pre", text("\n"), exact(shown))))
	}
	return tag("dl.fields", list)
}

// facts lists the pairs of a name and a value whose value is not empty.
func facts(pairs ...string) node {
	var list group
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, when(pairs[i+1] != "", tag("div", tag("dt", text(pairs[i])), tag("dd", exact(pairs[i+1])))))
	}
	return tag("dl.facts", list)
}
