package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"intutic-gate/internal/place"
)

func codex() Harness {
	return Harness{
		Name: "codex", Title: "Codex", programs: []string{"codex"},
		traces:       func(m Machine) []string { return []string{codexHome(m)} },
		userFiles:    func(m Machine) []string { return []string{codexHome(m) + "/hooks.json"} },
		projectFiles: func(m Machine) []string { return m.inProject(".codex/hooks.json") },
		format:       claudeHooks(leniency{onlyKeys: []string{"hooks", "description"}, needsNumbers: []string{"/hooks"}}, "PostToolUse"),
		obstacles:    codexObstacles,
		nextStep: func(scope Scope) string {
			return "Codex ignores these hooks until you trust them: start codex" + when(scope == Project, " in the project, trust the project") +
				", type /hooks and approve both."
		},
		probe: `{"hook_event_name":"PreToolUse","turn_id":"probe","tool_name":"Bash","tool_input":{"command":%s},"cwd":%s}`,
	}
}

func codexHome(m Machine) string { return m.folder("CODEX_HOME", ".codex") }

type codexConfig struct {
	Features struct {
		Hooks      *bool `toml:"hooks"`
		CodexHooks *bool `toml:"codex_hooks"`
	} `toml:"features"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func readCodexConfig(file string) codexConfig {
	var config codexConfig
	text, _ := place.LocalDisk().ReadFile(file, maxFile)
	_ = toml.Unmarshal([]byte(text), &config) // Codex does not start with a broken file
	return config
}

func codexObstacles(m Machine) []Obstacle {
	var found []Obstacle
	for _, file := range append([]string{codexHome(m) + "/config.toml"}, m.inProject(".codex/config.toml")...) {
		features := readCodexConfig(file).Features
		name, on := "features.hooks", features.Hooks
		if on == nil {
			name, on = "features.codex_hooks", features.CodexHooks
		}
		if on != nil {
			if found = nil; !*on {
				found = []Obstacle{settingObstacle(file, name, "false")}
			}
		}
	}
	return found
}

// CodexKeys returns the names that Codex may keep the entry's trust under.
func (e Entry) CodexKeys() []string {
	var group, index int
	_, _ = fmt.Sscanf(strings.TrimPrefix(e.pointer, "/hooks/PreToolUse/"), "%d/hooks/%d", &group, &index)
	disk, at := place.LocalDisk(), strings.LastIndexByte(e.File, '/')
	var keys []string
	for _, file := range []string{e.File, disk.Real(e.File[:at]) + e.File[at:], disk.Real(e.File)} {
		keys = append(keys, fmt.Sprintf("%s:pre_tool_use:%d:%d", file, group, index))
	}
	return keys
}

// EverTrustedByCodex reports whether a hook at the entry's place has been
// approved. Only Codex can tell whether that was this very entry.
func (e Entry) EverTrustedByCodex(m Machine) bool {
	keys := e.CodexKeys()
	for key, state := range readCodexConfig(codexHome(m) + "/config.toml").Hooks.State {
		if state.TrustedHash != "" && slices.Contains(keys, strings.ReplaceAll(key, `\`, "/")) {
			return true
		}
	}
	return false
}
