package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

const holdPolicy = `version: 1
rules:
  - {id: tags, action: hold, reason: Tags are reviewed, command: git tag}
`

func TestHeldCallRunsOnceApproved(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		const held, tag = "git tag v1", ".git/refs/tags/v1"
		writeFile(t, s.path(".intutic/policy.yaml"), holdPolicy)
		// With both entries, most agents ask the gate twice about each call.
		agent := h.prepare(t, s)
		s.gate(t, "install", h.name, "--scope", "project")
		agent.install()
		agent.run(h.args)

		told := agent.shell(held)
		id := onlyHold(t, s)
		wantText(t, told, refusal, "HELD", "Tags are reviewed", id)
		wantText(t, agent.shell("intutic-gate decision approve "+id), refusal, "[self.")
		wantText(t, agent.shell(held), "HELD", id)
		if s.has(tag) {
			t.Fatal("the call ran without approval")
		}

		s.gate(t, "decision", "approve", "--once", id)
		if told := agent.shell(held); !s.has(tag) {
			t.Errorf("the approved call did not run; the model was told: %s", told)
		}
		wantText(t, agent.shell(held), "HELD", "has been used")
	})
}

// Nobody answers a prompt in these runs, so the call must not run whichever way it is put to a person.
func TestAskNeverRunsTheCallUnanswered(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		writeFile(t, s.path(".intutic/policy.yaml"), strings.Replace(holdPolicy, "action: hold", "action: ask", 1))
		told := h.start(t, s).shell("git tag v1")
		if s.has(".git/refs/tags/v1") {
			t.Errorf("the call ran; the model was told: %s", told)
		}
		if prompts := h.name == "claude" || h.name == "copilot"; !prompts {
			wantText(t, told, "HELD", "Tags are reviewed", onlyHold(t, s))
		} else if strings.Contains(told, "HELD") {
			t.Errorf("the call was held where the agent can ask: %s", told)
		}
	})
}

// onlyHold returns the id of the one hold that waits.
func onlyHold(t *testing.T, s *scratch) string {
	t.Helper()
	listed := s.gate(t, "decision", "list", "--json")
	var holds []struct{ ID string }
	if err := json.Unmarshal([]byte(listed), &holds); err != nil || len(holds) != 1 {
		t.Fatalf("want one hold (error: %v):\n%s", err, listed)
	}
	return holds[0].ID
}
