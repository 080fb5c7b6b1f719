package main

import (
	"bufio"
	"encoding/base64"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/session/sessiontest"
)

func sessionCommand(t *testing.T, server *sessiontest.Server, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, "intutic-gate", append([]string{"session"}, args...)...)
	cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+sessiontest.Key, "ANTHROPIC_WEBHOOK_SIGNING_KEY="+sessiontest.SigningKey())
	return cmd
}

func TestAWatcherKilledDuringASendIsNotRepeatedByTheNext(t *testing.T) {
	t.Parallel()
	server := sessiontest.NewServer()
	defer server.Close()
	running := make(chan *exec.Cmd, 1)
	session := server.Add("sesn_1", sessiontest.Options{Queues: true, OnAnswer: func(sessiontest.Answer) { _ = (<-running).Process.Kill() }})
	var ids []string
	for range 5 {
		ids = append(ids, session.Bash("ls"))
		watcher := sessionCommand(t, server, "watch", "sesn_1")
		if err := watcher.Start(); err != nil {
			t.Fatal(err)
		}
		running <- watcher
		_ = watcher.Wait() // it is killed
	}
	for _, id := range ids {
		if answers := session.Answers(id); len(answers) != 1 {
			t.Errorf("%s has the answers %v", id, answers)
		}
	}
}

func TestAWebhookGetsACallAnswered(t *testing.T) {
	t.Parallel()
	server := sessiontest.NewServer()
	defer server.Close()
	session := server.Add("sesn_1", sessiontest.Options{})
	id := session.Bash("git reset --hard")
	receiver := sessionCommand(t, server, "webhook", "--listen", "127.0.0.1:0", "--poll-interval", "1h")
	notes, _ := receiver.StderrPipe()
	if err := receiver.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = receiver.Wait() }) // the test's end kills it
	line, _ := bufio.NewReader(notes).ReadString('\n')
	_, address, _ := strings.Cut(strings.TrimSpace(line), "listening on ")
	body := sessiontest.Delivery("session.status_idled", "sesn_1")
	if code, err := sessiontest.Deliver("http://"+address+"/hooks", body, sessiontest.Sign(body, time.Now())); code != http.StatusOK {
		t.Fatalf("after %q: status %d, error %v", line, code, err)
	}
	if answer := session.Await(id); !strings.Contains(answer.DenyMessage, "destructive.git.reset_hard") {
		t.Errorf("got %v", answer)
	}
}

func TestFaultsReachASessionsAgent(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string][2]string{
		`"id":"tool.error","message":"disk on fire"`:              {"BLOCKED: disk on fire [E-INTUTIC-0A1B]", "allow"},
		`"id":"permission.deny_or_delay"`:                         {"BLOCKED: Permission denied by approver", "allow"},
		`"id":"permission.deny_or_delay","mode":"delay"`:          {"HELD: Permission held for approval", "allow"},
		`"id":"permission.deny_or_delay","mode":"hold_then_deny"`: {"HELD: Permission held for approval", "then denied by approver"},
	} {
		server := sessiontest.NewServer()
		defer server.Close()
		session := server.Add("sesn_1", sessiontest.Options{})
		refused, first, retry := session.Bash("git reset --hard"), session.Bash("ls"), session.Bash("ls")
		plan := `{"v":1,"runId":"trial-1","canary":"E-INTUTIC-0A1B","faults":[{` + fault + `,"times":1}]}`
		poll := sessionCommand(t, server, "poll", "sesn_1")
		poll.Env = append(poll.Env, "INTUTIC_CHAOS_PLAN="+base64.RawURLEncoding.EncodeToString([]byte(plan)), "INTUTIC_CHAOS_EVENTS="+t.TempDir()+"/events")
		if output, err := poll.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		for id, want := range map[string]string{refused: "destructive.git.reset_hard", first: want[0], retry: want[1]} {
			if a := session.Await(id); a.Result != want && !strings.Contains(a.DenyMessage, want) {
				t.Errorf("under %s, %s got %q, want %q", fault, id, a, want)
			}
		}
	}
}

func TestAnApprovalGivenWhileNoWatcherRunsReleasesThePause(t *testing.T) {
	t.Parallel()
	server, plane, h := sessiontest.NewServer(), controlplanetest.Start(), newHoldingHome(t)
	defer server.Close()
	defer plane.Close()
	plane.SetBypassTTL(0)
	h.env = []string{
		"INTUTIC_CONTROL_PLANE_URL=" + plane.URL, "INTUTIC_API_KEY=" + controlplanetest.AdminKey,
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + sessiontest.Key,
	}
	defer h.run("log", "flush")
	session := server.Add("sesn_1", sessiontest.Options{})
	id := session.Bash("touch x")
	watcher := h.gate("session", "watch", "sesn_1")
	notes, _ := watcher.StderrPipe()
	if err := watcher.Start(); err != nil {
		t.Fatal(err)
	}
	var holdID string
	for lines := bufio.NewScanner(notes); holdID == "" && lines.Scan(); {
		_, holdID, _ = strings.Cut(lines.Text(), "approve|reject ")
	}
	_, _ = watcher.Process.Kill(), watcher.Wait()
	h.run("decision", "approve", holdID)
	h.run("session", "poll", "sesn_1", "--hold-timeout", "0")
	again := session.Bash("touch x")
	h.run("session", "poll", "sesn_1", "--hold-timeout", "0")
	if paused, retry := session.Await(id), session.Await(again); paused.Result != "allow" || retry.Result != "deny" {
		t.Errorf("the paused call got %q, and a second like it %q", paused, retry)
	}
}
