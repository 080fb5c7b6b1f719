package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"intutic-gate/internal/session/sessiontest"
)

// sessionRows ask that a pause cost no more than a hook does, and that memory not grow with the session.
func sessionRows(typical *workload) []row {
	long, short := watching(events(100_000)), watching(events(20_000)).named("a fifth of them")
	reviewed := watching(approval).in(setting{files: map[string]string{
		"home/.intutic/policy.yaml": "version: 1\nrules: [{id: releases, action: hold, reason: Releases are reviewed, actions: [publish]}]\n",
	}})
	long.once, short.once, reviewed.once = true, true, true
	return []row{
		{"`session watch`, pause to confirmation", wallTime, watching(pauses), 1, typical},
		{"`session watch`, approval to confirmation", wallTime, reviewed, 2, nil},
		{"`session watch` over 100,000 events", peakMemory, long, 1.25, short},
	}
}

// A watched is a session on a loopback server, with the gate watching it.
type watched struct {
	*sessiontest.Session
	answers chan sessiontest.Answer
	space   workspace
	gate    string
}

// watching runs `session watch` while play acts the session's part. The time is the one that play returns.
func watching(play func(watched) (time.Duration, error)) *workload {
	w := &workload{args: []string{"session", "watch", "sesn_1"}}
	w.drive = func(space workspace, argv []string) (outcome, error) {
		server := sessiontest.NewServer()
		defer server.Close()
		s := watched{answers: make(chan sessiontest.Answer, 16), space: space, gate: argv[len(argv)-len(w.args)-1]}
		s.Session = server.Add("sesn_1", sessiontest.Options{OnAnswer: func(a sessiontest.Answer) { s.answers <- a }})
		var elapsed time.Duration
		played := make(chan error, 1)
		go func() {
			defer s.End("terminated")
			err := s.allowed(s.Bash("true")) // the gate has started, and read the history
			if err == nil {
				elapsed, err = play(s)
			}
			played <- err
		}()
		o, err := space.run(slices.Concat([]string{"env", "ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + sessiontest.Key}, argv), "", succeeds)
		if err == nil {
			err = <-played
			o.elapsed = elapsed
		}
		return o, err
	}
	return w
}

// allowed waits for the next confirmation, which must allow this call.
func (s watched) allowed(id string) error {
	select {
	case a := <-s.answers:
		if a.ToolUseID != id || a.Result != "allow" {
			return fmt.Errorf("expected %s to be allowed, got %v", id, a)
		}
		return nil
	case <-time.After(runLimit("")):
		return fmt.Errorf("%s had no answer", id)
	}
}

// pauses returns the mean wait of calls made one after another.
func pauses(s watched) (time.Duration, error) {
	const calls = 50
	start := time.Now()
	for range calls {
		if err := s.allowed(s.Bash("git status")); err != nil {
			return 0, err
		}
	}
	return time.Since(start) / calls, nil
}

// events plays calls of five events each: a message, a pause, its confirmation, its result and an idle.
func events(count int) func(watched) (time.Duration, error) {
	return func(s watched) (time.Duration, error) {
		start := time.Now()
		for i := range count / 5 {
			s.Emit("agent.message", `"content":[{"type":"text","text":"Next I list the folder."}]`)
			if err := s.allowed(s.Bash(fmt.Sprint("ls build/", i))); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}
}

// approval returns the time from starting `decision approve` to the allow.
func approval(s watched) (time.Duration, error) {
	id, holdID := s.Bash("npm publish"), regexp.MustCompile(`hold_\w+`)
	var hold string
	if !sessiontest.Eventually(func() bool {
		o, _ := s.space.run([]string{s.gate, "decision", "list"}, "", succeeds) // a failure lists no hold
		hold = holdID.FindString(o.stdout)
		return hold != ""
	}) {
		return 0, errors.New("the call was not held")
	}
	start := time.Now()
	_, err := s.space.run([]string{s.gate, "decision", "approve", hold, "--once"}, "", succeeds)
	if err == nil {
		err = s.allowed(id)
	}
	return time.Since(start), err
}
