package harness

import (
	"strings"

	"intutic-gate/internal/call"
)

// copilot is GitHub Copilot CLI, for a hook entered as preToolUse.
type copilot struct{}

// None of Copilot's own tools has a dash in its name.
var copilotMCP = mcpNaming{
	separator: "-",
	settings:  []string{"$COPILOT_HOME/mcp-config.json", "~/.copilot/mcp-config.json", ".mcp.json", ".github/mcp.json"},
}

func (copilot) recognises(payload *call.Value) bool {
	return has(payload, "toolArgs") || isCopilotNotice(payload)
}

// isCopilotNotice reports whether the payload is one of Copilot's events that
// concern no tool. They carry no event name.
func isCopilotNotice(payload *call.Value) bool {
	return has(payload, "timestamp") && has(payload, "cwd") &&
		has(payload, "prompt", "initialPrompt", "source", "reason", "stopReason", "error") &&
		!has(payload, "hook_event_name", "hookEventName", "toolArgs", "toolName", "toolInput", "tool_name", "tool_input", "tool", "input", "arguments", "command")
}

func (copilot) decode(payload *call.Value, env Environment) draft {
	d := draft{mcp: &copilotMCP, Call: call.Call{
		Harness:   "copilot",
		Tool:      payload.Get("toolName").Text(),
		Input:     payload.Get("toolArgs"),
		Dir:       payload.Get("cwd").Text(),
		SessionID: payload.Get("sessionId").Text(),
		UseID:     stampID(payload),
		StartDir:  env.Getenv("CLAUDE_PROJECT_DIR"),
	}}
	switch {
	case isCopilotNotice(payload):
		d.stage = noTool
	case payload.Get("toolResult", "error") != nil:
		d.stage = afterTool
	default:
		d.CanAsk = d.SessionID != "" && has(payload, "timestamp")
	}
	return d
}

// outcome reads both spellings. The result is a success whatever the exit code, which ends its text.
func (copilot) outcome(payload *call.Value, shell bool) call.Outcome {
	result := payload.Get("toolResult", "tool_result")
	text := result.Get("textResultForLlm", "text_result_for_llm")
	if problem := payload.Get("error"); problem != nil {
		return failed(problem)
	}
	if kind := result.Get("resultType", "result_type").Text(); kind != "success" && kind != "" {
		return failed(text)
	}
	if _, last := cutLastLine(text.Text()); shell && strings.HasPrefix(last, "<shellId: ") {
		_, ending, _ := strings.Cut(strings.TrimSuffix(last, ">"), " completed ")
		if code, ok := codeAfter("with exit code ", ending); ok {
			return call.Exited(code, text.Text())
		}
	}
	return returned(text, shell)
}

func (copilot) answer(v call.Verdict) Answer {
	if v.Level == call.Ask {
		return Answer{Stdout: jsonLine(newAsk(v))}
	}
	return hookAnswer(v)
}

// copilotPascal is Copilot CLI for a hook entered as PreToolUse, as in Claude
// Code's settings. It sends Claude's tool names with its own arguments.
type copilotPascal struct{}

func (copilotPascal) recognises(payload *call.Value) bool {
	return has(payload, "timestamp") && has(payload, "hook_event_name")
}

func (copilotPascal) decode(payload *call.Value, env Environment) draft {
	d := decodeHook("copilot", payload)
	d.UseID = stampID(payload)
	d.StartDir, d.mcp = env.Getenv("CLAUDE_PROJECT_DIR"), &copilotMCP
	d.CanAsk = eventName(payload) == "PreToolUse" && d.SessionID != ""
	return d
}

func (copilotPascal) outcome(payload *call.Value, shell bool) call.Outcome {
	return copilot{}.outcome(payload, shell)
}

func (copilotPascal) answer(v call.Verdict) Answer { return nestedAskAnswer(v) }
