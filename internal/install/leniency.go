package install

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// A leniency is what a harness reads besides plain JSON. It skips any other
// file without a word, and the gate's entry with it.
type leniency struct {
	bom, comments, trailingCommas bool
	// onlyKeys, if set, are all that may stand at the top of the file.
	onlyKeys []string
	// needsNumbers points to where one time-out in quotes, in anyone's entry, spoils the file.
	needsNumbers []string
}

// refuses names what the document has that the harness cannot read, or returns "".
func (l leniency) refuses(d *document) string {
	if d.bom != "" && !l.bom {
		return "a byte order mark"
	}
	for _, member := range d.items("") {
		if l.onlyKeys != nil && !slices.Contains(l.onlyKeys, member.name) {
			return fmt.Sprintf("the key %.40q", member.name)
		}
	}
	for _, pointer := range l.needsNumbers {
		hooks := d.tree.Find(pointer)
		if hooks == nil {
			continue
		}
		for v := range hooks.All() {
			if timeout := v.Find("/timeout"); timeout != nil && timeout.Value.Kind() == '"' {
				return `quotes around a "timeout"`
			}
		}
	}
	commented := func(extra hujson.Extra) bool { return !l.comments && bytes.Contains(extra, []byte("/")) }
	for v := range d.tree.All() {
		var inner hujson.Extra
		trailingComma := false
		switch c := v.Value.(type) {
		case *hujson.Object:
			inner, trailingComma = c.AfterExtra, len(c.Members) > 0 && c.Members[len(c.Members)-1].Value.AfterExtra != nil
		case *hujson.Array:
			inner, trailingComma = c.AfterExtra, len(c.Elements) > 0 && c.Elements[len(c.Elements)-1].AfterExtra != nil
		}
		if commented(v.BeforeExtra) || commented(v.AfterExtra) || commented(inner) {
			return "comments"
		}
		if trailingComma && !l.trailingCommas {
			return "trailing commas"
		}
	}
	return ""
}
