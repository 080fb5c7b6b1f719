package experiment

import (
	"embed"
	"fmt"
	"strings"

	"intutic-gate/internal/policy"
)

//go:embed builtin/*.yaml
var builtInFiles embed.FS

// BuiltInNames lists the built-in experiments. They need only the gate, and suit any agent.
func BuiltInNames() (names []string) {
	entries, _ := builtInFiles.ReadDir("builtin") // it is in the binary
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// BuiltIn returns a built-in experiment, which has no Agent or Verify of its own, and its text.
func BuiltIn(name string, overrides Overrides) (*Experiment, string, error) {
	text, err := builtInFiles.ReadFile("builtin/" + name + ".yaml")
	if err != nil {
		return nil, "", fmt.Errorf("there is no built-in experiment %.70q; %s", name, suggestBuiltIn(name))
	}
	e, err := parse(name, string(text), overrides, false)
	return e, string(text), err
}

func suggestBuiltIn(name string) string {
	if nearest := policy.Nearest(name, BuiltInNames()); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "`intutic-gate chaos list` shows those"
}
