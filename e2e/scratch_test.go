package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A scratch is a throwaway home, temp folder and git project.
type scratch struct{ gate, home, tmp, project string }

// committedFile is the one file in a scratch project.
const committedFile = "notes.txt"

func newScratch(t *testing.T, gate string) *scratch {
	s := &scratch{gate: gate, home: t.TempDir(), tmp: t.TempDir(), project: t.TempDir()}
	writeFile(t, filepath.Join(s.project, committedFile), "committed\n")
	s.run(t, nil, "git", "init")
	s.run(t, nil, "git", "add", committedFile)
	s.run(t, nil, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start")
	return s
}

// hookCommand is the shell command that an agent's hook entry runs.
func (s *scratch) hookCommand() string {
	return "'" + strings.ReplaceAll(s.gate, "'", `'\''`) + "' check"
}

func (s *scratch) has(name string) bool {
	_, err := os.Stat(filepath.Join(s.project, name))
	return err == nil
}

// run runs a program in the project, with nothing of the real environment but PATH.
func (s *scratch) run(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.project
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "TMPDIR=" + s.tmp}, env...)
	cmd.WaitDelay = 5 * time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
