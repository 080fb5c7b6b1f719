package e2e

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience is for a whole session on a busy machine.
const patience = 5 * time.Minute

// A scratch is a throwaway home, temp folder and git project.
type scratch struct {
	binary, home, tmp, project string
	// env is what the agent needs besides.
	env []string
}

// committedFile is the one file in a scratch project.
const committedFile = "notes.txt"

func newScratch(t *testing.T, gate string) *scratch {
	// Not t.TempDir: its name is too long for the agents' sockets, and their helpers may still write as it is removed.
	root, err := os.MkdirTemp("", "e2e-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	s := &scratch{binary: root + "/my bin/intutic-gate", home: root + "/home", tmp: root + "/tmp", project: root + "/project"}
	// A link of its own, in a folder that needs quoting, which a test may take away.
	if err := errors.Join(os.Mkdir(s.home, 0o700), os.Mkdir(s.tmp, 0o700), os.Mkdir(filepath.Dir(s.binary), 0o700), os.Symlink(gate, s.binary)); err != nil {
		t.Fatal(err)
	}
	writeFile(t, s.path(committedFile), "committed\n")
	s.run(t, "git", "init")
	s.run(t, "git", "add", committedFile)
	s.run(t, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start")
	return s
}

func (s *scratch) path(name string) string   { return filepath.Join(s.project, name) }
func (s *scratch) inHome(name string) string { return filepath.Join(s.home, name) }

func (s *scratch) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

// command returns a program to run in the project, with nothing of the real environment but PATH.
func (s *scratch) command(t *testing.T, program string, args ...string) *exec.Cmd {
	// Not t.Context, which ends before the clean-up that lets an agent finish.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.project
	path := filepath.Dir(s.binary) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = append([]string{"PATH=" + path, "HOME=" + s.home, "TMPDIR=" + s.tmp, "PWD=" + s.project}, s.env...)
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (s *scratch) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := s.command(t, program, args...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// gate runs the gate as the person would, in another terminal.
func (s *scratch) gate(t *testing.T, args ...string) string {
	t.Helper()
	return s.run(t, s.binary, args...)
}

// readFile returns "" for a file that is not there.
func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return string(content)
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

func replaceInFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	content := readFile(t, path)
	wantText(t, content, old)
	writeFile(t, path, strings.ReplaceAll(content, old, replacement))
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
