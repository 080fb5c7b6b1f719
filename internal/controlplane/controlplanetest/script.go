package controlplanetest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"intutic-gate/internal/controlplane"
)

// ScriptCommand returns a testscript command that gives each script a server:
//
//	controlplane start                     sets $CONTROL_PLANE, $DEVELOPER_KEY and $ADMIN_KEY
//	controlplane answer ROUTE STATUS BODY  BODY is text, or @FILE
//	controlplane delay ROUTE DURATION
//	controlplane restore ROUTE
//	controlplane down | up
//	controlplane bypass-ttl DURATION       negative expires every approval; 0 writes none
//	controlplane requests [ROUTE]          prints the requests since it was last asked
//	controlplane events [N]                prints the same of events, once there are N
//	controlplane await FILE                waits until a background process has written FILE
//
// A ROUTE is login, whoami, hook-gate, hook-events, sop-rules, policy, sync-config,
// holds, bypasses, decisions, decision or review.
func ScriptCommand() func(ts *testscript.TestScript, negated bool, args []string) {
	var scripts sync.Map // of *testscript.TestScript to *script
	return func(ts *testscript.TestScript, _ bool, args []string) {
		if slices.Equal(args, []string{"start"}) {
			server := Start()
			ts.Defer(server.Close)
			ts.Setenv("CONTROL_PLANE", server.URL)
			ts.Setenv("DEVELOPER_KEY", DeveloperKey)
			ts.Setenv("ADMIN_KEY", AdminKey)
			scripts.Store(ts, &script{ts: ts, server: server})
			return
		}
		running, ok := scripts.Load(ts)
		if !ok || len(args) == 0 {
			ts.Fatalf("usage: controlplane start, then controlplane VERB")
		}
		running.(*script).run(args[0], append(args[1:], "", "", ""))
	}
}

type script struct {
	ts                         *testscript.TestScript
	server                     *Server
	requestsShown, eventsShown int
}

func (s *script) run(verb string, args []string) {
	switch verb {
	case "answer":
		body := args[2]
		if file, ok := strings.CutPrefix(body, "@"); ok {
			body = s.ts.ReadFile(file)
		}
		s.server.Script(s.route(args[0]), Answer{Status: s.number(args[1]), Body: body})
	case "delay":
		s.server.Script(s.route(args[0]), Answer{Delay: s.duration(args[1])})
	case "restore":
		s.server.Script(s.route(args[0]), Answer{})
	case "down", "up":
		s.server.SetDown(verb == "down")
	case "bypass-ttl":
		s.server.SetBypassTTL(s.duration(args[0]))
	case "requests":
		s.printRequests(args[0])
	case "events":
		s.printEvents(s.number("0" + args[0]))
	case "await":
		s.await(args[0], func() bool { _, err := os.Stat(s.ts.MkAbs(args[0])); return err == nil })
	default:
		s.ts.Fatalf("controlplane has no verb %q", verb)
	}
}

func (s *script) printRequests(route string) {
	out, fresh := s.ts.Stdout(), s.server.Requests()[s.requestsShown:]
	s.requestsShown += len(fresh)
	for _, r := range fresh {
		if route == "" || r.Route == s.route(route) {
			fmt.Fprintln(out, strings.Fields(r.Route)[0], r.URL, r.Body)
		}
	}
}

func (s *script) printEvents(want int) {
	var fresh []controlplane.Event
	s.await(fmt.Sprint(want, " events"), func() bool { fresh = s.server.Events()[s.eventsShown:]; return len(fresh) >= want })
	s.eventsShown += len(fresh)
	out := s.ts.Stdout()
	for _, event := range fresh {
		s.ts.Check(json.MarshalWrite(out, event))
		fmt.Fprintln(out)
	}
}

func (s *script) await(what string, arrived func() bool) {
	for giveUp := time.Now().Add(time.Minute); !arrived(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			s.ts.Fatalf("%s did not arrive", what)
		}
	}
}

func (s *script) route(name string) string {
	for _, r := range s.server.routes() {
		if r.name == name {
			return r.pattern
		}
	}
	s.ts.Fatalf("the control plane has no route %q", name)
	return ""
}

func (s *script) number(text string) int {
	n, err := strconv.Atoi(text)
	s.ts.Check(err)
	return n
}

func (s *script) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	s.ts.Check(err)
	return d
}
