package e2e

import (
	"bytes"
	"path/filepath"
	"testing"

	"intutic-gate/internal/testtool"
)

// A harness is what the tests need to know about one coding agent.
type harness struct {
	// name is its program's too.
	name string
	api  modelAPI
	// configure writes the agent's own settings, with no hook in them, and
	// returns the environment that points it at the model.
	configure func(t *testing.T, s *scratch, modelURL string) []string
	// trustHooks does what install tells the person to do, if anything.
	trustHooks func(t *testing.T, s *scratch)
	// args start a headless run whose calls need no approval.
	args []string
	// askIfUnapproved changes the settings so that a shell command needs approval, and returns such a run's arguments.
	askIfUnapproved func(t *testing.T, s *scratch) []string
	shell           func(command string) toolCall
	write           func(file, content string) toolCall
}

// forEachHarness runs a test offline for each agent, in a scratch of its own.
func forEachHarness(t *testing.T, test func(*testing.T, *scratch, harness)) {
	t.Parallel()
	for _, h := range []harness{claude(), codex(), gemini(), copilot(), opencode()} {
		t.Run(h.name, func(t *testing.T) { withHarness(t, h, test) })
	}
}

func withHarness(t *testing.T, h harness, test func(*testing.T, *scratch, harness)) {
	t.Parallel()
	testtool.Require(t, h.name)
	gate := gateBinary(t)
	offline(t, gate, func() { test(t, newScratch(t, gate), h) })
}

// An agent is one session of a harness. Each method has the model make a tool
// call, and returns what the model is told.
type agent struct {
	t       *testing.T
	harness harness
	scratch *scratch
	model   *model
	// ended is closed once output and err are set.
	ended  chan struct{}
	output bytes.Buffer
	err    error
}

// start installs the gate, with any arguments for install, and starts a session.
func (h harness) start(t *testing.T, s *scratch, installArgs ...string) *agent {
	t.Helper()
	a := h.prepare(t, s)
	a.install(installArgs...)
	return a.run(h.args)
}

// prepare configures an agent that does not have the gate yet.
func (h harness) prepare(t *testing.T, s *scratch) *agent {
	a := &agent{t: t, harness: h, scratch: s, model: serveModel(t, h.api), ended: make(chan struct{})}
	s.env = h.configure(t, s, a.model.url)
	return a
}

func (a *agent) install(args ...string) {
	a.t.Helper()
	a.scratch.gate(a.t, append([]string{"install", a.harness.name}, args...)...)
	if a.harness.trustHooks != nil {
		a.harness.trustHooks(a.t, a.scratch)
	}
}

// run starts the session, which ends with the test.
func (a *agent) run(args []string) *agent {
	cmd := a.scratch.command(a.t, a.harness.name, args...)
	cmd.Stdout, cmd.Stderr = &a.output, &a.output
	go func() {
		defer close(a.ended)
		a.err = cmd.Run()
	}()
	a.t.Cleanup(func() {
		close(a.model.calls)
		if <-a.ended; a.err != nil || a.t.Failed() {
			a.t.Errorf("%s ended (error: %v) after printing:\n%s", a.harness.name, a.err, &a.output)
		}
	})
	return a
}

func (a *agent) shell(command string) string {
	a.t.Helper()
	return a.call(a.harness.shell(command))
}

// write creates a file with the agent's own tool. A relative path starts in the project.
func (a *agent) write(file, content string) string {
	a.t.Helper()
	if !filepath.IsAbs(file) {
		file = a.scratch.path(file)
	}
	return a.call(a.harness.write(file, content))
}

func (a *agent) call(c toolCall) string {
	a.t.Helper()
	a.model.calls <- c
	select {
	case told := <-a.model.results:
		return told
	case <-a.ended:
		a.t.Fatalf("the model got no result for %s %s", c.name, c.input)
		return ""
	}
}
