package install

import (
	"time"

	"intutic-gate/internal/place"
)

func cursor() Harness {
	const file = ".cursor/hooks.json"
	return Harness{
		Name: "cursor", Title: "Cursor", programs: []string{"cursor", "cursor-agent"},
		traces:       func(m Machine) []string { return []string{m.Home + "/.cursor"} },
		userFiles:    func(m Machine) []string { return []string{m.Home + "/" + file} },
		projectFiles: func(m Machine) []string { return m.inProject(file) },
		format: hookList{
			// Only the second names an MCP tool's server.
			events: []string{"preToolUse", "beforeMCPExecution"}, afterEvents: []string{"postToolUse", "postToolUseFailure"},
			versioned: true, commandKeys: []string{"command"}, failClosed: field{"failClosed", "true"},
			timeoutKey: "timeout", timeoutUnit: time.Second, reads: leniency{bom: true, comments: true, trailingCommas: true},
			fields: func(t target) []field { return []field{textField("command", t.command())} },
		},
		obstacles: func(m Machine) []Obstacle {
			var found []Obstacle
			for _, hooks := range append(m.inProject(file), m.Home+"/"+file) {
				if place.LocalDisk().IsLink(hooks) {
					found = append(found, Obstacle{hooks + " is a symbolic link, which Cursor is reported to skip", "replace the link with a copy of the file"})
				}
			}
			return found
		},
		probe: `{"hook_event_name":"preToolUse","cursor_version":"probe","tool_name":"Shell","tool_input":{"command":%s},"cwd":%s}`,
	}
}
