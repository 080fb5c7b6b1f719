package harness

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// Glimpse tells the sender from the start of a payload that is still arriving.
// The event has no call, but has its limit and can word an answer.
func Glimpse(start []byte) Event {
	event, _ := skim(start)
	return event
}

// salvage makes what it can of a payload that does not parse.
func salvage(data []byte, env Environment, cause error) (Event, error) {
	event, d := skim(data)
	if event.stage == beforeTool {
		return event, cause
	}
	// A tool's output can be of any size, and its report refuses nothing. How it ended stays unknown.
	_ = d.complete(env)
	event.Call = &d.Call
	return event, nil
}

func skim(data []byte) (Event, *draft) {
	payload, repeats := outline(data)
	event, d := recognise(payload, Environment{Getenv: func(string) string { return "" }})
	if _, isPlain := event.dialect.(plain); isPlain {
		// The keys that tell a harness may lie past the fault.
		event.dialect, event.stage = nil, beforeTool
	}
	// Nor does a tool's name that was not reached show that there is none.
	if repeats || event.stage == noTool && has(payload, "tool_input", "tool_info", "preToolUse") {
		event.stage = beforeTool
	}
	return event, d
}

// outline returns an object's members up to its first fault, the large
// ones as empty objects, and whether a key came twice.
func outline(data []byte) (payload *call.Value, repeats bool) {
	const mostKeys, longestMember = 256, call.MaxCommand
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var members []call.Value
	token, err := decoder.ReadToken()
	for isObject := token.Kind() == jsontext.KindBeginObject; err == nil && isObject && len(members) < mostKeys; {
		if token, err = decoder.ReadToken(); err != nil || token.Kind() != jsontext.KindString {
			break
		}
		name, member := token.String(), call.NewObject()
		repeats = repeats || has(call.NewObject(members...), name)
		var raw jsontext.Value
		if raw, err = decoder.ReadValue(); err == nil && len(raw) <= longestMember {
			if parsed, err := call.Parse(raw); err == nil {
				member = parsed
			}
		}
		members = append(members, member.Named(name))
	}
	return call.NewObject(members...), repeats
}
