package sessiontest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// ScriptCommand returns a testscript command that gives each script a server:
//
//	anthropic start              sets $ANTHROPIC_BASE_URL and $ANTHROPIC_API_KEY
//	anthropic session ID [FILE]  makes the session that the other verbs use; FILE holds its agent
//	anthropic bash COMMAND       pauses on a command
//	anthropic pause TYPE FIELDS  pauses on any call; FIELDS are JSON members
//	anthropic emit TYPE FIELDS   adds any other event
//	anthropic answer [last]      waits for the first (or last) pause not yet shown, and prints its answers
//	anthropic unanswered         fails if the first such pause has an answer
//	anthropic fail OP STATUS     fails every get, list, stream or send; 0 fails none
//	anthropic end HOW            terminated, deleted or archived
func ScriptCommand() func(ts *testscript.TestScript, negated bool, args []string) {
	var scripts sync.Map // of *testscript.TestScript to *script
	return func(ts *testscript.TestScript, _ bool, args []string) {
		if args = append(args, "", "", ""); args[0] == "start" {
			server := NewServer()
			ts.Defer(server.Close)
			ts.Setenv("ANTHROPIC_BASE_URL", server.URL)
			ts.Setenv("ANTHROPIC_API_KEY", Key)
			scripts.Store(ts, &script{ts: ts, server: server})
			return
		}
		running, ok := scripts.Load(ts)
		if !ok {
			ts.Fatalf("usage: anthropic start, then anthropic VERB")
		}
		running.(*script).run(args[0], args[1:])
	}
}

type script struct {
	ts      *testscript.TestScript
	server  *Server
	session *Session
	unshown []string
}

func (s *script) run(verb string, args []string) {
	switch verb {
	case "session":
		var options Options
		if args[1] != "" {
			options.Agent = s.ts.ReadFile(args[1])
		}
		s.session, s.unshown = s.server.Add(args[0], options), nil
	case "bash":
		s.unshown = append(s.unshown, s.session.Bash(args[0]))
	case "pause":
		s.unshown = append(s.unshown, s.session.Pause(args[0], args[1]))
	case "emit":
		s.session.Emit(args[0], args[1])
	case "answer":
		at := 0
		if args[0] == "last" {
			at = len(s.unshown) - 1
		}
		s.session.Await(s.unshown[at])
		for _, a := range s.session.Answers(s.unshown[at]) {
			fmt.Fprintln(s.ts.Stdout(), strings.TrimSpace(a.Result+" "+a.DenyMessage))
		}
		s.unshown = slices.Delete(s.unshown, at, at+1)
	case "unanswered":
		if answers := s.session.Answers(s.unshown[0]); len(answers) > 0 {
			s.ts.Fatalf("the call has been answered: %v", answers)
		}
	case "fail":
		status, err := strconv.Atoi(cmp.Or(args[1], "0"))
		s.ts.Check(err)
		s.server.Script(Failing(Operation(args[0]), Fault(status), -1))
	case "end":
		s.session.End(args[0])
	default:
		s.ts.Fatalf("anthropic has no verb %q", verb)
	}
}
