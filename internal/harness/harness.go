// Package harness speaks to the programs that hand calls to the gate. It tells
// their payloads apart, decodes each into a [call.Call], and words a verdict in
// the one form that the sender will honour. A harness is one file.
package harness

import (
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// A dialect is one harness's payloads and answers.
type dialect interface {
	// recognises goes by the payload alone: harnesses run each other's hook entries.
	recognises(payload *call.Value) bool
	// decode reads what the payload has, and leaves checking it to [draft.complete].
	decode(payload *call.Value, env Environment) draft
	// outcome reads the report of a call that has run.
	outcome(payload *call.Value, shell bool) call.Outcome
	answer(v call.Verdict) Answer
}

// dialects are tried in order.
var dialects = [...]dialect{
	windsurf{}, cline{}, cursor{}, copilot{}, gemini{}, opencode{}, codex{}, vscode{}, copilotPascal{}, claude{}, plain{},
}

// A stage says when an event is sent.
type stage int

const (
	beforeTool stage = iota
	afterTool
	// noTool is an event of another kind, such as a prompt or a stop.
	noTool
)

// ShortestLimit is the least that [Event.Limit] can be, other than none.
const ShortestLimit = windsurfLimit

// An Environment is the process that a payload arrived in.
type Environment struct {
	// Dir returns the folder of a call that names none.
	Dir    func() (string, error)
	Getenv func(name string) string
	// Disk holds the harness's settings, which settle an MCP name that is in doubt.
	Disk place.Disk
}

// An Event is one payload, read as far as it could be.
type Event struct {
	// Call is nil if the payload cannot be read. An event that is not about a
	// tool gives a call that has run and has no name.
	Call *call.Call
	// ID is the payload's "id", for a stream of answers to echo.
	ID *call.Value
	// Limit is the time that the gate has, where the sender allows less than most.
	Limit time.Duration

	dialect dialect
	stage   stage
}

// Decode reads a payload. The event can word an answer even if there is an error.
func Decode(data []byte, env Environment) (Event, error) {
	payload, err := call.Parse(data)
	if err != nil {
		return salvage(data, env, err)
	}
	if !payload.IsObject() {
		return Event{}, call.Fail(call.CodeUnreadable, "the input is JSON but not an object; send one with tool_name and tool_input")
	}
	event, d := recognise(payload, env)
	if err := d.complete(env); err != nil && !d.Ran {
		return event, err
	}
	if d.stage == afterTool {
		d.readOutcome(event.dialect, payload)
	}
	event.Call = &d.Call
	return event, nil
}

func recognise(payload *call.Value, env Environment) (Event, *draft) {
	event := Event{ID: payload.Get("id")}
	for _, event.dialect = range dialects {
		if event.dialect.recognises(payload) {
			break
		}
	}
	d := event.dialect.decode(payload, env)
	event.stage, event.Limit, d.Ran = d.stage, d.limit, d.stage != beforeTool
	return event, &d
}

// Answer words the verdict for the event's sender. One that could not be told
// gets the form that most harnesses honour.
func (e Event) Answer(v call.Verdict) Answer {
	switch {
	case e.dialect == nil:
		return hookAnswer(v)
	case e.stage == afterTool:
		return Answer{} // there is nothing left to refuse
	case e.stage == noTool:
		v = call.Verdict{}
	case v.Level == call.Ask && (e.Call == nil || !e.Call.CanAsk):
		v.Level = call.Block
	}
	return e.dialect.answer(v)
}

// has reports whether the payload has one of the keys, even with a null value.
func has(payload *call.Value, keys ...string) bool {
	for member := range payload.Items() {
		for _, key := range keys {
			if member.Name() == key {
				return true
			}
		}
	}
	return false
}

func eventName(payload *call.Value) string {
	return payload.Get("hook_event_name", "hookEventName").Text()
}

// stageOf places an event by its name. One with a name never seen is judged if it names a tool.
func stageOf(event, tool string) stage {
	name := strings.ToLower(strings.ReplaceAll(event, "_", ""))
	switch name {
	case "", "pretooluse", "beforetool", "toolcall", "tool.execute.before":
		return beforeTool
	case "posttooluse", "posttoolusefailure", "toolresult", "tool.execute.after", "permissiondenied":
		return afterTool
	}
	switch {
	case strings.HasPrefix(name, "post"), strings.HasPrefix(name, "after"):
		return afterTool
	case tool == "":
		return noTool
	}
	return beforeTool
}

// decodeHook reads the fields that Claude Code's payload has lent to the others.
func decodeHook(harness string, payload *call.Value) draft {
	tool := payload.Get("tool_name").Text()
	return draft{
		Call: call.Call{
			Harness:   harness,
			Tool:      tool,
			Input:     payload.Get("tool_input"),
			Dir:       payload.Get("cwd").Text(),
			SessionID: payload.Get("session_id", "sessionId").Text(),
			UseID:     payload.Get("tool_use_id").Text(),
		},
		stage: stageOf(eventName(payload), tool),
	}
}
