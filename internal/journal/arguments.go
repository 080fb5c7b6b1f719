package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/shell"
)

// Arguments are a call's arguments, fit to be stored and sent.
type Arguments struct {
	// JSON has the shape of the original, and is at most [MaxArguments] long.
	JSON jsontext.Value
	// Redacted is set when a credential, or text on its way into a secret file, was left out.
	Redacted bool
	// Cut is set when a file's body became a length and a hash, or a bound was reached.
	Cut bool
}

// Bounds on what is kept, in bytes.
const (
	// MaxArguments bounds [Arguments.JSON].
	MaxArguments = 64 << 10
	// enough is the size after which no further value is started.
	enough  = 24 << 10
	maxText = 16 << 10
	maxKey  = 256
	// maxDepth keeps the result within what any JSON reader takes.
	maxDepth = 16
)

const (
	hidden  = "[redacted]"
	cutMark = "…[cut]"
)

// Redacted returns the call's arguments without credentials and file bodies.
// request and analysis are what the gate made of the call. analysis must be nil
// unless it is complete, and then the text alone decides, which hides more.
func Redacted(c *call.Call, request call.Request, analysis *effects.Analysis) Arguments {
	if analysis == nil && len(request.Commands)+len(request.Files) == 0 {
		request, _ = call.ReadRequest(c, nil) // what it could read is enough
	}
	r := redactor{exposure: exposureOf(request, analysis), out: make([]byte, 0, 128)}
	if c.Input == nil {
		return Arguments{JSON: jsontext.Value("{}")}
	}
	r.value(c.Input, nil, 0, false)
	return Arguments{JSON: r.out, Redacted: r.redacted, Cut: r.cut}
}

// Digest describes a body of text by its length and hash.
func Digest(text string) string {
	// Sum256 only reads, and a copy of a large body would cost as much as its hash.
	sum := sha256.Sum256(unsafe.Slice(unsafe.StringData(text), len(text)))
	return "[" + strconv.Itoa(len(text)) + " bytes, sha256:" + hex.EncodeToString(sum[:]) + "]"
}

// withheld describes secret text. It has no hash, which would confirm a guess.
func withheld(text string) string { return "[redacted, " + strconv.Itoa(len(text)) + " bytes]" }

// isDescription matches what [Digest] and withheld return.
func isDescription(text string) bool {
	const digits = "0123456789"
	if rest, found := strings.CutPrefix(text, "[redacted, "); found {
		return strings.TrimLeft(rest, digits) == " bytes]"
	}
	sum, found := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(text, "["), digits), " bytes, sha256:")
	return found && len(sum) == 2*sha256.Size+len("]") && strings.TrimLeft(sum, digits+"abcdef") == "]"
}

type redactor struct {
	exposure
	out           []byte
	redacted, cut bool
}

// value writes v. secret is set under a key that marks everything in it as a credential.
func (r *redactor) value(v, parent *call.Value, depth int, secret bool) {
	secret = secret || namedSecret(v, parent)
	switch {
	case v.IsString():
		r.quote(r.text(v, secret))
	case !v.IsObject() && !v.IsArray():
		r.scalar(v, secret)
	case depth == maxDepth:
		r.cut = true
		r.quote(cutMark)
	default:
		r.container(v, parent, depth, secret)
	}
}

func (r *redactor) scalar(v *call.Value, secret bool) {
	start := len(r.out)
	r.out = v.AppendJSON(r.out)
	switch isNumber := r.out[start] <= '9'; {
	case isNumber && secret:
		r.out, r.redacted = r.out[:start], true
		r.quote(hidden)
	case len(r.out)-start > maxKey:
		r.out, r.cut = r.out[:start], true
		r.quote(cutMark)
	}
}

