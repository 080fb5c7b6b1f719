package harness

import (
	"strings"

	"intutic-gate/internal/call"
)

// plain is the call that scripts and frameworks send.
type plain struct{}

var plainMCP = mcpNaming{prefix: "mcp_", separator: "_"}

func (plain) recognises(*call.Value) bool { return true }

func (plain) decode(payload *call.Value, _ Environment) draft {
	d := draft{mcp: &plainMCP, Call: call.Call{
		Tool:      payload.Get("tool_name", "toolName", "tool").Text(),
		Input:     payload.Get("tool_input", "toolInput", "input", "arguments"),
		Dir:       payload.Get("cwd").Text(),
		SessionID: payload.Get("session_id", "sessionId").Text(),
	}}
	if strings.HasPrefix(d.Tool, cursorMCP.prefix) {
		d.mcp = &cursorMCP
	}
	if payload.Get("result").IsObject() {
		d.stage = afterTool
	}
	return d
}

func (plain) answer(v call.Verdict) Answer {
	if v.Allowed() {
		return Answer{}
	}
	return Answer{Stdout: jsonLine(newRefusal(v)), Stderr: v.Message() + "\n", Refuses: true}
}
