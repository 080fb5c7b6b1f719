package install

import (
	"strings"
	"testing"
	"time"
)

const theirHook = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint --all"}]}`

// savedSettings are files as people save them.
func savedSettings() []string {
	return []string{
		"", "\n", "{}", "{ }\n", "{\n}\n", "\ufeff{}\r\n", `{"hooks":{}}`, `{"hooks": {"PreToolUse": []}}`,
		`{"z":1,"a":[1.50,1e3,12345678901234567890],"é":"\u00e9 <&>"}`,
		"{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		"// head\n{\n  /* why */\n  \"model\": \"opus\" // which\n  // last\n}\n// foot",
		"{\n  \"model\": \"opus\",\n}\n",
		"{ // nothing yet\n}",
		"{\n    \"hooks\": {\n        \"PreToolUse\": [\n            " + theirHook + ", // ours\n        ],\n        \"Stop\": []\n    },\n\n    \"env\": {}\n}",
		`{"hooks":{"PostToolUse":[` + theirHook + `]}}`,
		`{"permissions": {"allow": ["Bash(intutic-gate explain:*)"]}}`,
	}
}

// onlyInserts reports whether after is before with text put in.
func onlyInserts(before, after string) bool {
	for i := range len(before) {
		at := strings.IndexByte(after, before[i])
		if at < 0 {
			return false
		}
		after = after[at+1:]
	}
	return true
}

func TestInstallOnlyInsertsAndUninstallRestoresEveryByte(t *testing.T) {
	m := newMachine(t)
	file := m.Home + "/.claude/settings.json"
	for _, text := range savedSettings() {
		save(t, file, text)
		apply(t, claude().Install(m, User), Added)
		installed := load(t, file)
		if !onlyInserts(text, installed) || strings.Contains(text, "\r\n") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
			t.Errorf("%q became %q", text, installed)
		}
		apply(t, claude().Install(m, User), Unchanged)
		if apply(t, claude().Uninstall(m, User), Removed); load(t, file) != text {
			t.Errorf("%q came back as %q", text, load(t, file))
		}
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	m := newMachine(t)
	file := apply(t, claude().Install(m, User), Added).File
	edited := strings.Replace(load(t, file), "{\n", "{\n  \"model\": \"opus\",\n", 1)
	save(t, file, strings.Replace(edited, "\"hooks\": [\n", "\"hooks\": [\n          {\"command\": \"lint\"},\n", 1))
	apply(t, claude().Uninstall(m, User), Removed)
	const want = `{"model":"opus","hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}]}}`
	if got := string(readSettings(file).AppendJSON(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	m := newMachine(t)
	file := m.Home + "/.claude/settings.json"
	for text, cause := range map[string]string{
		"{\n  \"model\": opus\n}":           "line 2",
		`{"model": "opus"`:                  "not valid JSON",
		"[]":                                "not a JSON object",
		"\xff\xfe{\x00}\x00":                "not UTF-8",
		`{"hooks": []}`:                     `"hooks" is not an object`,
		`{"hooks": {"PostToolUse": {}}}`:    `"PostToolUse" is not a list`,
		"{\"hooks\": {},\n\"hooks\": {}}":   `line 2: "hooks" appears twice`,
		"{}" + strings.Repeat(" ", maxFile): "larger than 1 MiB",
	} {
		save(t, file, text)
		if c := apply(t, claude().Install(m, User), Failed); !strings.Contains(c.Error, cause) || load(t, file) != text {
			t.Errorf("%.40q: got %q, want %q and no change", text, c.Error, cause)
		}
	}
}

func TestAFlawedEntryIsNamedAndRepaired(t *testing.T) {
	m := newMachine(t)
	file := apply(t, claude().Install(m, User), Added).File
	sound := load(t, file)
	for _, c := range []struct{ old, replacement, flaw string }{
		{`"timeout": 10`, `"timeout": "10"`, "timeout"},
		{`"timeout": 10`, `"timeout": 2`, "at least 10"},
		{`"timeout": 10`, `"timeout": 10, "async": true`, "async"},
		{`"onFailure": "block",`, ``, "onFailure"},
		{`"hooks": [`, `"matcher": "Bash", "hooks": [`, "matcher"},
		{`gate check`, `gate check --enforce=false`, "command"},
		{`"PreToolUse"`, `"Stop"`, "missing under PreToolUse"},
	} {
		save(t, file, strings.Replace(sound, c.old, c.replacement, 1))
		if e := claude().Entries(m, User)[0]; !strings.Contains(e.Flaw, c.flaw) || e.Command != nil {
			t.Errorf("with %s: got %+v, want a flaw about %s", c.replacement, e, c.flaw)
		}
		apply(t, claude().Install(m, User), Updated)
		if e := claude().Entries(m, User)[0]; e.Flaw != "" {
			t.Errorf("with %s: still %s", c.replacement, e.Flaw)
		}
	}

	// A longer time-out is the person's choice, and a change would cost Codex's trust.
	save(t, file, strings.ReplaceAll(sound, `"timeout": 10`, `"timeout": 60`))
	apply(t, claude().Install(m, User), Unchanged)
	m.Binary = "/moved/intutic-gate"
	if apply(t, claude().Install(m, User), Updated); strings.Contains(load(t, file), "/opt/bin") {
		t.Error("the old binary is still named")
	}
}

func TestOnlyALineThatJustRunsCheckIsOurs(t *testing.T) {
	for line, want := range map[string]bool{
		"intutic-gate check": true, `"$HOME/go/bin/intutic-gate" check --harness x`: true, "/x/gate check # intutic-gate": true,
		"intutic-gate check && lint": false, "tee log | intutic-gate check": false, "intutic-gate log": false,
		"my-intutic-gate check": false, "cargo check": false, "echo intutic-gate check": false,
	} {
		if _, ours := gateIn(line); ours != want {
			t.Errorf("%s: ours is %v", line, ours)
		}
	}
}

func TestTheDiffHidesCredentials(t *testing.T) {
	m := newMachine(t)
	token := "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	save(t, m.Home+"/.claude/settings.json", `{"env": {"GITHUB_TOKEN": "`+token+`"}}`)
	if diff := claude().Install(m, User)[0].Diff; strings.Contains(diff, token) || !strings.Contains(diff, "GITHUB_TOKEN") {
		t.Errorf("the diff is %s", diff)
	}
}

func FuzzAddAndRemove(f *testing.F) {
	for _, text := range savedSettings() {
		f.Add(text)
	}
	f.Add(`{"hooks":{"PreToolUse":[{"command":"intutic-gate check"},{"matcher":"x","hooks":[/*a*/{"command":"intutic-gate check"}]}]}}`)
	t0 := target{Machine: Machine{Binary: "/bin/intutic-gate", Deadline: time.Second}, scope: User}
	f.Fuzz(func(t *testing.T, text string) {
		for _, h := range []Harness{claude(), cursor()} {
			added, err := h.format.add(text, t0)
			if err != nil {
				continue
			}
			if again, err := h.format.add(added, t0); again != added || err != nil {
				t.Fatalf("%q is not stable: %q (%v)", added, again, err)
			}
			if old, _ := h.format.read(text, t0); old == nil && strings.Trim(text, whitespace+byteOrderMark) != "" && !onlyInserts(text, added) {
				t.Fatalf("%q lost text: %q", text, added)
			}
			removed, err := h.format.remove(added)
			if entry, readErr := h.format.read(removed, t0); entry != nil || err != nil || readErr != nil {
				t.Fatalf("%q is not clean: %q (%v, %v)", added, removed, err, readErr)
			}
		}
	})
}
