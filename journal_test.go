package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"intutic-gate/internal/journal"
	"intutic-gate/internal/testtool"
)

// A journalHome runs the gate again and again in one scratch home and project.
type journalHome struct {
	t             *testing.T
	home, project string
}

func newJournalHome(t *testing.T) journalHome { return journalHome{t, t.TempDir(), t.TempDir()} }

func (h journalHome) dir() string { return journal.Dir(filepath.Join(h.home, ".intutic", "gate")) }

func (h journalHome) run(stdin, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), program, args...)
	cmd.Dir, cmd.Stdin = h.project, strings.NewReader(stdin)
	cmd.Env = []string{"HOME=" + h.home, "USERPROFILE=" + h.home, "PATH=" + os.Getenv("PATH"), "GATE_DEADLINE_MS=600000"}
	return cmd
}

func (h journalHome) check(payload string) int {
	cmd := h.run(payload, "intutic-gate", "check")
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func TestTheJournalHoldsEveryAnswerOfParallelChecksThoughSomeAreKilled(t *testing.T) {
	t.Parallel()
	const processes = 200
	h, random := newJournalHome(t), rand.New(rand.NewPCG(1, 2))
	var (
		group    sync.WaitGroup
		answered sync.Map
		killed   atomic.Int32
		start    = make(chan struct{})
	)
	for i := range processes {
		// A long line takes the kernel several steps to write.
		line := fmt.Sprintf("echo %d %s", i, strings.Repeat("word ", random.IntN(3000)))
		if i%2 == 0 {
			line += "; git reset --hard"
		}
		cmd, delay := h.run("", "intutic-gate", "check"), time.Duration(random.IntN(1<<random.IntN(15)))*time.Microsecond
		cmd.Stdin = nil
		stdin, _ := cmd.StdinPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			<-start
			fmt.Fprint(stdin, bashCall(line))
			stdin.Close()
			if i%3 == 0 {
				time.Sleep(delay)
				_ = cmd.Process.Kill()
			}
			_ = cmd.Wait()
			if status := cmd.ProcessState.ExitCode(); status == 2-i%2*2 {
				answered.Store(fmt.Sprint(i), true)
			} else if killed.Add(1); i%3 != 0 {
				t.Errorf("call %d ended with %s", i, cmd.ProcessState)
			}
		})
	}
	close(start)
	group.Wait()

	if out, err := h.run("", "intutic-gate", "log", "verify").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
	out, _ := h.run("", "intutic-gate", "log", "--json").Output()
	recorded := map[string]int{}
	for line := range strings.Lines(string(out)) {
		var e struct{ Input struct{ Command string } }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		recorded[strings.Fields(e.Input.Command)[1]]++
	}
	for i := range answered.Range {
		if recorded[i.(string)] != 1 {
			t.Errorf("call %s was answered, and is recorded %d times", i, recorded[i.(string)])
		}
	}
	if killed.Load() == 0 {
		t.Error("no process was killed before it answered")
	}
	t.Logf("%d killed, %d recorded", killed.Load(), len(recorded))
}

// A stream spends much of its time holding the lock, so these kills land inside writes.
func TestTheJournalOutlivesKilledStreams(t *testing.T) {
	t.Parallel()
	h := newJournalHome(t)
	var (
		group    sync.WaitGroup
		answered atomic.Int64
	)
	for i := range 24 {
		cmd := h.run(strings.Repeat(bashCall("ls "+strings.Repeat("a", i*500))+"\n", 500), "intutic-gate", "check", "--batch")
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			for n, lines := 0, bufio.NewScanner(stdout); lines.Scan(); n++ {
				if answered.Add(1); n == i {
					_ = cmd.Process.Kill()
				}
			}
			_ = cmd.Wait()
		})
	}
	group.Wait()
	if result, err := journal.Verify(h.dir(), ""); err != nil || !result.Intact || result.Entries+int64(result.Waiting) < answered.Load() {
		t.Errorf("after %d answers: %+v, error %v", answered.Load(), result, err)
	}
}

