package harness

import "intutic-gate/internal/call"

// codex is Codex CLI. It runs a call that is answered with an ask.
type codex struct{}

// Codex replaces the punctuation in a server's name.
var codexMCP = mcpNaming{prefix: "mcp__", separator: "__", settings: []string{"$CODEX_HOME/config.toml", ".codex/config.toml", "~/.codex/config.toml"}}

func (codex) recognises(payload *call.Value) bool {
	return has(payload, "turn_id") && has(payload, "hook_event_name")
}

func (codex) decode(payload *call.Value, _ Environment) draft {
	d := decodeHook("codex", payload)
	d.StartDir, d.mcp = payload.Get("workspace_cwd").Text(), &codexMCP
	return d
}

// outcome trusts no text of a shell's: it is all the command's own, with no status.
func (codex) outcome(payload *call.Value, shell bool) call.Outcome {
	response := payload.Get("tool_response")
	if code, ok := codeAfter("Exit code: ", response.Text()); ok && payload.Get("tool_name").Text() == "apply_patch" {
		return call.Exited(code, response.Text())
	}
	return returned(response, shell)
}

func (codex) answer(v call.Verdict) Answer { return hookAnswer(v) }
