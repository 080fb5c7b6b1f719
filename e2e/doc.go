// Package e2e tests the built gate inside real coding agents, offline, against a
// scripted model on loopback. Each agent is one file, and is set up by install alone.
//
// A test plays the model, one tool call at a time:
//
//	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
//		agent := h.start(t, s)
//		told := agent.shell("touch marker")
//		told = agent.write("notes.txt", "text")
//	})
//
// INTUTIC_E2E_GATE names a binary to test in place of a fresh build.
package e2e
