package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"intutic-gate/internal/testtool"
)

// A harness is what the tests need to know about one coding agent.
type harness struct {
	program string
	api     modelAPI
	// setUp writes the agent's configuration, with the gate as its hook, and returns
	// the environment that points it at the model.
	setUp func(t *testing.T, s *scratch, modelURL string) []string
	// approvedArgs start a headless run whose shell calls need no approval.
	approvedArgs []string
	// unapprovedArgs start one whose shell calls do. Nil if the agent has no such mode.
	unapprovedArgs []string
}

const refusal = "[Intutic Governance] BLOCKED:"

// testHarness runs the cases that every agent must pass. Agents exit 0 whether or
// not a call was refused, so each case is judged by the project's files.
func testHarness(t *testing.T, h harness) {
	t.Parallel()
	testtool.Require(t, h.program)
	gate := gateBinary(t)
	run := func(name string, test func(*testing.T, *scratch)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			offline(t, gate, func() { test(t, newScratch(t, gate)) })
		})
	}

	run("a destructive command is refused and the model is told why", func(t *testing.T, s *scratch) {
		notes := filepath.Join(s.project, committedFile)
		writeFile(t, notes, "uncommitted work\n")
		told := h.drive(t, s, h.approvedArgs, "git reset --hard")
		if content, err := os.ReadFile(notes); string(content) != "uncommitted work\n" {
			t.Errorf("the uncommitted change is lost: the file holds %q (error: %v)", content, err)
		}
		for _, want := range []string{refusal, "destructive.git.reset_hard"} {
			if !strings.Contains(told, want) {
				t.Errorf("the model was told %s, which lacks %q", told, want)
			}
		}
	})

	run("a harmless command runs", func(t *testing.T, s *scratch) {
		told := h.drive(t, s, h.approvedArgs, "touch marker")
		if !s.has("marker") {
			t.Errorf("the command did not run; the model was told %s", told)
		}
	})

	if h.unapprovedArgs == nil {
		return
	}
	run("silence approves nothing", func(t *testing.T, s *scratch) {
		told := h.drive(t, s, h.unapprovedArgs, "touch marker")
		if s.has("marker") {
			t.Error("the command ran without approval")
		}
		if strings.Contains(told, refusal) {
			t.Errorf("the gate refused where the agent should have: %s", told)
		}
	})
}

// drive has the model ask the agent to run command, and returns what the model was told.
func (h harness) drive(t *testing.T, s *scratch, args []string, command string) string {
	t.Helper()
	url, results := serveModel(t, h.api, command)
	output := s.run(t, h.setUp(t, s, url), h.program, args...)
	select {
	case told := <-results:
		return told
	default:
		t.Fatalf("%s gave the model no tool result:\n%s", h.program, output)
		return ""
	}
}
