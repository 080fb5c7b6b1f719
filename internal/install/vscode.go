package install

import "slices"

// vscode reads Copilot CLI's hook files, so the two share one entry.
func vscode() Harness {
	return Harness{
		Name: "vscode", Title: "VS Code", programs: []string{"code", "code-insiders"},
		traces: func(m Machine) []string {
			return append(vscodeSettings(m), m.Home+"/.vscode/extensions", m.Home+"/.vscode-server", m.Home+"/.vscode-insiders")
		},
		userFiles:    func(m Machine) []string { return []string{m.Home + "/.copilot/" + copilotFile} },
		projectFiles: copilot().projectFiles,
		format:       copilotHooks(),
		obstacles: func(m Machine) []Obstacle {
			return switchedOff(slices.Concat(vscodeSettings(m), m.inProject(".vscode/settings.json")), "false", "chat.useHooks")
		},
		probe: `{"hook_event_name":"PreToolUse","timestamp":"","tool_use_id":"probe","tool_name":"run_in_terminal","tool_input":{"command":%s},"cwd":%s}`,
	}
}

func vscodeSettings(m Machine) []string { return m.inAppData("Code/User/settings.json") }
