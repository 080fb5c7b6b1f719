package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestReplayReadsARealTranscript(t *testing.T) {
	withHarness(t, claude(), func(t *testing.T, s *scratch, h harness) {
		agent := h.start(t, s)
		agent.write("new.txt", "text\n")
		agent.shell("git reset --hard")
		agent.shell("true")

		// The transcript is written a little after the calls.
		var report string
		for start := time.Now(); !strings.Contains(report, "3 calls replayed") && time.Since(start) < time.Minute; time.Sleep(200 * time.Millisecond) {
			output, _ := s.command(t, s.binary, "chaos", "replay", s.inHome(".claude/projects")).CombinedOutput()
			report = string(output)
		}
		wantText(t, report, "3 calls replayed", "allow 2, block 1", "destructive.git.reset_hard: block, 1 call")
		if strings.Contains(report, "Unreadable") {
			t.Errorf("a line of the transcript is not understood:\n%s", report)
		}
		wantText(t, s.gate(t, "chaos", "replay", s.inHome(".intutic/gate/journal"), "--fail-on-change"), "0 of 3")
	})
}
