package harness

import "intutic-gate/internal/call"

// vscode is the agent in VS Code.
type vscode struct{}

var vscodeMCP = mcpNaming{prefix: "mcp_", separator: "_", cuts: true, settings: []string{
	".vscode/mcp.json", "~/.config/Code/User/mcp.json",
	"~/Library/Application Support/Code/User/mcp.json", "~/AppData/Roaming/Code/User/mcp.json",
}}

func (vscode) recognises(payload *call.Value) bool {
	return has(payload, "timestamp") && (has(payload, "hookEventName") || has(payload, "hook_event_name") && has(payload, "tool_use_id"))
}

func (vscode) decode(payload *call.Value, _ Environment) draft {
	d := decodeHook("vscode", payload)
	d.mcp, d.CanAsk = &vscodeMCP, eventName(payload) == "PreToolUse" && d.UseID != ""
	return d
}

func (vscode) outcome(payload *call.Value, shell bool) call.Outcome {
	return returned(payload.Get("tool_response"), shell)
}

func (vscode) answer(v call.Verdict) Answer { return nestedAskAnswer(v) }
