package install

import (
	"path"
	"strings"
	"time"

	"intutic-gate/internal/shell"
)

// clineTimeout is fixed in the extension.
const clineTimeout = 30 * time.Second

func cline() Harness {
	name := func(m Machine) string { return "PreToolUse" + when(m.Windows, ".ps1") }
	return Harness{
		Name: "cline", Title: "Cline", programs: []string{"cline"}, RefusesInJSON: true,
		traces:       func(m Machine) []string { return []string{m.Home + "/Documents/Cline", m.Home + "/.cline"} },
		userFiles:    func(m Machine) []string { return []string{m.Home + "/Documents/Cline/Hooks/" + name(m)} },
		projectFiles: func(m Machine) []string { return m.inProject(".clinerules/hooks/" + name(m)) },
		afterFile:    func(file string) string { return path.Dir(file) + "/Post" + strings.TrimPrefix(path.Base(file), "Pre") },
		format: script{text: clineScript, program: clineProgram, command: func(t target) []string {
			if t.Windows {
				return []string{"powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", t.file}
			}
			return []string{t.file}
		}},
		obstacles: func(m Machine) []Obstacle {
			if m.Deadline >= clineTimeout {
				return []Obstacle{{"deadline-ms is past the 30 seconds after which Cline runs the call", "lower it"}}
			}
			return nil
		},
		probe: `{"hookName":"PreToolUse","preToolUse":{"toolName":"execute_command","parameters":{"command":%s}},"workspaceRoots":[%s]}`,
	}
}

// clineScript always exits 0 with an answer: on any other status Cline runs the call.
func clineScript(t target) string {
	failed := `'{"cancel":true,"errorMessage":"[Intutic Governance] BLOCKED: intutic-gate is not installed, or gave no verdict. ` +
		`Ask the user to install it and run intutic-gate doctor."}'`
	if t.afterTool {
		failed = `''`
	}
	if t.Windows {
		return "# " + scriptMark + "\n" +
			"$gate = " + quotePowerShell(t.program()) + "\n" +
			"try { $answer = & $gate check; $failed = $LASTEXITCODE -ne 0 } catch { $failed = $true }\n" +
			"if ($failed) { " + failed + " } else { $answer }\n" +
			"exit 0\n"
	}
	return "#!/bin/sh\n# " + scriptMark + "\n" +
		"gate=" + shell.Quote(t.program()) + "\n" +
		`answer=$("$gate" check) || answer=` + failed + "\n" +
		`printf '%s' "$answer"` + "\n"
}

func clineProgram(text string) string {
	if isScript(text) {
		return unquote(between(text, "\ngate=", "\nanswer="))
	}
	return unescapePowerShell(between(strings.ReplaceAll(text, "\r", ""), "\n$gate = '", "'\n"))
}
