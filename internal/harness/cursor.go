package harness

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
)

// cursor is Cursor's editor and its CLI. It does not enforce an ask before every tool.
type cursor struct{}

var cursorMCP = mcpNaming{prefix: "MCP:", settings: []string{"~/.cursor/mcp.json", ".cursor/mcp.json"}}

func (cursor) recognises(payload *call.Value) bool {
	return has(payload, "cursor_version") || has(payload, "workspace_roots") && has(payload, "hook_event_name")
}

func (cursor) decode(payload *call.Value, env Environment) draft {
	d := decodeHook("cursor", payload)
	d.roots = payload.Get("workspace_roots")
	d.SessionID = cmp.Or(payload.Get("conversation_id").Text(), d.SessionID)
	event := eventName(payload)
	switch event {
	case "beforeShellExecution", "afterShellExecution":
		d.Tool, d.Input = "Shell", only(payload, "command")
	case "beforeReadFile", "beforeTabFileRead":
		d.Tool, d.Input = "Read", only(payload, "file_path")
	case "beforeMCPExecution", "afterMCPExecution":
		// The payload's "command" starts the server, and is not the call.
		tool := strings.TrimPrefix(d.Tool, cursorMCP.prefix)
		if server := payload.Get("mcp_server_name").Text(); server != "" || tool == "" {
			d.callMCP(server, tool, d.Input)
			d.alias(cursorMCP.prefix + tool)
		} else {
			d.Tool, d.mcp = cursorMCP.prefix+tool, &cursorMCP
		}
	default:
		if strings.HasPrefix(d.Tool, cursorMCP.prefix) && !cursorNamesServerLater(payload, env) {
			d.mcp = &cursorMCP
		}
	}
	if d.stage == noTool && (d.Tool != "" || d.err != nil) {
		d.stage = beforeTool
	}
	if d.Tool == "Write" {
		d.alias("Edit") // an edit arrives as the whole new file
	}
	return d
}

// cursorNamesServerLater reports whether the gate will see the same call again
// at beforeMCPExecution, the one event that names the server.
func cursorNamesServerLater(payload *call.Value, env Environment) bool {
	names := []string{"~/.cursor/hooks.json"}
	for root := range payload.Get("workspace_roots").Items() {
		names = append(names, call.SlashPath(root.Text())+"/.cursor/hooks.json")
		break
	}
	for _, file := range readSettings(env, "", names) {
		for entry := range file.Get("hooks").Get("beforeMCPExecution").Items() {
			command := entry.Get("command").Text()
			if strings.Contains(command, "intutic-gate") && strings.Contains(command, " check") && entry.Get("matcher").Text() == "" {
				return true
			}
		}
	}
	return false
}

// only returns an object with just one of the payload's members.
func only(payload *call.Value, key string) *call.Value {
	if member := payload.Get(key); member != nil {
		return call.NewObject(*member)
	}
	return nil
}

func (cursor) outcome(payload *call.Value, shell bool) call.Outcome {
	if eventName(payload) == "postToolUseFailure" {
		return failed(payload.Get("error_message"))
	}
	output := payload.Get("tool_output", "output", "result_json")
	var code *call.Value
	// The "output" of afterShellExecution is the command's own text.
	if shell && has(payload, "tool_output") {
		result, _ := call.ParseLenient([]byte(outputOf(output))) // without it, the end is unknown
		code = result.Get("exitCode")
	}
	return exitedOr(code, returned(output, shell))
}

func (cursor) answer(v call.Verdict) Answer {
	if v.Allowed() {
		// With failClosed, silence is a failure. This does not skip Cursor's own approval.
		return Answer{Stdout: []byte(`{"permission":"allow"}` + "\n")}
	}
	return hookAnswer(v)
}
