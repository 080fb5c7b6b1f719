package harness

import (
	"strings"
	"time"

	"intutic-gate/internal/call"
)

// windsurf is Windsurf's Cascade. Its events stand in for tool names.
type windsurf struct{}

// windsurfLimit is short because a Windsurf entry can set no time-out.
const windsurfLimit = 4 * time.Second

func (windsurf) recognises(payload *call.Value) bool { return has(payload, "agent_action_name") }

func (windsurf) decode(payload *call.Value, _ Environment) draft {
	event, info := payload.Get("agent_action_name").Text(), payload.Get("tool_info")
	// The execution_id is that of a whole turn, so a call has no id of its own.
	d := draft{limit: windsurfLimit, Call: call.Call{
		Harness:   "windsurf",
		Tool:      event,
		Input:     info,
		Dir:       info.Get("cwd").Text(),
		SessionID: payload.Get("trajectory_id").Text(),
	}}
	d.InOwnDir = d.Dir != ""
	switch _, action, _ := strings.Cut(event, "_"); {
	case action == "mcp_tool_use":
		d.Dir, d.InOwnDir = "", false
		d.callMCP(info.Get("mcp_server_name").Text(), info.Get("mcp_tool_name").Text(), info.Get("mcp_tool_arguments"))
		d.alias(event)
	case action == "run_command", action == "write_code", action == "read_code":
	case info.Get("command_line", "file_path") == nil:
		d.Tool, d.Input = "", nil
	}
	d.stage = stageOf(event, d.Tool)
	return d
}

func (windsurf) outcome(payload *call.Value, shell bool) call.Outcome {
	return returned(payload.Get("tool_info").Get("mcp_result"), shell)
}

func (windsurf) answer(v call.Verdict) Answer { return hookAnswer(v) }
