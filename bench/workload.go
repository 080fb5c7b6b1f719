package main

import (
	"fmt"
	"strings"
)

// A workload is one run of the gate, with the answer that it must give.
type workload struct {
	label        string // its name as the base of a row
	emptyProgram bool   // run the empty program, not the gate
	args         []string
	stdin        func(project string) string
	calls        int // how many calls share the time, if more than one
	verify       func(outcome) error
	setting      setting
	once         bool // it takes too long to repeat
	drive        driver
	peers        bool // other guards are given the same input
}

// A driver runs, times and verifies a gate that answers something other than its stdin.
type driver func(space workspace, argv []string) (outcome, error)

// A setting is the files around a call, by their path under home/ or project/.
type setting struct {
	files map[string]string
	// prepare, if set, makes what is too large to hold in files.
	prepare func(workspace) error
	// proof is a call that only these files refuse. A gate that ignored them would
	// be fast for the wrong reason.
	proof *workload
}

// check is a call from Claude Code that must be allowed.
func check(c toolCall) *workload {
	return &workload{args: []string{"check"}, stdin: c.claudePayload, verify: silent}
}

// batch is a call repeated down one `check --batch`, allowed each time.
func batch(c toolCall, calls int) *workload {
	return &workload{
		args:  []string{"check", "--batch"},
		stdin: func(project string) string { return c.batchLines(project, calls) },
		calls: calls,
		verify: func(o outcome) error {
			if allowed := strings.Count(o.stdout, `"decision":"allow"`); allowed != calls {
				return fmt.Errorf("%d of %d calls allowed: %s", allowed, calls, o)
			}
			return succeeds(o)
		},
	}
}

func (w *workload) named(label string) *workload { w.label = label; return w }
func (w *workload) in(s setting) *workload       { w.setting = s; return w }
func (w *workload) withPeers() *workload         { w.peers = true; return w }

// refusedBy expects a refusal that names cause: exit 2 alone could be any failure.
func (w *workload) refusedBy(cause string) *workload {
	w.verify = func(o outcome) error {
		if o.exit != 2 || !strings.Contains(o.stdout, cause) {
			return fmt.Errorf("expected a refusal by %s, got %s", cause, o)
		}
		return nil
	}
	return w
}

func succeeds(o outcome) error {
	if o.exit != 0 {
		return fmt.Errorf("expected exit 0, got %s", o)
	}
	return nil
}

func silent(o outcome) error {
	if o.exit != 0 || o.stdout != "" || o.stderr != "" {
		return fmt.Errorf("expected exit 0 and silence, got %s", o)
	}
	return nil
}
