package install

import (
	"slices"
	"time"
)

func gemini() Harness {
	return Harness{
		Name: "gemini", Title: "Gemini CLI", programs: []string{"gemini"},
		traces:       func(m Machine) []string { return []string{geminiFolder(m)} },
		userFiles:    func(m Machine) []string { return []string{geminiFolder(m) + "/settings.json"} },
		projectFiles: func(m Machine) []string { return m.inProject(".gemini/settings.json") },
		format: hookList{
			events: []string{"BeforeTool"}, grouped: true, commandKeys: []string{"command"},
			timeoutKey: "timeout", timeoutUnit: time.Millisecond, reads: leniency{comments: true},
			fields: func(t target) []field {
				return []field{textField("type", "command"), textField("command", t.guardedCommand())}
			},
		},
		obstacles: geminiObstacles,
		nextStep:  func(Scope) string { return "Gemini CLI runs hooks only in folders that you have trusted." },
		probe:     `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":%s},"cwd":%s}`,
	}
}

func geminiFolder(m Machine) string { return m.folder("GEMINI_CLI_HOME", ".") + "/.gemini" }

func geminiObstacles(m Machine) []Obstacle {
	files := slices.Concat([]string{geminiFolder(m) + "/settings.json"}, m.inProject(".gemini/settings.json"),
		m.inSystem("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json", "C:/ProgramData/gemini-cli/settings.json"))
	found := switchedOff(files, "false", "hooksConfig", "enabled")
	for _, file := range files {
		// The list holds a hook's name, or its command if it has none.
		for disabled := range readSettings(file).Get("hooksConfig").Get("disabled").Items() {
			if _, ours := gateIn(disabled.Text()); ours || disabled.Text() == gateName {
				found = append(found, Obstacle{"hooksConfig.disabled lists the gate in " + file, "take it off that list"})
			}
		}
	}
	return found
}
