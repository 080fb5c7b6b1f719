package install

import (
	"os/exec"
	"strings"
	"testing"
)

// runEntry runs a harness's entry with only bin on PATH besides the system's.
func runEntry(t *testing.T, h Harness, m Machine, scope Scope, bin string) (status int, output string) {
	t.Helper()
	changes := h.Install(m, scope)
	for i := range changes {
		changes[i].Apply()
	}
	args := h.Entries(m, scope)[0].Command
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = []string{"PATH=" + bin + ":/bin:/usr/bin"}
	text, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(text)
}

func TestAProjectEntryRefusesWhereTheGateIsMissing(t *testing.T) {
	needUnix(t)
	m := newMachine(t)
	if _, err := exec.LookPath("/usr/bin/" + gateName); err == nil {
		t.Skip("the gate is installed for the whole machine")
	}
	for _, h := range []Harness{claude(), codex(), gemini(), copilot(), cursor(), windsurf(), cline()} {
		status, output := runEntry(t, h, m, Project, m.Home)
		stopped := status == 2 || h.Name == "cline" && status == 0 && strings.Contains(output, `"cancel":true`)
		if !stopped || !strings.Contains(output, "Ask the user to install it") {
			t.Errorf("%s: status %d, output %s", h.Name, status, output)
		}
	}
}

func TestACrashRefusesWhereTheHarnessHasNoSwitchForThat(t *testing.T) {
	needUnix(t)
	m := newMachine(t)
	bin := m.Home + "/it's $here"
	m.Binary = bin + "/" + gateName
	save(t, m.Binary, "#!/bin/sh\necho \"ran $1\"; exit 1\n")
	for _, h := range []Harness{gemini(), vscode(), windsurf()} {
		for _, scope := range []Scope{User, Project} {
			if status, output := runEntry(t, h, m, scope, bin); status != 2 || !strings.Contains(output, "ran check") {
				t.Errorf("%s, %s: status %d, output %s", h.Name, scope, status, output)
			}
		}
	}
}
