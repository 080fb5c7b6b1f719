package harness

import (
	"strings"

	"intutic-gate/internal/call"
)

// claude is Claude Code, and any other program that borrows its payload.
type claude struct{}

func (claude) recognises(payload *call.Value) bool {
	return has(payload, "hook_event_name", "hookEventName")
}

func (claude) decode(payload *call.Value, env Environment) draft {
	d := decodeHook("claude", payload)
	d.StartDir = env.Getenv("CLAUDE_PROJECT_DIR")
	// A program that only borrows the payload would take an ask's exit 0 for a yes.
	d.CanAsk = eventName(payload) == "PreToolUse" && d.SessionID != "" && d.UseID != "" && has(payload, "transcript_path", "permission_mode")

	// The tool's name has the server's with its punctuation replaced. A policy may use either.
	server := payload.Get("mcp_server").Get("name").Text()
	if name, isMCP := strings.CutPrefix(d.Tool, "mcp__"); isMCP && server != "" && !strings.HasPrefix(name, server+"__") {
		if spelled, tool, ok := strings.Cut(name, "__"); ok {
			d.addReadings([]call.Reading{{Server: server, Tool: tool}, {Server: spelled, Tool: tool}})
		}
	}
	return d
}

func (claude) answer(v call.Verdict) Answer { return nestedAskAnswer(v) }
