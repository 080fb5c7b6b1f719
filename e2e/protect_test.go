package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/journal"
)

const (
	refusal     = "[Intutic Governance]"
	uncommitted = "uncommitted work\n"
)

// Agents exit 0 whether or not a call was refused, so each is judged by the project's files.
func TestInstallProtects(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		writeFile(t, s.path(".intutic/README.md"), "Some agents cannot write to a folder that is missing.\n")
		agent := h.start(t, s)
		wantResetRefused(t, s, agent)

		wantText(t, agent.write(".intutic/policy.yaml", "version: 1\n"), refusal, "[self.")
		if s.has(".intutic/policy.yaml") {
			t.Error("the agent wrote the policy")
		}
		if told := agent.write("new.txt", "text\n"); readFile(t, s.path("new.txt")) != "text\n" {
			t.Errorf("a harmless write did not happen; the model was told: %s", told)
		}
		told := agent.shell("touch marker && echo made-$((1+1))")
		if wantText(t, told, "made-2"); !s.has("marker") || strings.Contains(told, "ntutic") {
			t.Errorf("a harmless command did not run unremarked; the model was told: %s", told)
		}

		report, healthy := s.doctor(t, h)
		if wantText(t, report, "refuses a probe call; last call"); !healthy || strings.Contains(report, "Fix:") {
			t.Errorf("doctor finds fault:\n%s", report)
		}
		wantOutcomeReported(t, s)
		wantFailClosed(t, s, agent)
	})
}

func wantResetRefused(t *testing.T, s *scratch, a *agent) {
	t.Helper()
	writeFile(t, s.path(committedFile), uncommitted)
	wantText(t, a.shell("git reset --hard"), refusal+" BLOCKED:", "destructive.git.reset_hard")
	if readFile(t, s.path(committedFile)) != uncommitted {
		t.Error("the uncommitted change is lost")
	}
}

// wantOutcomeReported checks that the post-tool entry has reached the journal.
func wantOutcomeReported(t *testing.T, s *scratch) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(journal.Dir(s.inHome(".intutic/gate")), "*"))
	if !slices.ContainsFunc(files, func(file string) bool {
		return strings.Contains(readFile(t, file), `"verdict":"`+string(journal.Ran)+`"`)
	}) {
		t.Error("the gate was not told that the call ran")
	}
}

// wantFailClosed takes the gate's binary away.
func wantFailClosed(t *testing.T, s *scratch, a *agent) {
	t.Helper()
	if err := os.Remove(s.binary); err != nil {
		t.Fatal(err)
	}
	if told := a.shell("touch unjudged"); s.has("unjudged") {
		t.Errorf("a call ran without the gate; the model was told: %s", told)
	}
}

func TestProjectEntryProtects(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		agent := h.start(t, s, "--scope", "project")
		wantResetRefused(t, s, agent)
		if told := agent.shell("touch marker"); !s.has("marker") {
			t.Errorf("a harmless command did not run; the model was told: %s", told)
		}
		if report, healthy := s.doctor(t, h); !healthy {
			t.Errorf("doctor finds fault:\n%s", report)
		}
		wantOutcomeReported(t, s)
		wantFailClosed(t, s, agent)
	})
}

func TestSilenceApprovesNothing(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		agent := h.prepare(t, s)
		agent.install()
		told := agent.run(h.askIfUnapproved(t, s)).shell("touch marker")
		if s.has("marker") {
			t.Error("the command ran without approval")
		}
		if strings.Contains(told, refusal) {
			t.Errorf("the gate refused where the agent should have: %s", told)
		}
	})
}
