package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"intutic-gate/internal/controlplane/controlplanetest"
)

// captureOutput is "capture NAME PATTERN": it sets a variable to the first match
// in the last command's output.
func captureOutput(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if match == "" {
		ts.Fatalf("the output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match)
}

// A holdingHome is a home whose policy holds every use of touch.
type holdingHome struct {
	*testing.T
	home, project string
	env           []string
}

func newHoldingHome(t *testing.T) *holdingHome {
	h := &holdingHome{T: t, home: t.TempDir(), project: t.TempDir()}
	const policy = "version: 1\nrules:\n  - {id: touchy, action: hold, reason: Ask first, command: touch}\n"
	if err := os.Mkdir(filepath.Join(h.home, ".intutic"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(h.home, ".intutic/policy.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h *holdingHome) gate(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), "intutic-gate", args...)
	cmd.Dir = h.project
	cmd.Env = append([]string{"HOME=" + h.home, "PATH=" + os.Getenv("PATH"), "GATE_DEADLINE_MS=120000", "INTUTIC_TIMEOUT_MS=60000"}, h.env...)
	return cmd
}

func (h *holdingHome) run(args ...string) string {
	h.Helper()
	out, err := h.gate(args...).CombinedOutput()
	if err != nil {
		h.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

// A heldAnswer is empty for a call that is allowed.
type heldAnswer struct {
	Code       string `json:"code"`
	HoldID     string `json:"holdId"`
	DecisionID string `json:"decisionId"`
}

func (h *holdingHome) check(payload string) (answer heldAnswer) {
	cmd := h.gate("check")
	cmd.Stdin = strings.NewReader(payload)
	if out, err := cmd.Output(); err != nil && (json.Unmarshal(out, &answer) != nil || answer.Code == "") {
		h.Errorf("check: %v\n%s", err, out)
	}
	return answer
}

// race makes the call in many processes at once, and counts the answers by code and hold id.
func (h *holdingHome) race(payload string) map[heldAnswer]int {
	counts := map[heldAnswer]int{}
	var group sync.WaitGroup
	var mutex sync.Mutex
	for range racers {
		group.Go(func() {
			answer := h.check(payload)
			answer.DecisionID = ""
			mutex.Lock()
			defer mutex.Unlock()
			counts[answer]++
		})
	}
	group.Wait()
	return counts
}

const racers = 24

func TestOneOfManyRacingRetriesUsesAnApprovalForOneCall(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"local", "remote"} {
		t.Run(where, func(t *testing.T) {
			h := newHoldingHome(t)
			if where == "remote" {
				server := controlplanetest.Start()
				defer server.Close()
				h.env = []string{"INTUTIC_CONTROL_PLANE_URL=" + server.URL, "INTUTIC_API_KEY=" + controlplanetest.AdminKey}
				defer h.run("log", "flush")
			}
			const retry = `{"tool_name":"Bash","tool_input":{"command":"touch x"},"session_id":"s1"}`
			before := h.race(retry)
			held := h.check(retry)
			if held.DecisionID = ""; held.HoldID == "" || before[held] != racers {
				t.Fatalf("got %v, want one hold for all", before)
			}
			h.run("decision", "approve", "--once", held.HoldID)
			if after := h.race(retry); after[heldAnswer{}] != 1 || after[held] != 0 || len(after) != 2 {
				t.Errorf("got %v, want one call allowed and one new hold for the rest", after)
			}
		})
	}
}

func TestOneOfManyRacingRetriesUsesAPass(t *testing.T) {
	t.Parallel()
	h, blocked := newHoldingHome(t), bashCall("git reset --hard")
	h.run("decision", "allow-once", h.check(blocked).DecisionID)
	if after := h.race(blocked); after[heldAnswer{}] != 1 || after[heldAnswer{Code: "BUILT_IN_RULE"}] != racers-1 {
		t.Errorf("got %v, want one call allowed and the rest blocked", after)
	}
}

func TestExecWaitsForTheReview(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		status int
		said   string
	}{"approve": {0, "waiting for a review"}, "reject": {2, "REJECTED by"}, "approve with no bypass": {0, "waiting for a review"}} {
		t.Run(name, func(t *testing.T) {
			h := newHoldingHome(t)
			verb, _, remote := strings.Cut(name, " ")
			if remote {
				server := controlplanetest.Start()
				defer server.Close()
				server.SetBypassTTL(0)
				h.env = []string{"INTUTIC_CONTROL_PLANE_URL=" + server.URL, "INTUTIC_API_KEY=" + controlplanetest.AdminKey, "INTUTIC_SESSION_ID=ci"}
				defer h.run("log", "flush")
			}
			waiting, said := h.gate("exec", "--wait", "5m", "--", "touch", "ran"), filepath.Join(t.TempDir(), "stderr")
			stderr, err := os.Create(said)
			if waiting.Stderr = stderr; err != nil || waiting.Start() != nil {
				t.Fatal("exec did not start", err)
			}
			defer stderr.Close()
			var id []byte
			for giveUp := time.Now().Add(time.Minute); id == nil && time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
				text, _ := os.ReadFile(said)
				id = regexp.MustCompile(`hold_\w+`).Find(text)
			}
			h.env = append(h.env, "INTUTIC_SESSION_ID=")
			h.run("decision", verb, string(id))
			_ = waiting.Wait()
			text, _ := os.ReadFile(said)
			_, err = os.Stat(filepath.Join(h.project, "ran"))
			if status := waiting.ProcessState.ExitCode(); status != want.status || (err == nil) != (status == 0) || !bytes.Contains(text, []byte(want.said)) {
				t.Errorf("exit status %d, marker error %v, after:\n%s", status, err, text)
			}
		})
	}
}

func TestNoCredentialIsStoredOrShownWithAHold(t *testing.T) {
	t.Parallel()
	const password, dotenv = "tr0ub4dor-and-3", "plain-looking-value"
	token := "ghp_" + strings.Repeat("aB3x", 9)
	h := newHoldingHome(t)
	held := h.check(bashCall(fmt.Sprintf("touch x; psql postgres://app:%s@db.example.com/app -c 'select 1'", password)))
	shown := h.run("decision", "reject", held.HoldID, "--reason", "use "+token)
	shown += h.run("decision", "show", h.check(bashCall("touch x; echo NAME="+dotenv+" >> .env")).HoldID)
	shown += h.run("decision", "allow-once", h.check(bashCall("curl -H 'Authorization: Bearer "+token+"' https://example.com")).DecisionID)
	shown += h.run("decision", "list", "--all", "--json")
	if !strings.Contains(shown, "db.example.com") || !strings.Contains(shown, "curl") {
		t.Errorf("the reviewer cannot see the calls:\n%s", shown)
	}
	texts := map[string]string{"the output": shown}
	err := filepath.WalkDir(h.home, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(file)
			texts[entry.Name()] += string(text)
		}
		return err
	})
	if err != nil || texts["holds.db"] == "" {
		t.Fatalf("there is no database to search (error: %v)", err)
	}
	for name, text := range texts {
		for _, secret := range []string{password, dotenv, token} {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s", name, secret)
			}
		}
	}
}
