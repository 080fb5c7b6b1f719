package install

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"intutic-gate/internal/call"
)

// opencodePlugin stands in for the command hooks that OpenCode lacks.
//
//go:embed opencode.js
var opencodePlugin string

func opencode() Harness {
	const file = "plugins/" + gateName + ".js"
	folder := func(m Machine) string { return m.folder("XDG_CONFIG_HOME", ".config") + "/opencode" }
	return Harness{
		Name: "opencode", Title: "OpenCode", programs: []string{"opencode"},
		traces:       func(m Machine) []string { return []string{folder(m), m.Home + "/.opencode"} },
		userFiles:    func(m Machine) []string { return []string{folder(m) + "/" + file} },
		projectFiles: func(m Machine) []string { return m.inProject(".opencode/" + file) },
		format: script{
			text: func(t target) string {
				return strings.NewReplacer("\r\n", "\n", "GATE", quoteJSON(t.program()),
					"TIMEOUT", strconv.FormatInt(t.timeout().Milliseconds(), 10)).Replace(opencodePlugin)
			},
			program: func(text string) string {
				program, _ := call.Parse([]byte(between(text, "const gate = ", `";`) + `"`))
				return program.Text()
			},
			command: func(t target) []string { return []string{t.program(), "check"} },
		},
		obstacles: func(m Machine) []Obstacle {
			if slices.Contains([]string{"1", "true"}, strings.ToLower(m.Getenv("OPENCODE_PURE"))) {
				return []Obstacle{{"OPENCODE_PURE is set, so OpenCode loads no plugin", "unset it"}}
			}
			return nil
		},
		probe: `{"hook_event_name":"tool.execute.before","input":{"tool":"bash"},"output":{"args":{"command":%s}},"cwd":%s}`,
	}
}
