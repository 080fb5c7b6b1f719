package eval

import (
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
)

// A joined is a scratch home with a control plane and a clock of its own.
type joined struct {
	*scratch
	t      *testing.T
	server *controlplanetest.Server
	now    time.Time
	shown  int
}

func newJoined(t *testing.T) *joined {
	t.Helper()
	j := &joined{scratch: newScratch(t), t: t, server: controlplanetest.Start(), now: time.Now()}
	t.Cleanup(j.server.Close)
	j.config.SessionID, j.config.WorkspaceID, j.config.Now = "s1", controlplanetest.Workspace, func() time.Time { return j.now }
	j.config.Remote = Remote{
		Client:      controlplane.NewClient(j.server.Account(controlplanetest.DeveloperKey), time.Minute),
		UseSOPRules: true, UseHookGate: true, FailClosed: true, ReadOnlyTools: []string{"read_file"},
	}
	return j
}

func (j *joined) answer(route string, status int, body string) {
	j.server.Script(route, controlplanetest.Answer{Status: status, Body: body})
}

func (j *joined) tool(name, input string) *call.Call {
	j.t.Helper()
	value, err := call.Parse([]byte(input))
	if err != nil {
		j.t.Fatal(err)
	}
	return &call.Call{Tool: name, Input: value, Dir: j.project}
}

// asked returns the bodies of the requests to a route.
func (j *joined) asked(route string) (bodies []string) {
	for _, r := range j.server.Requests() {
		if r.Route == route {
			bodies = append(bodies, r.Body)
		}
	}
	return bodies
}

// events delivers and returns the events since it was last called.
func (j *joined) events() []controlplane.Event {
	j.t.Helper()
	if _, err := New(j.config).Spool().Flush(j.t.Context(), j.config.Remote.Client.SendEvents); err != nil {
		j.t.Fatal(err)
	}
	fresh := j.server.Events()[j.shown:]
	j.shown += len(fresh)
	return fresh
}

func (j *joined) lastEvent() controlplane.Event {
	j.t.Helper()
	events := j.events()
	if len(events) == 0 {
		j.t.Fatal("there is no event")
	}
	return events[len(events)-1]
}
