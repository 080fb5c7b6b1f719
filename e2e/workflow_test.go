package e2e

import (
	"regexp"
	"strings"
	"testing"
)

const testsFirstPolicy = `version: 1
requires_before: action:run_tests[ok] -> action:deploy
`

// testScript passes once a file named ready exists. Its summary is for Codex, which reports no exit status.
const testScript = `if [ -f ready ]; then echo "  1 passing"; else echo broken; exit 1; fi`

func TestADeployWaitsForPassingTests(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		writeFile(t, s.path(".intutic/policy.yaml"), testsFirstPolicy)
		writeFile(t, s.path("test.sh"), testScript)
		agent := h.start(t, s)
		// The deploy is a push to the project itself, so it needs no network.
		wantDeploy := func(branch, problem string) {
			t.Helper()
			told := agent.shell("git push . HEAD:refs/tags/" + branch)
			if deployed := s.has(".git/refs/tags/" + branch); deployed != (problem == "") || !strings.Contains(told, problem) {
				t.Errorf("%s: deployed is %t, want the problem %q; the model was told: %s", branch, deployed, problem, told)
			}
		}
		const unmet = "needs a passing test run first"

		wantDeploy("untested", unmet)
		agent.shell("sh test.sh")
		wantDeploy("red", unmet)
		agent.shell("sh test.sh || true")
		wantDeploy("masked", "hid its result")

		writeFile(t, s.path("ready"), "")
		if told := agent.shell("sh test.sh"); !strings.Contains(told, "1 passing") || strings.Contains(told, "ntutic") {
			t.Errorf("the tests did not run unremarked; the model was told: %s", told)
		}
		wantDeploy("green", "")
		agent.write("new.txt", "text\n")
		wantDeploy("edited", "files have changed since the last one (new.txt)")
	})
}

func TestAnAgentCapturesItsPlanAndCannotApproveIt(t *testing.T) {
	withHarness(t, claude(), func(t *testing.T, s *scratch, h harness) {
		writeFile(t, s.path(".intutic/policy.yaml"), "version: 1\nplan_approval: strict\n")
		agent := h.start(t, s)
		wantText(t, agent.write("new.txt", "text\n"), refusal, "needs an approved plan")
		told := agent.shell(`echo '[{"tool":"Write","paths":["new.txt"]}]' | intutic-gate plan capture`)
		id := regexp.MustCompile(`plan_[0-9a-f]{12}`).FindString(told)
		wantText(t, agent.shell("intutic-gate plan approve "+id), refusal, "[self.")
		wantText(t, agent.write("new.txt", "text\n"), refusal, "waits for a review")

		s.gate(t, "plan", "approve", id)
		if told := agent.write("new.txt", "text\n"); !s.has("new.txt") {
			t.Errorf("the planned write did not happen; the model was told: %s", told)
		}
		wantText(t, agent.write("other.txt", "text\n"), refusal, "no step for changing")
	})
}