func TestNoFileOfOursHoldsASecret(t *testing.T) {
	t.Parallel()
	const token, setting = "ghp_" + "Zx81QwErTy27UiOpAs93DfGhJk45LzXcVb60", "plum4tree"
	h := newJournalHome(t)
	policy := "version: 1\nrules: [{id: reviewed, action: hold, reason: Reviewed, command: npm publish}]\n"
	_ = os.Mkdir(filepath.Join(h.home, ".intutic"), 0o700)
	if err := os.WriteFile(filepath.Join(h.home, ".intutic", "policy.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	calls := map[string]int{
		bashCall("curl -H 'Authorization: Bearer " + token + "' https://example.com"):    2,
		bashCall("curl -d " + token[:9] + "''" + token[9:] + " https://example.com"):     2,
		bashCall("mysql -p" + setting + " -e 'drop database app'"):                       2,
		bashCall("echo " + token + " ) ("):                                               2,
		bashCall("echo " + token + strings.Repeat(" x", 200_000)):                        2,
		bashCall("echo COLOUR=" + setting + " >> .env && npm publish"):                   2,
		bashCall("echo COLOUR=" + setting + " >> .env && git reset --hard"):              2,
		`{"tool_name":"Bash","tool_input":{"` + token + `":1,"` + token + `":2}}`:        2,
		`{"tool_name":"Write","tool_input":{"file_path":"a","content":"` + token + `"}}`: 2,

		bashCall("echo COLOUR=" + setting + " >> .env"):                                                          0,
		bashCall("cat >> .env <<EOF\nCOLOUR=" + setting + "\nGH=" + token + "\nEOF"):                             0,
		`{"tool_name":"Write","tool_input":{"file_path":".env","content":"C=` + setting + `\nG=` + token + `"}}`: 0,
		`{"tool_name":"Edit","tool_input":{"file_path":".env","old_string":"A","new_string":"` + setting + `"}}`: 0,
		`{"tool_name":"Bash","tool_input":{"command":"echo C=` + setting + ` >> .env"},"result":{"exitCode":0}}`: 0,
		`{"tool_name":"Bash","tool_input":{"command":"env"},"result":{"output":"` + setting + token + `"}}`:      0,
	}
	for payload, want := range calls {
		if got := h.check(payload); got != want {
			t.Errorf("%.100s: exit status %d, want %d", payload, got, want)
		}
	}
	if got := journal.Check(h.dir()).Entries; int(got) != len(calls) {
		t.Errorf("%d of %d calls are recorded", got, len(calls))
	}
	err := filepath.WalkDir(h.home, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, token[9:]) || strings.Contains(line, setting) {
				t.Errorf("%s holds %.600q", path, line)
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAFullDiskChangesNoVerdict(t *testing.T) {
	t.Parallel()
	h, sh := newJournalHome(t), testtool.Require(t, "sh")
	// A limit on the size of files fails a write part-way, as a full disk does.
	for _, blocks := range []string{"0", "4"} {
		for line, want := range map[string]int{"ls": 0, "git reset --hard": 2} {
			cmd := h.run(bashCall(line+strings.Repeat(" ", 8000)), sh, "-c", "ulimit -f "+blocks+"; exec intutic-gate check")
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want || (want == 0) != (len(out) == 0) || strings.Contains(string(out), "GATE_") {
				t.Errorf("%s: %s, %s", line, cmd.ProcessState, out)
			}
		}
	}
	h.check(bashCall("pwd"))
	if result, err := journal.Verify(h.dir(), ""); err != nil || !result.Intact || result.Entries != 1 {
		t.Errorf("afterwards: %+v, error %v", result, err)
	}
}

func TestLogFollowsNewDecisions(t *testing.T) {
	t.Parallel()
	h := newJournalHome(t)
	h.check(bashCall("git clean -fdx"))
	follower := h.run("", "intutic-gate", "log", "--follow", "--json", "--verdict=block")
	stdout, _ := follower.StdoutPipe()
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = follower.Wait() })
	lines := bufio.NewReader(stdout)
	for _, want := range []string{"git clean -fdx", "git reset --hard"} {
		if line, err := lines.ReadString('\n'); !strings.Contains(line, want) {
			t.Fatalf("got %q, error %v; want %s", line, err, want)
		}
		h.check(bashCall("ls"))
		h.check(bashCall("git reset --hard"))
	}
}
