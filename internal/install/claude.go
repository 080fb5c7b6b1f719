package install

import (
	"slices"
	"time"
)

func claude() Harness {
	folder := func(m Machine) string { return m.folder("CLAUDE_CONFIG_DIR", ".claude") }
	return Harness{
		Name: "claude", Title: "Claude Code", programs: []string{"claude"},
		traces:         func(m Machine) []string { return []string{folder(m)} },
		userFiles:      func(m Machine) []string { return []string{folder(m) + "/settings.json"} },
		projectFiles:   func(m Machine) []string { return m.inProject(".claude/settings.json") },
		format:         claudeHooks(leniency{bom: true, needsNumbers: []string{"/hooks/PreToolUse", "/hooks/PermissionRequest"}}, "PostToolUse", "PostToolUseFailure"),
		posixOnWindows: true,
		obstacles:      func(m Machine) []Obstacle { return claudeObstacles(m, folder(m)) },
		probe:          `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%s},"cwd":%s}`,
	}
}

// claudeHooks is Claude Code's format, which Codex shares.
func claudeHooks(reads leniency, afterEvents ...string) hookList {
	return hookList{
		events: []string{"PreToolUse"}, afterEvents: afterEvents, grouped: true, commandKeys: []string{"command"},
		timeoutKey: "timeout", timeoutUnit: time.Second, failClosed: textField("onFailure", "block"), reads: reads,
		fields: func(t target) []field {
			return []field{textField("type", "command"), textField("command", t.command())}
		},
	}
}

func claudeObstacles(m Machine, folder string) []Obstacle {
	managed := m.inSystem("/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json",
		"C:/Program Files/ClaudeCode/managed-settings.json")
	files := slices.Concat([]string{folder + "/settings.json"}, m.inProject(".claude/settings.json", ".claude/settings.local.json"), managed)
	return slices.Concat(
		switchedOff(files, "true", "disableAllHooks"),
		switchedOff(managed, "true", "allowManagedHooksOnly"),
		switchedOff(files, `"1"`, "env", "INTUTIC_GUARD_DISABLE"),
	)
}
