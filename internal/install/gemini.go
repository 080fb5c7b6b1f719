package install

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"time"

	"intutic-gate/internal/place"
)

func gemini() Harness {
	return Harness{
		Name: "gemini", Title: "Gemini CLI", programs: []string{"gemini"},
		traces:       func(m Machine) []string { return []string{geminiFolder(m)} },
		userFiles:    func(m Machine) []string { return []string{geminiFolder(m) + "/settings.json"} },
		projectFiles: func(m Machine) []string { return m.inProject(".gemini/settings.json") },
		format: hookList{
			events: []string{"BeforeTool"}, afterEvents: []string{"AfterTool"}, grouped: true, commandKeys: []string{"command"},
			timeoutKey: "timeout", timeoutUnit: time.Millisecond, reads: leniency{comments: true},
			fields: func(t target) []field {
				return []field{textField("type", "command"), textField("command", t.guardedCommand())}
			},
		},
		obstacles: geminiObstacles,
		distrust:  geminiDistrust,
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

// geminiDistrust follows Gemini CLI: the longest listed path that covers the project decides.
func geminiDistrust(m Machine, _ Scope) (o *Obstacle, willAsk bool) {
	if m.Getenv("GEMINI_RESTRICTED_MODE") == "true" || m.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "false" {
		return &Obstacle{"a variable makes Gemini CLI distrust every folder, and so load no hook", "unset GEMINI_RESTRICTED_MODE and GEMINI_CLI_TRUST_WORKSPACE"}, false
	}
	neverAsks := switchedOff([]string{geminiFolder(m) + "/settings.json"}, "false", "security", "folderTrust", "enabled") != nil
	if neverAsks || m.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return nil, false
	}
	disk, longest, level := place.LocalDisk(), "", ""
	for rule := range readSettings(cmp.Or(m.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), geminiFolder(m)+"/trustedFolders.json")).Items() {
		folder := filepath.ToSlash(rule.Name())
		if rule.Text() == "TRUST_PARENT" {
			folder = path.Dir(folder)
		}
		if len(rule.Name()) > len(longest) && place.Within(disk.Real(m.Project), disk.Real(folder)) {
			longest, level = rule.Name(), rule.Text()
		}
	}
	if level == "TRUST_FOLDER" || level == "TRUST_PARENT" {
		return nil, false
	}
	return &Obstacle{"Gemini CLI does not trust " + m.Project + ", so it loads no hook there", "start gemini there and trust the folder (/permissions)"}, level == ""
}
