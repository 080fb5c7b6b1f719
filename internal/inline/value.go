package inline

import (
	"path"
	"slices"
	"strings"
)

type valueKind uint8

const (
	unknown valueKind = iota
	text
	pathObject // pathlib.Path, Pathname, Bun.file
	handle     // an open file; text is its path
	list       // items with a key make it a dictionary
	name       // an unbound dotted name, such as os.path.join
	environ
	pattern // a regular expression
	test    // a condition on a folder's entry; text is the glob it selects, "" if unreadable
	lambda
	stream  // the program's output
	request // a connection that sends what is written to it
)

// taint has a bit for each file or variable whose content a value may hold.
type taint uint64

const (
	sharedBit  taint = 1 << 62
	downloaded taint = 1 << 63
)

// A source ties a bit of taint to the operation that read it.
type source struct {
	op  int
	bit taint
}

// An entry stands for each entry of a listed folder, in all values made from it.
type entry struct {
	narrowed bool
	only     string // the glob that its name must match, "" if unreadable
}

type value struct {
	kind     valueKind
	negated  bool // of a test
	argument bool // it is one of the script's arguments, or the parser's set of them
	never    bool // of a test: it fails for these arguments
	text     string
	key      string // of a named argument or dictionary item
	items    []value
	taint    taint
	entry    *entry
	fn       *function
}

// absorb records that v is made from other.
func (v *value) absorb(other value) {
	v.taint |= other.taint
	if v.entry == nil {
		v.entry = other.entry
	}
}

// derived returns a value of the given kind that is made from others.
func derived(kind valueKind, s string, from ...value) value {
	v := value{kind: kind, text: s}
	for i := range from {
		v.absorb(from[i])
	}
	return v
}

func listOf(items ...value) value {
	v := derived(list, "", items...)
	v.items = items
	if len(items) > maxItems {
		v.items = slices.Concat(items[:maxItems-1], []value{{taint: v.taint}})
	}
	return v
}

func texts(words []string) value {
	items := make([]value, min(len(words), maxItems+1))
	for i := range items {
		items[i] = value{kind: text, text: words[i]}
	}
	return listOf(items...)
}

func (v value) isText() bool { return v.kind == text || v.kind == pathObject || v.kind == handle }

// elements returns what a loop over v sees.
func (v value) elements() []value {
	if v.kind == list && len(v.items) > 0 {
		return v.items
	}
	return []value{pick(v.kind == list || v.kind == handle || v.kind == name, value{taint: v.taint}, v)}
}

// flatten spreads lists, and leaves out options and callbacks.
func (r *reader) flatten(values ...value) (flat []value) {
	budget := pick(r.fuel > 0, 4*maxItems, 8)
	defer func(full int) { r.spend(full - budget) }(budget)
	var walk func([]value)
	walk = func(values []value) {
		for _, v := range values {
			switch budget--; {
			case budget < 0:
				return
			case v.key != "" || v.kind == lambda:
			case v.kind == list:
				walk(v.items)
			default:
				flat = append(flat, v)
			}
		}
	}
	walk(values)
	return flat
}

func (r *reader) str(v value) string {
	if r.lang == Perl && len(v.items) == 1 {
		v = v.items[0]
	}
	if v.isText() {
		return v.text
	}
	return r.Unknown
}

func (r *reader) known(v value) bool {
	return v.isText() && (r.Unknown == "" || !strings.Contains(v.text, r.Unknown))
}

// concat joins values as text. What goes past maxText is unknown.
func (r *reader) concat(sep string, parts ...value) value {
	var out strings.Builder
	for i, part := range parts {
		s := r.str(part)
		if out.Len()+len(sep)+len(s) > maxText || !r.spend(len(s)/64) {
			out.WriteString(r.Unknown)
			break
		}
		out.WriteString(pick(i > 0, sep, ""))
		out.WriteString(s)
	}
	return derived(text, out.String(), parts...)
}

// join makes a path. With restart, an absolute part discards those before it.
func (r *reader) join(restart bool, parts ...value) value {
	for i := len(parts) - 1; i > 0 && restart; i-- {
		if strings.HasPrefix(r.str(parts[i]), "/") {
			parts = parts[i:]
			break
		}
	}
	v := r.concat("/", parts...)
	if r.known(v) {
		v.text = path.Clean(v.text)
	}
	return v
}

func (r *reader) expandHome(v value) value {
	if v.isText() && (v.text == "~" || strings.HasPrefix(v.text, "~/")) {
		v.text = r.Home + v.text[1:]
	}
	return v
}

func (r *reader) absolute(v value) value {
	if r.Unknown != "" && strings.HasPrefix(r.str(v), r.Unknown) {
		return v
	}
	return r.join(true, derived(text, r.Dir), v)
}

// pathOf returns v as a path, with any filter on the entry it names applied.
func (r *reader) pathOf(v value) string {
	s := r.str(v)
	star := strings.LastIndexByte(s, '*')
	if v.entry == nil || !v.entry.narrowed || star < 0 {
		return s
	}
	dir := s[:strings.LastIndexByte(s[:star], '/')+1]
	if v.entry.only != "" {
		return dir + v.entry.only + s[find(s, star, "/"):]
	}
	return strings.TrimSuffix(dir, "**/") + "**/" + r.Unknown
}

// narrow applies a condition to the entry it tests. One that only spares some
// entries leaves the rest, so it narrows nothing.
func narrow(cond value, inverted bool) {
	if cond.entry != nil && cond.negated == inverted {
		*cond.entry = entry{narrowed: true, only: pick(cond.kind == test, cond.text, "")}
	}
}

// matching returns the test that subject's name matches before + literal + after.
func (r *reader) matching(subject value, before string, literal value, after string) value {
	v := value{kind: test, entry: pick(subject.entry != nil, subject.entry, literal.entry)}
	if r.known(literal) && literal.entry == nil && subject.isText() && strings.HasSuffix(subject.text, "*") && len(literal.text) < maxScan {
		v.text = before + literal.text + after
	}
	return v
}

// track emits an operation that reads something, and returns the content's
// taint. Sources that find no bit of their own get sharedBit.
func (r *reader) track(op Op) taint {
	for _, s := range r.sources[:min(len(r.sources), 63)] {
		if seen := &r.ops[s.op]; seen.Kind == op.Kind && seen.Path == op.Path && seen.Text == op.Text && seen.Dir == r.Dir {
			return s.bit
		}
	}
	bit := taint(1) << min(len(r.sources), 62)
	r.sources = append(r.sources, source{len(r.ops), bit})
	r.emit(op)
	return bit
}

// send notes that content goes to the network. A single variable sent there is
// a credential in use, and nobody sees it.
func (r *reader) send(content taint) { r.exposed |= content &^ r.variables }

func (r *reader) getenv(key, fallback value) value {
	v := value{kind: text, text: r.Unknown}
	if !r.known(key) || key.text == "" {
		v.taint = key.taint | pick(key.text == envKey, r.track(Op{Kind: PrintEnv}), 0)
		return v
	}
	v.taint = r.track(Op{Kind: PrintEnv, Text: key.text})
	r.variables |= v.taint &^ sharedBit
	switch {
	case r.Getenv != nil:
		v.text = r.Getenv(key.text)
	case key.text == "HOME":
		v.text = r.Home
	case key.text == "PWD":
		v.text = r.Dir
	}
	if v.text == "" && fallback.isText() {
		v.text = fallback.text
	}
	return v
}

// envKeys is the list of the environment's names. Looking one up reads them all.
func envKeys() value { return listOf(value{text: envKey}) }

const envKey = "\x00env"
