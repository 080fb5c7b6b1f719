package main

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/store/storetest"
)

// A machine is a scratch home and a project to run programs in.
type machine struct {
	*testing.T
	home, project string
}

func newMachine(t *testing.T) machine { return machine{t, t.TempDir(), t.TempDir()} }

func (m machine) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), name, args...)
	cmd.Dir, cmd.Env = m.project, []string{"HOME=" + m.home, "USERPROFILE=" + m.home, "PATH=" + os.Getenv("PATH"), "INTUTIC_TIMEOUT_MS=60000", "GATE_DEADLINE_MS=120000"}
	return cmd
}

// gate runs the gate, checks its exit status and that its output matches, and returns the match's last group.
func (m machine) gate(status int, pattern, stdin string, args ...string) string {
	m.Helper()
	cmd := m.command("intutic-gate", args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput()
	match := regexp.MustCompile(pattern).FindStringSubmatch(string(out))
	if cmd.ProcessState.ExitCode() != status || match == nil {
		m.Fatalf("%v: exit status %d with %s; want %d with %s", args, cmd.ProcessState.ExitCode(), out, status, pattern)
	}
	return match[len(match)-1]
}

// A servedPlane is a running `serve`.
type servedPlane struct {
	machine
	process       *exec.Cmd
	url, database string
}

func startPlane(t *testing.T, database, policy string) servedPlane {
	p := servedPlane{machine: newMachine(t), database: database}
	if err := os.WriteFile(filepath.Join(p.project, "team.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	p.url = p.start("--database", database, "--policy", "team.yaml")["Review page"]
	return p
}

// start returns the lines that the server opens with, by their labels.
func (p *servedPlane) start(args ...string) map[string]string {
	p.process = p.command("intutic-gate", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	p.process.Stderr = p.Output()
	stdout, err := p.process.StdoutPipe()
	if err = errors.Join(err, p.process.Start()); err != nil {
		p.Fatal(err)
	}
	process := p.process
	p.Cleanup(func() { _ = process.Wait() }) // the test's context has killed it
	said, lines := map[string]string{}, bufio.NewScanner(stdout)
	for said["Review page"] == "" && lines.Scan() {
		label, value, _ := strings.Cut(lines.Text(), "  ")
		said[label] = strings.TrimSpace(value)
	}
	if said["Review page"] == "" {
		p.Fatalf("serve did not start: %v", said)
	}
	return said
}

func (p servedPlane) key(member, role string) string {
	return p.gate(0, `^(vk_\w+)\n$`, "", "keys", "create", "--member", member, "--role", role, "--database", p.database)
}

// join returns a machine that has logged in.
func (p servedPlane) join(member, role string) machine {
	m := newMachine(p.T)
	m.gate(0, "Logged in", p.key(member, role), "login", p.url)
	p.Cleanup(func() { m.settle() })
	return m
}

// settle keeps the gate's background processes from writing into a home that is being removed.
func (m machine) settle() {
	for range 100 {
		if os.RemoveAll(m.home) == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (p servedPlane) client(key string) *controlplane.Client {
	return controlplane.NewClient(controlplane.Account{URL: p.url, Key: key}, time.Minute)
}

// events reads the database, as the page would.
func (p servedPlane) events() []*ledger.Event {
	l, err := ledger.Open(p.Context(), p.database, time.Now)
	if err != nil {
		p.Fatal(err)
	}
	defer l.Close()
	counts, countErr := l.Counts(p.Context(), ledger.Filter{})
	events, err := l.Events(p.Context(), ledger.Filter{}, counts, nil, 1_000_000)
	if err = errors.Join(countErr, err); err != nil {
		p.Fatal(err)
	}
	return events
}

func TestTheFirstStartPrintsAKeyThatOutlivesARestart(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot signal a process there")
	}
	p := servedPlane{machine: newMachine(t)}
	first := p.start()
	if err := errors.Join(p.process.Process.Signal(syscall.SIGTERM), p.process.Wait()); err != nil {
		t.Errorf("stopping: %v", err)
	}
	second := p.start()
	if second["Owner's key"] != "" || second["Workspace"] != first["Workspace"] {
		t.Errorf("the first start said %v, and the second %v", first, second)
	}
	p.url = second["Review page"]
	if me, err := p.client(first["Owner's key"]).WhoAmI(t.Context()); err != nil || me.Role != "OWNER" || me.WorkspaceID != first["Workspace"] {
		t.Errorf("the key is %+v, %v", me, err)
	}
	p.gate(0, "", "", "policy", "validate", first["Policy"])
	p.gate(1, "address already in use; choose another", "", "serve", "--listen", second["Listening"])
}

func TestOurGateIsHeldAndApprovedThroughServe(t *testing.T) {
	t.Parallel()
	const policy = "version: 1\nbuiltin: {destructive.git: hold}\n"
	p := startPlane(t, storetest.SQLite(t), policy)
	ann, bo := p.join("ann", "ADMIN"), p.join("bo", "EM")
	hold := func(line string) string {
		return ann.gate(2, `"holdId":"(\w+)"`, bashCall(line), "check", "--session-id", "s")
	}
	id := hold("git reset --hard")
	bo.gate(0, id+".*git reset --hard", "", "decision", "list")
	ann.gate(1, "their own", "", "decision", "approve", id)
	bo.gate(0, "held again", "", "decision", "approve", id)

	if err := os.WriteFile(filepath.Join(p.project, "team.yaml"), []byte(policy+"reviewHoldBypassEnabled: true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	bo.gate(0, "retry the identical call", "", "decision", "approve", hold("git reset --hard"))
	ann.gate(0, "^$", bashCall("git reset --hard"), "check", "--session-id", "s")
	bo.gate(0, "", "", "decision", "reject", hold("git clean -fdx"), "--reason", "keep the fixtures")
	ann.gate(2, "keep the fixtures", bashCall("git clean -fdx"), "check", "--session-id", "s")

	ann.gate(0, "", "", "log", "flush")
	rules := map[string]bool{}
	for _, e := range p.events() {
		rules[string(e.Kind)+" "+e.RuleID] = true
	}
	if !rules["tool_held destructive.git.reset_hard"] || !rules["tool_allowed "] {
		t.Errorf("the events that arrived are %v", rules)
	}
}

func TestRacingReviewsOnTwoReplicasHaveOneWinner(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		replicas := [...]servedPlane{startPlane(t, database, "version: 1"), startPlane(t, database, "version: 1")}
		ann, reviewers := replicas[0].key("ann", "DEVELOPER"), [...]string{replicas[0].key("bo", "EM"), replicas[1].key("cy", "ADMIN")}
		for round := range 20 {
			id := fmt.Sprint("hold_", round)
			if err := replicas[round%2].client(ann).RecordHold(t.Context(), holdNamed(id)); err != nil {
				t.Fatal(err)
			}
			var group sync.WaitGroup
			winners := make(chan controlplane.Status, 4)
			for i := range cap(winners) {
				group.Go(func() {
					review := controlplane.Review{Action: [...]string{controlplane.Approve, controlplane.Reject}[i%2]}
					if receipt, err := replicas[i%2].client(reviewers[i/2]).Review(t.Context(), id, review); err == nil {
						winners <- receipt.Status
					} else if !controlplane.HasStatus(err, http.StatusConflict) {
						t.Error(err)
					}
				})
			}
			group.Wait()
			if stored, err := replicas[1].client(ann).Decision(t.Context(), id); err != nil || len(winners) != 1 || stored.Status != <-winners {
				t.Fatalf("%s is %s (%v), and not the review of one winner", id, stored.Status, err)
			}
		}
	})
}

func holdNamed(id string) controlplane.Hold {
	return controlplane.Hold{HoldID: id, RuleID: "r", HoldKey: controlplane.HoldKey{ToolNameNormalized: "t", TargetHash: id}}
}

func TestKillingAReplicaUnderLoadLosesNothingThatItAcknowledged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		victim, survivor := startPlane(t, database, "version: 1"), startPlane(t, database, "version: 1")
		key := victim.key("ann", "DEVELOPER")
		const writers, rounds, killAfter = 8, 30, 100
		var byVictim atomic.Int32
		// deliver does as a gate behind a load balancer would: what one replica does not acknowledge goes to the other.
		deliver := func(first servedPlane, send func(*controlplane.Client) error) {
			if err := send(first.client(key)); err == nil && first.url == victim.url && byVictim.Add(1) == killAfter {
				_ = victim.process.Process.Kill() // the count below shows that it died
			} else if err != nil && (first.url != victim.url || send(survivor.client(key)) != nil) {
				t.Errorf("the survivor failed too: %v", err)
			}
		}
		var group sync.WaitGroup
		for writer := range writers {
			group.Go(func() {
				for round := range rounds {
					id, first := fmt.Sprint("id_", writer, "_", round), [...]servedPlane{victim, victim, survivor}[(writer+round)%3]
					event, _ := json.Marshal(controlplane.Event{Event: controlplane.ToolAllowed, EventID: id, ToolName: id})
					deliver(first, func(c *controlplane.Client) error { return c.RecordHold(t.Context(), holdNamed(id)) })
					deliver(first, func(c *controlplane.Client) error { return c.SendEvents(t.Context(), []jsontext.Value{event}) })
				}
			})
		}
		group.Wait()
		if n := byVictim.Load(); n < killAfter || n >= 2*writers*rounds*2/3 {
			t.Fatalf("the victim acknowledged %d requests, so it did not die midway", n)
		}
		events, tools := survivor.events(), map[string]bool{}
		for _, e := range events {
			if _, err := survivor.client(key).Decision(t.Context(), e.Tool); err != nil {
				t.Errorf("the hold %s: %v", e.Tool, err)
			}
			tools[e.Tool] = true
		}
		if len(events) != writers*rounds || len(tools) != len(events) {
			t.Errorf("%d events are stored, %d of them different; want %d", len(events), len(tools), writers*rounds)
		}
	})
}
