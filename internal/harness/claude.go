package harness

import (
	"strings"

	"intutic-gate/internal/call"
)

// claude is Claude Code, and any other program that borrows its payload.
type claude struct{}

var claudeMCP = mcpNaming{prefix: "mcp__", separator: "__"}

func (claude) recognises(payload *call.Value) bool {
	return has(payload, "hook_event_name", "hookEventName")
}

func (claude) decode(payload *call.Value, env Environment) draft {
	d := decodeHook("claude", payload)
	d.StartDir = env.Getenv("CLAUDE_PROJECT_DIR")
	// A program that only borrows the payload would take an ask's exit 0 for a yes.
	genuine := d.SessionID != "" && d.UseID != "" && has(payload, "transcript_path", "permission_mode")
	// A person who has turned prompts off is not there to answer one.
	mode := payload.Get("permission_mode").Text()
	d.CanAsk = genuine && eventName(payload) == "PreToolUse" && mode != "bypassPermissions" && mode != "dontAsk"

	name, isMCP := strings.CutPrefix(d.Tool, "mcp__")
	server := payload.Get("mcp_server").Get("name").Text()
	if !isMCP || server == "" {
		d.mcp = &claudeMCP
	} else if tool, whole := strings.CutPrefix(name, server+"__"); whole {
		d.knowServer(server, tool)
	} else if spelled, tool, ok := strings.Cut(name, "__"); ok {
		// The tool's name has the server's with its punctuation replaced. A policy may use either.
		d.addReadings([]call.Reading{{Server: server, Tool: tool}, {Server: spelled, Tool: tool}})
	}
	return d
}

func (claude) outcome(payload *call.Value, shell bool) call.Outcome {
	if eventName(payload) != "PostToolUse" {
		problem := payload.Get("error")
		if code, ok := codeAfter("Exit code ", problem.Text()); ok && shell && code != 0 {
			return call.Exited(code, problem.Text())
		}
		return failed(problem)
	}
	response := payload.Get("tool_response")
	if !shell || !has(response, "stdout") {
		return returned(response, shell)
	}
	output := response.Get("stdout").Text()
	if stderr := response.Get("stderr").Text(); stderr != "" {
		output = strings.TrimSuffix(output, "\n") + "\n" + stderr // stdout comes without its last line end
	}
	switch {
	case response.Get("interrupted").IsTrue():
		return call.Outcome{Status: call.Failed, Output: output}
	// The event also fires for a job that has only started, and for an exit code that Claude Code excuses.
	case response.Get("backgroundTaskId", "returnCodeInterpretation", "exitMeaning") != nil:
		return call.Outcome{Output: output}
	}
	return call.Exited(0, output)
}

func (claude) answer(v call.Verdict) Answer { return nestedAskAnswer(v) }
