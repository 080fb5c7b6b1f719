package harness

import (
	"strings"

	"intutic-gate/internal/call"
)

// opencode is OpenCode, through the plugin that install writes.
type opencode struct{}

var opencodeMCP = mcpNaming{
	separator: "_",
	builtIn: []string{
		"apply_patch", "plan_enter", "plan_exit", "lsp_diagnostics", "lsp_hover", "task_status", "repo_clone", "repo_overview",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
	},
	settings: []string{
		"$OPENCODE_CONFIG", "$XDG_CONFIG_HOME/opencode/opencode.json", "$XDG_CONFIG_HOME/opencode/opencode.jsonc",
		"~/.config/opencode/config.json", "~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc",
		"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
	},
}

func (opencode) recognises(payload *call.Value) bool {
	return strings.HasPrefix(eventName(payload), "tool.execute.")
}

func (opencode) decode(payload *call.Value, _ Environment) draft {
	input, dir := payload.Get("input"), payload.Get("cwd").Text()
	d := draft{mcp: &opencodeMCP, Call: call.Call{
		Harness:   "opencode",
		Tool:      input.Get("tool").Text(),
		Input:     payload.Get("output").Get("args"),
		Dir:       dir,
		StartDir:  dir,
		SessionID: input.Get("sessionID").Text(),
		UseID:     input.Get("callID").Text(),
	}}
	if d.stage = stageOf(eventName(payload), d.Tool); d.stage == afterTool {
		d.Input = input.Get("args")
	}
	return d
}

func (opencode) outcome(payload *call.Value, shell bool) call.Outcome {
	result := payload.Get("output")
	exit := result.Get("metadata").Get("exit")
	if text := result.Get("output"); text != nil {
		result = text
	}
	return exitedOr(exit, returned(result, shell))
}

func (opencode) answer(v call.Verdict) Answer { return hookAnswer(v) }
