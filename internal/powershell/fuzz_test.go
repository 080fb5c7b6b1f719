package powershell_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/powershell"
)

// A translation that did not parse would hide the rest of the code, or get it refused.
func FuzzTranslationsAreBash(f *testing.F) {
	for _, c := range readCases(f, "powershell") {
		f.Add(c.command)
		if line, isCmd := strings.CutPrefix(c.command, "cmd /c "); isCmd {
			f.Add(strings.Trim(line, `"`))
		}
	}
	f.Fuzz(func(t *testing.T, code string) {
		if !utf8.ValidString(code) {
			t.Skip("calls and files are made valid before they are read")
		}
		wantBash(t, code)
	})
}

func TestEveryPartOfACaseTranslatesToBash(t *testing.T) {
	t.Parallel()
	for _, c := range readCases(t, "powershell") {
		for cut := range c.command {
			wantBash(t, c.command[:cut])
			wantBash(t, c.command[cut:])
		}
	}
}

func wantBash(t *testing.T, code string) {
	t.Helper()
	fromPowerShell, _, _ := powershell.Translate(code, []string{"-Path", "a"})
	fromCmd, _ := powershell.TranslateCmd(code)
	for _, bash := range []string{fromPowerShell, fromCmd} {
		if _, err := syntax.NewParser().Parse(strings.NewReader(bash), ""); err != nil && !strings.Contains(err.Error(), "nesting is deeper") {
			t.Fatalf("%q: %v in\n%s", code, err, bash)
		}
	}
}
