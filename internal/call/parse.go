package call

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/saved"
)

// Limits on what is read. A call past one of them is refused unread.
const (
	// MaxCommand bounds one command, in bytes of UTF-8.
	MaxCommand = 256 << 10
	// MaxInput bounds a call's arguments as compact JSON.
	MaxInput = 1 << 20
	// MaxPayload bounds the bytes received. Escapes can make a call within
	// MaxInput six times as long on the wire.
	MaxPayload = 8 << 20
	// MaxDir bounds a call's folder. Linux starts no program in a longer one.
	MaxDir = 4096

	maxDepth = 256
	// maxValues is a little more than MaxInput can hold.
	maxValues = MaxInput/2 + 4096
)

// Parse reads one JSON value. A duplicate key is an error, because the gate
// and the tool might each read a different one.
func Parse(payload []byte) (*Value, error) { return parse(payload, false) }

// ParseLenient reads a JSON file that is not ours to reject. Of duplicate keys
// the last counts, as in JavaScript.
func ParseLenient(data []byte) (*Value, error) { return parse(data, true) }

func parse(payload []byte, duplicates bool) (*Value, error) {
	if len(payload) > MaxPayload {
		return nil, Fail(CodeTooLarge, "the call is over %d bytes; split the work into smaller calls", MaxPayload)
	}
	payload = bytes.TrimPrefix(payload, []byte("\uFEFF"))
	if len(bytes.TrimSpace(payload)) == 0 {
		return nil, Fail(CodeUnreadable, `the input is empty; send one JSON object such as {"tool_name":"Bash","tool_input":{"command":"ls"}}`)
	}
	// A bytes.Buffer is decoded in place. Lone surrogates count as invalid UTF-8.
	p := parser{decoder: jsontext.NewDecoder(bytes.NewBuffer(payload), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(duplicates))}
	value := new(Value)
	if err := p.read(value); err != nil {
		return nil, explainSyntax(err, payload)
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, Fail(CodeUnreadable, "more input follows the JSON value; send one call, or use check --batch for several")
	}
	return value, nil
}

type parser struct {
	decoder *jsontext.Decoder
	values  int
}

func (p *parser) read(into *Value) error {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return err
	}
	if p.values++; p.values > maxValues {
		return Fail(CodeTooLarge, "the call holds over %d values; split the work into smaller calls", maxValues)
	}
	into.kind = token.Kind()
	if !into.IsObject() && !into.IsArray() {
		into.text = token.String()
		return nil
	}
	if p.decoder.StackDepth() > maxDepth {
		return Fail(CodeUnreadable, "the JSON is nested more than %d levels deep; flatten it", maxDepth)
	}
	for !p.atEnd() {
		var item Value
		if into.IsObject() {
			key, err := p.decoder.ReadToken()
			if err != nil {
				return err
			}
			item.name = key.String()
		}
		if len(into.items) == cap(into.items) {
			// Doubling leaves less garbage on a long array than append's growth does.
			into.items = append(make([]Value, 0, max(4, 2*len(into.items))), into.items...)
		}
		into.items = append(into.items, item)
		if err := p.read(&into.items[len(into.items)-1]); err != nil {
			return err
		}
	}
	_, err = p.decoder.ReadToken()
	return err
}

func (p *parser) atEnd() bool {
	kind := p.decoder.PeekKind()
	return kind == jsontext.KindEndObject || kind == jsontext.KindEndArray
}

func explainSyntax(err error, payload []byte) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Fail(CodeUnreadable, "the key %.80q appears twice; send each key once", syntax.JSONPointer.LastToken())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Fail(CodeUnreadable, "the JSON is cut off at byte %d; send the whole call", syntax.ByteOffset)
	}
	return Fail(CodeUnreadable, "the input is not JSON at byte %d (%v); %s", syntax.ByteOffset, syntax.Err, saved.JSONAdvice(string(payload)))
}
