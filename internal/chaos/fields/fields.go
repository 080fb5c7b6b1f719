// Package fields checks a decoded JSON or YAML document key by key, and says
// where each problem is. Decoding into structs would not do for chaos plans:
// it folds the case of keys, takes null for absent, and rejects 2.0 as an integer.
package fields

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A Path leads to a value, by keys and list positions.
type Path []string

// A Problem is one thing wrong with a document.
type Problem struct {
	Path    Path
	Message string
	// Known lists what could have stood in place of Unknown, a mistyped word.
	Unknown string
	Known   []string
}

// A Value is one place in a document. Its readers note a problem and return
// the zero value when it is missing or is not what they expect.
type Value struct {
	data     any
	present  bool
	path     Path
	problems *[]Problem
}

// Root returns a whole document, whose problems are added to problems.
func Root(document any, problems *[]Problem) Value {
	return Value{data: document, present: true, problems: problems}
}

// Present reports whether the key is there at all. One set to null is.
func (v Value) Present() bool { return v.present }

// Data returns the value as decoded.
func (v Value) Data() any { return v.data }

// Sound reports whether the document has shown no problem so far.
func (v Value) Sound() bool { return len(*v.problems) == 0 }

// Reject notes a problem here.
func (v Value) Reject(format string, args ...any) {
	*v.problems = append(*v.problems, Problem{Path: v.path, Message: fmt.Sprintf(format, args...)})
}

func (v Value) expect(ok bool, format string, args ...any) bool {
	switch {
	case !v.present:
		v.Reject("is missing; it must be "+format, args...)
	case !ok:
		v.Reject("must be "+format, args...)
	}
	return ok
}

func (v Value) child(step string, data any, present bool) Value {
	return Value{data: data, present: present, path: append(slices.Clip(v.path), step), problems: v.problems}
}

// Number reads a finite number, and notes nothing if it is not one.
func (v Value) Number() (float64, bool) {
	switch n := v.data.(type) {
	case int:
		return float64(n), true
	case float64:
		return n, !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	return 0, false
}

// unquoted is the advice for a number that was written as text.
func (v Value) unquoted() string {
	text, _ := v.data.(string)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return ", without quotes"
	}
	return ""
}

// Positive reads a number above zero.
func (v Value) Positive() float64 {
	n, ok := v.Number()
	if !v.expect(ok && n > 0, "a number above 0%s", v.unquoted()) {
		return 0
	}
	return n
}

// Int reads a whole number within bounds.
func (v Value) Int(least, most int) int {
	n, ok := v.Number()
	if !v.expect(ok && n == math.Trunc(n) && n >= float64(least) && n <= float64(most), "a whole number from %d to %d%s", least, most, v.unquoted()) {
		return 0
	}
	return int(n)
}

// Bool reads true or false.
func (v Value) Bool() bool {
	b, ok := v.data.(bool)
	return v.expect(ok, "true or false") && b
}

// Text reads a string whose length, as JavaScript counts it, is within bounds.
func (v Value) Text(least, most int) string {
	text, ok := v.data.(string)
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	v.expect(ok && length >= least && length <= most, "text of %d to %d characters", least, most)
	return text
}

// Name reads a string that is not empty.
func (v Value) Name() string {
	return v.Shaped("text that is not empty", func(text string) bool { return text != "" })
}

// Shaped reads a string that fits accepts. shape describes such strings.
func (v Value) Shaped(shape string, fits func(string) bool) string {
	text, ok := v.data.(string)
	if !v.expect(ok && fits(text), "%s", shape) {
		return ""
	}
	return text
}

// OneOf reads one of the words.
func (v Value) OneOf(words ...string) string {
	text, _ := v.data.(string)
	if v.expect(slices.Contains(words, text), "one of %s", strings.Join(words, ", ")) {
		return text
	}
	last := &(*v.problems)[len(*v.problems)-1]
	last.Unknown, last.Known = text, words
	return ""
}

// List reads a list whose length is within bounds.
func (v Value) List(least, most int) []Value {
	list, ok := v.data.([]any)
	if !v.expect(ok && len(list) >= least && len(list) <= most, "a list of %d to %d entries", least, most) {
		return nil
	}
	items := make([]Value, len(list))
	for i, item := range list {
		items[i] = v.child(strconv.Itoa(i), item, true)
	}
	return items
}

// An Object is a value with keys. It remembers which of them were asked for.
type Object struct {
	Value
	members map[string]any
	asked   []string
}

// Object reads a set of keys and values, or returns nil.
func (v Value) Object() *Object {
	members, ok := v.data.(map[string]any)
	if !v.expect(ok, "a set of keys and values") {
		return nil
	}
	return &Object{Value: v, members: members}
}

// Keys returns the object's keys, sorted.
func (o *Object) Keys() []string { return slices.Sorted(maps.Keys(o.members)) }

// Get returns the value under a key.
func (o *Object) Get(key string) Value {
	o.asked = append(o.asked, key)
	data, present := o.members[key]
	return o.child(key, data, present)
}

// Or is Get for a key with a default, which it writes into the document.
func (o *Object) Or(key string, fallback any) Value {
	if _, present := o.members[key]; !present {
		o.members[key] = fallback
	}
	return o.Get(key)
}

// RejectOthers notes a problem for each key that was not asked for.
func (o *Object) RejectOthers() {
	for _, key := range o.Keys() {
		if !slices.Contains(o.asked, key) {
			*o.problems = append(*o.problems, Problem{
				Path: o.child(key, nil, true).path, Unknown: key, Known: o.asked,
				Message: "is an unknown key; the keys here are " + strings.Join(o.asked, ", "),
			})
		}
	}
}

// Dotted writes the path as faults.1.times.
func (p Path) Dotted() string { return strings.Join(p, ".") }

// Indexed writes the path as faults[1].times.
func (p Path) Indexed() string {
	var text strings.Builder
	for _, step := range p {
		if _, err := strconv.Atoi(step); err == nil {
			text.WriteString("[" + step + "]")
		} else {
			text.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
