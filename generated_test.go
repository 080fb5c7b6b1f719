package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/secrets"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	files := map[string]string{"docs/rules.md": ruleReference()}
	for shell, extension := range map[string]string{"bash": "bash", "zsh": "zsh", "fish": "fish", "powershell": "ps1"} {
		script, err := command(t, "intutic-gate", "completion", shell).Output()
		if err != nil {
			t.Fatal(err)
		}
		files["completions/intutic-gate."+extension] = string(script)
	}
	for name, want := range files {
		if *update {
			if err := os.WriteFile(name, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(name); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is out of date; run go generate", name)
		}
	}
}

func ruleReference() string {
	var page strings.Builder
	page.WriteString("<!-- Generated from the rules by `go generate`. Do not edit. -->\n\n# Rule reference\n\n" +
		"Every built-in rule blocks with the code `BUILT_IN_RULE`. [Protection](protection.md) says where the lines lie, and\n" +
		"[Policy](policy.md) how to change a rule's level or make an exception.\n")
	code := func(text string) string {
		if text == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	family := ""
	for _, rule := range builtin.Rules() {
		if name, _, _ := strings.Cut(rule.ID, "."); name != family {
			family = name
			fmt.Fprintf(&page, "\n## %s\n\n| Rule | Refuses a call that | Refused | Allowed |\n|---|---|---|---|\n", family)
		}
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", code(rule.ID), rule.Summary(), code(rule.Refuses), code(rule.Allows))
	}
	list := func(title string, names []string) {
		slices.Sort(names)
		fmt.Fprintf(&page, "\n## %s (%d)\n\n`%s`\n", title, len(names), strings.Join(names, "`, `"))
	}
	var shapes []string
	for _, shape := range secrets.Shapes() {
		shapes = append(shapes, shape.ID)
	}
	list("Credential shapes", shapes)
	list("Program names whose effects are known", effects.KnownPrograms())
	return page.String()
}
