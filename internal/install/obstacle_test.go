package install

import (
	"path"
	"strings"
	"testing"
)

func TestInstallSaysWhatKeepsAnEntryFromRunning(t *testing.T) {
	for _, c := range []struct {
		harness          Harness
		file, text, want string
	}{
		{claude(), "home/.claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{claude(), "home/.claude/settings.json", `{"disableAllHooks": false}`, ""},
		{claude(), "project/.claude/settings.local.json", `{"disableAllHooks": true}`, "settings.local.json"},
		{claude(), "system/etc/claude-code/managed-settings.json", `{"allowManagedHooksOnly": true}`, "allowManagedHooksOnly"},
		{claude(), "home/.claude/settings.json", "\ufeff{}", ""},
		{claude(), "home/.claude/settings.json", "{} // mine", "comments"},
		{claude(), "home/.claude/settings.json", `{"url": "https://example.com"}`, ""},
		{claude(), "home/.claude/settings.json", `{"a": [1,]}`, "trailing commas"},
		{claude(), "home/.claude/settings.json", `{"hooks": {"PermissionRequest": [{"hooks": [{"timeout": "5"}]}]}}`, "timeout"},
		{codex(), "home/.codex/hooks.json", "\ufeff{}", "byte order mark"},
		{codex(), "home/.codex/hooks.json", `{"$schema": "x"}`, "$schema"},
		{codex(), "home/.codex/config.toml", "[features]\nhooks = false\n", "features.hooks"},
		{gemini(), "home/.gemini/settings.json", "{} // mine", ""},
		{gemini(), "project/.gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{gemini(), "home/.gemini/settings.json", `{"hooksConfig": {"disabled": ["/opt/bin/intutic-gate check || exit 2"]}}`, "hooksConfig.disabled"},
		{copilot(), "home/.copilot/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{vscode(), "project/.vscode/settings.json", `{"chat.useHooks": false, /* for now */}`, "chat.useHooks"},
	} {
		m := newMachine(t)
		save(t, path.Dir(m.Home)+"/"+c.file, c.text)
		change := apply(t, c.harness.Install(m, User), Added)
		if change.Obstructed != (c.want != "") || !strings.Contains(strings.Join(change.Notes, " "), c.want) {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.text, change.Notes, c.want)
		}
	}
}

func TestGeminiTrustsByTheLongestListedPath(t *testing.T) {
	m := newMachine(t)
	rule := func(folder, level string) string { return quoteJSON(folder) + ":" + quoteJSON(level) }
	for rules, want := range map[string]string{
		"":                                   "will ask",
		rule(m.Project+"-2", "TRUST_FOLDER"): "will ask",
		rule(m.Project, "TRUST_FOLDER"):      "trusted",
		rule(m.Home, "TRUST_PARENT"):         "trusted",
		rule(m.Project, "DO_NOT_TRUST") + "," + rule(path.Dir(m.Home), "TRUST_FOLDER"): "distrusted",
	} {
		save(t, m.Home+"/.gemini/trustedFolders.json", "{"+rules+"}")
		got := "trusted"
		if o, willAsk := gemini().Distrust(m, User); willAsk {
			got = "will ask"
		} else if o != nil {
			got = "distrusted"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", rules, got, want)
		}
	}
}