func (r *redactor) container(v, parent *call.Value, depth int, secret bool) {
	brackets, line := "{}", ""
	if v.IsArray() {
		brackets, line = "[]", redactedArgv(v, parent)
	}
	r.out = append(r.out, brackets[0])
	count := 0
	for item := range v.Items() {
		if count++; count > 1 {
			r.out = append(r.out, ',')
		}
		if len(r.out) >= enough {
			if r.cut = true; v.IsObject() {
				r.key(cutMark, count, true)
			}
			r.quote(cutMark)
			break
		}
		if v.IsObject() {
			name := r.clean(item.Name(), maxKey)
			r.key(name, count, name != item.Name() || !utf8.ValidString(name))
		}
		// A word that the redacted line has lost is a credential by its place in it.
		lost := line != "" && item.IsString() && !strings.Contains(line, shell.Quote(item.Text())) && secrets.Redact(item.Text()) == item.Text()
		r.value(item, v, depth+1, secret || lost)
	}
	r.out = append(r.out, brackets[1])
}

// key numbers a name that was changed, because two may have become the same.
func (r *redactor) key(name string, position int, changed bool) {
	if changed {
		name += "#" + strconv.Itoa(position)
	}
	r.quote(name)
	r.out = append(r.out, ':')
}

// quote writes a string, and halves one that its escapes make too long.
func (r *redactor) quote(text string) {
	start := len(r.out)
	for {
		r.out = appendString(r.out[:start], text)
		if len(r.out)-start <= 2*maxText {
			return
		}
		text, r.cut = prefix(text, len(text)/2)+cutMark, true
	}
}

func (r *redactor) text(v *call.Value, secret bool) string {
	text, name := v.Text(), v.Name()
	if text == "" {
		return ""
	}
	if secret {
		r.redacted = true
		return hidden
	}
	text = r.withoutHanded(r.withoutBodies(name, text))
	// A name such as Cookie gives its value away only when they are read together.
	if name != "" && name != "command" && len(name)+len(text) < maxKey {
		whole := name + "=" + text
		if clean := secrets.Redact(whole); clean != whole {
			r.redacted = true
			if text, named := strings.CutPrefix(clean, name+"="); named {
				return secrets.Redact(text)
			}
			return hidden
		}
	}
	return r.clean(text, maxText)
}

// clean redacts text, and cuts it to the limit.
func (r *redactor) clean(text string, limit int) string {
	// Only the start of a long text is read. A credential that its edge splits
	// may go unrecognised, so the margin before the edge is always dropped.
	const margin = 1 << 10
	read := text[:min(len(text), limit+2*margin)]
	clean := secrets.Redact(read)
	r.redacted = r.redacted || clean != read
	if len(read) < len(text) {
		limit = max(0, min(limit, len(clean)-margin))
	} else if len(clean) <= limit {
		return clean
	}
	r.cut = true
	return prefix(clean, limit) + cutMark
}

// Clean returns a short text, such as a name or a path, redacted and cut to limit bytes.
func Clean(text string, limit int) string {
	if text == "" {
		return ""
	}
	return new(redactor).clean(text, limit)
}

func prefix(text string, length int) string {
	for length > 0 && length < len(text) && !utf8.RuneStart(text[length]) {
		length--
	}
	return text[:length]
}

// namedSecret reports whether a member's key, or the name that a {name, value} pair gives it, is a secret's.
func namedSecret(v, parent *call.Value) bool {
	name := v.Name()
	if strings.EqualFold(name, "value") {
		name = parent.Get("name", "key", "Name", "Key").Text()
	}
	return name != "" && len(name) <= maxKey && secrets.SecretName(name)
}

// redactedArgv reads a list as a program's words, and returns their line with
// its credentials hidden, or "" if it has none.
func redactedArgv(list, parent *call.Value) string {
	var words []string
	if program := parent.Get("command", "cmd").Text(); program != "" && list.Name() == "args" {
		words = append(words, prefix(program, min(len(program), maxKey)))
	}
	size := 0
	for item := range list.Items() {
		words = append(words, prefix(item.Text(), min(len(item.Text()), maxText)))
		if size += len(words[len(words)-1]) + len(`"",`); size > enough {
			break
		}
	}
	if !slices.ContainsFunc(words, func(word string) bool { return word != "" }) {
		return ""
	}
	line := shell.Join(words)
	if clean := secrets.Redact(line); clean != line {
		return clean
	}
	return ""
}
