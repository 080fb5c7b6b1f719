//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestDamagedStateChangesNoVerdict(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(file string) error{
		"junk":   func(file string) error { return os.WriteFile(file, []byte(strings.Repeat("\x00\xff{\n", 999)), 0o600) },
		"empty":  func(file string) error { return os.WriteFile(file, nil, 0o600) },
		"folder": func(file string) error { return os.Mkdir(file, 0o700) },
		"pipe":   func(file string) error { return syscall.Mkfifo(file, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, project := t.TempDir(), t.TempDir()
			writeFile(t, home+"/.intutic/policy.yaml", "version: 1\nrules: [{id: a, action: hold, reason: b, command: deploy}]\n"+
				"requires_before: action:run_tests[ok] -> action:publish")
			check := func(line, more string) string {
				cmd := command(t, "intutic-gate", "check", "--deadline-ms=30000")
				cmd.Dir, cmd.Env = project, append(cmd.Env, "HOME="+home)
				cmd.Stdin = strings.NewReader(`{"session_id":"s",` + more + bashCall(line)[1:])
				out, _ := cmd.Output()
				_, code, _ := strings.Cut(string(out), `"code":"`)
				code, _, _ = strings.Cut(code, `"`)
				return code
			}
			expectVerdicts := func() {
				t.Helper()
				got := []string{check("ls", ""), check("git reset --hard", ""), check("deploy", ""), check("npm publish", ""), check("go test ./...", ""),
					check("go test ./...", `"result":{"exitCode":0},`)}
				if want := []string{"", "BUILT_IN_RULE", "HELD", "PREREQUISITE_UNMET", "", ""}; !slices.Equal(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}
			expectVerdicts()
			damaged := 0
			err := filepath.WalkDir(home+"/.intutic/gate", func(file string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				damaged++
				return errors.Join(os.Remove(file), damage(file))
			})
			if err != nil || damaged == 0 {
				t.Fatalf("%d files damaged, error %v", damaged, err)
			}
			expectVerdicts()
		})
	}
}

func TestABatchWhoseReaderHasGoneExitsAsARefusal(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := command(t, "intutic-gate", "check", "--batch")
	cmd.Stdin, cmd.Stdout = strings.NewReader(bashCall("ls")), writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 {
		t.Error(err)
	}
}
