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

func (plain) outcome(payload *call.Value, shell bool) call.Outcome {
	result := payload.Get("result")
	isError := result.Get("isError", "is_error")
	outcome := call.Outcome{Output: outputOf(result.Get("output"))}
	switch {
	case isError.IsTrue():
		outcome.Status = call.Failed
	case isError != nil && outputOf(isError) == "false", isError == nil && !shell:
		outcome.Status = call.Passed
	}
	code := result.Get("exitCode", "exit_code")
	if _, ok := code.Int(); code != nil && !ok && outcome.Status == call.Passed {
		outcome.Status = call.Unknown
	}
	return exitedOr(code, outcome)
}

func (plain) answer(v call.Verdict) Answer {
	if v.Allowed() {
		return Answer{}
	}
	return Answer{Stdout: jsonLine(newRefusal(v)), Stderr: v.Message() + "\n", Refuses: true}
}
