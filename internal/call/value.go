package call

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is a JSON value that keeps its members in arrival order, which the
// patterns of a policy depend on. A nil *Value is an absent one, and every
// method accepts it.
type Value struct {
	kind  jsontext.Kind
	name  string // the key it stands under in its object
	text  string // a string's content, or any other scalar as written
	items []Value
}

// NewString returns a JSON string.
func NewString(text string) Value { return Value{kind: jsontext.KindString, text: text} }

// NewObject returns a JSON object whose members were made by [Value.Named].
func NewObject(members ...Value) *Value {
	return &Value{kind: jsontext.KindBeginObject, items: members}
}

// Named returns the value as an object member with the given key.
func (v Value) Named(name string) Value {
	v.name = name
	return v
}

// Name returns the key that the value stands under.
func (v *Value) Name() string {
	if v == nil {
		return ""
	}
	return v.name
}

// IsObject reports whether the value is a JSON object.
func (v *Value) IsObject() bool { return v != nil && v.kind == jsontext.KindBeginObject }

// IsArray reports whether the value is a JSON array.
func (v *Value) IsArray() bool { return v != nil && v.kind == jsontext.KindBeginArray }

// IsString reports whether the value is a JSON string.
func (v *Value) IsString() bool { return v != nil && v.kind == jsontext.KindString }

// IsTrue reports whether the value is the literal true.
func (v *Value) IsTrue() bool { return v != nil && v.kind == jsontext.KindTrue }

// Int returns the value if it is a whole number.
func (v *Value) Int() (int, bool) {
	if v == nil || v.kind != jsontext.KindNumber {
		return 0, false
	}
	n, err := strconv.Atoi(v.text)
	return n, err == nil
}

// Text returns a string's content, and "" for any other value.
func (v *Value) Text() string {
	if !v.IsString() {
		return ""
	}
	return v.text
}

// Get returns the member for the first of the keys that is present and not null.
func (v *Value) Get(keys ...string) *Value {
	if !v.IsObject() {
		return nil
	}
	for _, key := range keys {
		for i := len(v.items) - 1; i >= 0; i-- {
			if member := &v.items[i]; member.name == key && member.kind != jsontext.KindNull {
				return member
			}
		}
	}
	return nil
}

// Items yields an array's elements or an object's members.
func (v *Value) Items() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		if v == nil {
			return
		}
		for i := range v.items {
			if !yield(&v.items[i]) {
				return
			}
		}
	}
}

// Walk yields the value and everything in it, at any depth.
func (v *Value) Walk() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		if v != nil {
			v.walk(yield)
		}
	}
}

func (v *Value) walk(yield func(*Value) bool) bool {
	if !yield(v) {
		return false
	}
	for i := range v.items {
		if !v.items[i].walk(yield) {
			return false
		}
	}
	return true
}

// MarshalJSON writes the value as [Value.AppendJSON] does.
func (v *Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// AppendJSON appends the value as JavaScript's JSON.stringify writes it, except
// that integers stay exact. An absent value is an empty object.
func (v *Value) AppendJSON(dst []byte) []byte {
	if v == nil {
		return append(dst, "{}"...)
	}
	switch v.kind {
	case jsontext.KindString:
		return appendQuoted(dst, v.text)
	case jsontext.KindNumber:
		return appendNumber(dst, v.text)
	case jsontext.KindBeginObject:
		return append(v.appendItems(append(dst, '{')), '}')
	case jsontext.KindBeginArray:
		return append(v.appendItems(append(dst, '[')), ']')
	}
	return append(dst, v.text...)
}

func (v *Value) appendItems(dst []byte) []byte {
	for i := range v.items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.IsObject() {
			dst = append(appendQuoted(dst, v.items[i].name), ':')
		}
		dst = v.items[i].AppendJSON(dst)
	}
	return dst
}

func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the only error is invalid UTF-8, which it replaces
	return dst
}

func appendNumber(dst []byte, literal string) []byte {
	if !strings.ContainsAny(literal, ".eE") && literal != "-0" {
		return append(dst, literal...)
	}
	number, _ := strconv.ParseFloat(literal, 64) // overflow gives an infinity
	switch {
	case math.IsInf(number, 0):
		return append(dst, "null"...)
	case number == 0:
		return append(dst, '0')
	}
	return jsontext.AppendFloat(dst, number, 64)
}
