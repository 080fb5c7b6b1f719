package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/journal"
)

func TestParallelChecksShareAFaultsLimit(t *testing.T) {
	t.Parallel()
	const processes, times = 100, 7
	plan := fmt.Appendf(nil, `{"v":1,"runId":"run-01","canary":"E-INTUTIC-0A1B","faults":[{"id":"tool.error","times":%d}]}`, times)
	events := filepath.Join(t.TempDir(), "events.jsonl")
	var checks []*exec.Cmd
	var release []func()
	for range processes {
		cmd := command(t, "intutic-gate", "check", "--deadline-ms=600000")
		cmd.Env = append(cmd.Env, chaos.PlanVariable+"="+base64.RawURLEncoding.EncodeToString(plan), chaos.EventsVariable+"="+events)
		stdin, _ := cmd.StdinPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(stdin, bashCall("ls"))
		checks, release = append(checks, cmd), append(release, func() { stdin.Close() })
	}
	// All are running by now, so they reach the counters together.
	for _, f := range release {
		f()
	}
	statuses := map[int]int{}
	for _, cmd := range checks {
		_ = cmd.Wait()
		statuses[cmd.ProcessState.ExitCode()]++
	}
	if statuses[2] != times || statuses[0] != processes-times {
		t.Errorf("exit statuses: %v", statuses)
	}

	written, _ := os.ReadFile(events)
	counts, numbers := map[chaos.EventType]int{}, map[int]bool{}
	for line := range bytes.Lines(written) {
		event, wellFormed := chaos.ParseEvent(line)
		if !wellFormed || !strings.HasSuffix(string(line), "}\n") {
			t.Errorf("not a whole event: %q", line)
		}
		if counts[event.Type]++; event.Type == chaos.FaultInjected {
			numbers[event.Call] = true
		}
	}
	if counts[chaos.PlanLoaded] != 1 || counts[chaos.GateDecision] != processes || counts[chaos.FaultInjected] != times ||
		counts[chaos.ToolCall] != processes-times || len(numbers) != times {
		t.Errorf("events: %v, with faults on calls %v", counts, numbers)
	}

	recording, _ := os.ReadFile(chaos.RecordingPath(events))
	for line := range bytes.Lines(recording) {
		if _, err := journal.Parse(line); err != nil {
			t.Errorf("not a whole entry: %q (%v)", line, err)
		}
	}
	if recorded := bytes.Count(recording, []byte("\n")); recorded != processes {
		t.Errorf("%d calls were recorded", recorded)
	}
}
