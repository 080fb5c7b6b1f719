package harness

import (
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
)

// plain is the call that scripts and frameworks send.
type plain struct{}

var plainMCP = mcpNaming{prefix: "mcp_", separator: "_"}

func (plain) recognises(*call.Value) bool { return true }

func (plain) decode(payload *call.Value, _ Environment) draft {
	d := draft{mcp: &plainMCP, exactCase: true, Call: call.Call{
		Tool:      payload.Get("tool_name", "toolName", "tool").Text(),
		Input:     payload.Get("tool_input", "toolInput", "input", "arguments", "args", "parameters", "params", "tool_args"),
		Dir:       payload.Get("cwd").Text(),
		SessionID: payload.Get("session_id", "sessionId").Text(),
	}}
	if strings.HasPrefix(d.Tool, cursorMCP.prefix) {
		d.mcp = &cursorMCP
	}
	if payload.Get("result").IsObject() {
		d.stage = afterTool
	}
	if d.Input == nil {
		d.err = strayArguments(payload)
	}
	return d
}

// strayArguments refuses a call whose arguments stand where the gate would not judge them.
func strayArguments(payload *call.Value) error {
	for member := range payload.Items() {
		name := strings.ToLower(member.Name())
		if argv.OneOf("*arg|*args|*argument*|*param*|*input*|*path|file*|command|cmd|content|query|payload|data", name) && name != "transcript_path" &&
			string(member.AppendJSON(nil)) != "null" {
			return call.Fail(call.CodeUnreadable, "the call has %.40q but no tool_input; put the tool's arguments in tool_input, as one object", member.Name())
		}
	}
	return nil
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
