package install

import (
	"path/filepath"
	"slices"
	"time"

	"intutic-gate/internal/place"
)

// copilotFile is a file of our own, in a folder of which every file is read.
const copilotFile = "hooks/" + gateName + ".json"

func copilot() Harness {
	return Harness{
		Name: "copilot", Title: "Copilot CLI", programs: []string{"copilot"},
		traces:       func(m Machine) []string { return []string{copilotHome(m)} },
		userFiles:    func(m Machine) []string { return []string{copilotHome(m) + "/" + copilotFile} },
		projectFiles: func(m Machine) []string { return m.inProject(".github/" + copilotFile) },
		format:       copilotHooks(),
		obstacles: func(m Machine) []Obstacle {
			files := slices.Concat([]string{copilotHome(m) + "/config.json", copilotHome(m) + "/settings.json"},
				m.inProject(".github/copilot/settings.json", ".github/copilot/settings.local.json"))
			found := switchedOff(files, "true", "disableAllHooks")
			for _, own := range append(m.inProject(".github/"+copilotFile), copilotHome(m)+"/"+copilotFile) {
				found = append(found, switchedOff([]string{own}, "true", "disableAllHooks")...)
			}
			return found
		},
		distrust: copilotDistrust,
		nextStep: func(scope Scope) string {
			return when(scope == Project, "Copilot CLI runs a project's hooks only once the folder is trusted.")
		},
		probe: `{"toolName":"bash","toolArgs":{"command":%s},"cwd":%s}`,
	}
}

func copilotHome(m Machine) string { return m.folder("COPILOT_HOME", ".copilot") }

func copilotDistrust(m Machine, scope Scope) (o *Obstacle, willAsk bool) {
	if scope == User {
		return nil, false
	}
	disk := place.LocalDisk()
	for folder := range readSettings(copilotHome(m)+"/config.json").Get("trustedFolders", "trusted_folders").Items() {
		if place.Within(disk.Real(m.Project), disk.Real(filepath.ToSlash(folder.Text()))) {
			return nil, false
		}
	}
	// A headless run does not ask.
	return &Obstacle{"Copilot CLI does not trust " + m.Project + ", so it skips the project's hooks", "start copilot there and trust the folder for future sessions"}, false
}

// copilotHooks is Copilot CLI's format, which VS Code reads too. It has a key for each shell.
func copilotHooks() hookList {
	return hookList{
		events: []string{"preToolUse"}, afterEvents: []string{"postToolUse", "postToolUseFailure"},
		versioned: true, commandKeys: []string{"bash", "powershell", "command"},
		timeoutKey: "timeoutSec", timeoutUnit: time.Second,
		fields: func(t target) []field {
			fields := []field{textField("type", "command")}
			if t.scope == Project || !t.Windows {
				// The model is never shown stderr.
				const missing = `{"permissionDecision":"deny","permissionDecisionReason":"` + notInstalled + `"}`
				t.powerShell = false
				fields = append(fields, textField("bash", t.line(" || exit 2", missing)))
			}
			if t.scope == Project || t.Windows {
				fields = append(fields, textField("powershell", t.powerShellLine()))
			}
			return fields
		},
	}
}
