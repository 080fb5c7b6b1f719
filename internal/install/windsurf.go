package install

import (
	"slices"

	"intutic-gate/internal/place"
)

func windsurf() Harness {
	exists := place.LocalDisk().Exists
	return Harness{
		Name: "windsurf", Title: "Windsurf", programs: []string{"windsurf"},
		traces: func(m Machine) []string {
			if usesWindsurfInJetBrains(m) {
				return []string{m.Home + "/.codeium"}
			}
			return []string{m.Home + "/.codeium/windsurf"}
		},
		userFiles: func(m Machine) []string {
			files := []string{m.Home + "/.codeium/windsurf/hooks.json"}
			if usesWindsurfInJetBrains(m) {
				files = append(files, m.Home+"/.codeium/hooks.json")
			}
			return files
		},
		projectFiles: func(m Machine) []string {
			// Newer releases read .devin/hooks.json instead, where there is one.
			return append(m.inProject(".windsurf/hooks.json"), slices.DeleteFunc(m.inProject(".devin/hooks.json"), func(file string) bool { return !exists(file) })...)
		},
		format: hookList{
			events:      []string{"pre_run_command", "pre_write_code", "pre_read_code", "pre_mcp_tool_use"},
			afterEvents: []string{"post_run_command"}, commandKeys: []string{"command"},
			reads: leniency{bom: true, comments: true, trailingCommas: true},
			fields: func(t target) []field {
				return []field{textField("command", t.guardedCommand()), {"show_output", "true"}}
			},
		},
		probe: `{"agent_action_name":"pre_run_command","tool_info":{"command_line":%s,"cwd":%s}}`,
	}
}

// usesWindsurfInJetBrains reports whether the plugin, which has a hook file of its own, may be in use.
func usesWindsurfInJetBrains(m Machine) bool {
	return slices.ContainsFunc(append(m.inAppData("JetBrains"), m.Home+"/.codeium/hooks.json"), place.LocalDisk().Exists)
}
