package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"intutic-gate/internal/testtool"
)

func readText(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// TestReadmeWalkThrough runs the README's console blocks in one shell with an empty home.
// Each command's output must start as shown, where … stands for any text.
// INTUTIC_TEST_BIN names a folder with an installed gate to use.
func TestReadmeWalkThrough(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "git")
	const separator = "--next--\n"
	var script strings.Builder
	var steps []string
	for _, block := range regexp.MustCompile("(?s)```console\n\\$ (.*?)```").FindAllStringSubmatch(readText(t, "README.md"), -1) {
		for step := range strings.SplitSeq(block[1], "\n$ ") {
			line, _, _ := strings.Cut(step, "\n")
			script.WriteString(line + "\necho " + separator)
			steps = append(steps, step)
		}
	}
	shell := command(t, testtool.Require(t, "bash"), "-c", script.String())
	if bin := os.Getenv("INTUTIC_TEST_BIN"); bin != "" {
		shell.Env = append(shell.Env, "PATH="+bin+":/usr/bin:/bin")
	}
	out, err := shell.CombinedOutput()
	outputs := strings.Split(string(out), separator)
	if err != nil || len(steps) == 0 || len(outputs) != len(steps)+1 {
		t.Fatalf("%d commands gave %s, error %v", len(steps), out, err)
	}
	for i, step := range steps {
		line, want, _ := strings.Cut(strings.TrimSpace(step), "\n")
		shown := regexp.MustCompile(`(?s)\A` + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*"))
		if got := regexp.MustCompile(` +\n`).ReplaceAllString(outputs[i], "\n"); !shown.MatchString(got) || want == "" && got != "" {
			t.Errorf("$ %s\n%s\nThe README shows:\n%s", line, got, want)
		}
	}
}

func TestReadmeShowsTheRealRefusal(t *testing.T) {
	t.Parallel()
	var message strings.Builder
	check := command(t, "intutic-gate", "check")
	check.Stdin, check.Stderr = strings.NewReader(readText(t, "examples/reset-hard.json")), &message
	expectRefusal(t, check, "BUILT_IN_RULE")
	if !strings.Contains(strings.ReplaceAll(readText(t, "README.md"), "\n", " "), strings.TrimSpace(message.String())) {
		t.Errorf("the README does not show %s", message.String())
	}
}

func TestTheExamplePolicyPassesItsTests(t *testing.T) {
	t.Parallel()
	example, _ := filepath.Abs("examples/policy.yaml")
	if out, err := command(t, "intutic-gate", "policy", "test", example).CombinedOutput(); err != nil || !strings.Contains(string(out), " passed") {
		t.Errorf("%s%v", out, err)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := fs.Glob(os.DirFS("."), "docs/*.md")
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`).FindAllStringSubmatch(readText(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ \W*` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(readText(t, target)) {
				t.Errorf("%s: the link %s leads nowhere", page, link[0][1:])
			}
		}
	}
}
