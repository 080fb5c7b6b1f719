package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"intutic-gate/internal/testtool"
)

// command returns a program that runs in a scratch home, with the gate on its PATH.
func command(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

func expectRefusal(t *testing.T, cmd *exec.Cmd, code string) {
	t.Helper()
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), `"code":"`+code+`"`) {
		t.Errorf("exit status %d with %.300s; want 2 with %s", cmd.ProcessState.ExitCode(), out, code)
	}
}

func bashCall(line string) string {
	return fmt.Sprintf(`{"tool_name":"Bash","tool_input":{"command":%q}}`, line)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("x", len(p))), nil }

func TestOutsizedInputIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stdin io.Reader
		code  string
	}{
		"endless":    {io.MultiReader(strings.NewReader(`{"tool_name":"`), endless{}), "COMMAND_TOO_LARGE"},
		"deep JSON":  {strings.NewReader(strings.Repeat(`{"a":`, 10_000) + "1" + strings.Repeat("}", 10_000)), "UNREADABLE_CALL"},
		"deep shell": {strings.NewReader(bashCall("echo $((" + strings.Repeat("(", 260_000))), "COMMAND_TOO_LARGE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, "intutic-gate", "check")
			cmd.Stdin = c.stdin
			expectRefusal(t, cmd, c.code)
		})
	}
}

func TestStdinThatNeverClosesMeetsTheDeadline(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", "--deadline-ms=50")
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, cmd, "GATE_DEADLINE")
}

func TestAPatternThatBacktracksMeetsTheDeadline(t *testing.T) {
	t.Parallel()
	rule := "sop.slow\tblock\t-\ttool\tSlow\t (Bash) \t" + base64.StdEncoding.EncodeToString([]byte(`(?=(a|aa)+\d)`))
	file := filepath.Join(t.TempDir(), "snapshot")
	if err := os.WriteFile(file, fmt.Appendf(nil, "#digest %.16x\n%s\n", sha256.Sum256([]byte(rule)), rule), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := command(t, "intutic-gate", "check", "--deadline-ms=300")
	cmd.Env, cmd.Stdin = append(cmd.Env, "INTUTIC_SNAPSHOT_RULES="+file), strings.NewReader(bashCall("echo "+strings.Repeat("a", 80)))
	expectRefusal(t, cmd, "GATE_DEADLINE")
}

func TestARefusalSurvivesAClosedStdout(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := command(t, "intutic-gate", "check")
	cmd.Stdin, cmd.Stdout = strings.NewReader(bashCall("git reset --hard")), writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 {
		t.Error(err)
	}
}

func TestBatchAnswersAtOnceAndSeesPolicyChanges(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", "--batch")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	verdicts := bufio.NewReader(stdout)
	expect := func(payload, want string) {
		t.Helper()
		fmt.Fprintln(stdin, payload)
		if line, err := verdicts.ReadString('\n'); !strings.Contains(line, want) {
			t.Errorf("got %q, error %v; want %s", line, err, want)
		}
	}
	setPolicy := func(text string) {
		t.Helper()
		_ = os.Mkdir(cmd.Dir+"/.intutic", 0o700)
		if err := os.WriteFile(cmd.Dir+"/.intutic/policy.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect(bashCall("ls"), `"allow"`)
	setPolicy("version: 1\nrules: [{id: no-ls, action: block, reason: No listing, command: ls}]")
	expect(bashCall("ls"), "no-ls")
	setPolicy("rules: [")
	expect(bashCall("pwd"), "GATE_MISCONFIGURED")
	setPolicy("version: 1")
	expect(strings.Repeat("x", 9<<20), "COMMAND_TOO_LARGE")
	expect(bashCall("ls"), `"allow"`)
	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestExamplesGateAToolFunction(t *testing.T) {
	t.Parallel()
	for interpreter, name := range map[string]string{"python3": "gate.py", "node": "gate.mjs"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			example, _ := filepath.Abs("examples/" + name)
			out, err := command(t, testtool.Require(t, interpreter), example).CombinedOutput()
			if err != nil || !strings.HasPrefix(string(out), "would run: git status\n[Intutic Governance] BLOCKED: git reset --hard") {
				t.Errorf("got %s, error %v", out, err)
			}
		})
	}
}
