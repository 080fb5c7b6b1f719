// Package sessiontest is a Managed Agents API on loopback, for tests and benchmarks.
package sessiontest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// GatedTools is the tool list of a session whose every built-in tool asks.
const GatedTools = `[{"type":"agent_toolset_20260401","default_config":{"enabled":true,"permission_policy":{"type":"always_ask"}},"configs":[]}]`

// An Answer is a confirmation that the server took.
type Answer struct {
	ToolUseID   string `json:"tool_use_id"`
	Result      string `json:"result"`
	DenyMessage string `json:"deny_message"`
}

// Options say how a session behaves.
type Options struct {
	// Agent and Resources are JSON, and stand in for an agent with [GatedTools] and for no resource.
	Agent, Resources string
	// Queues leaves confirmations unprocessed: they have no time, and no result follows.
	Queues bool
	// Forgets keeps no history and no answers.
	Forgets bool
	// OnAnswer hears of each confirmation. It must not use the session.
	OnAnswer func(Answer)
}

// A Session is one session's events. As the API is said to, it takes a second
// confirmation of a call, and rejects a whole request that has one for a call that does not wait.
type Session struct {
	options Options

	mutex   sync.Mutex
	status  string
	count   int
	history []record
	waiting []string
	answers map[string][]Answer
	streams []*stream
}

type record struct {
	kind, json string
	// at is zero while the event is queued.
	at time.Time
}

type stream struct {
	frames chan string
	// gone is closed when the client has left, and dropped to make the server leave.
	gone, dropped chan struct{}
}

// Emit adds an event, with fields as JSON members, and returns its id.
func (s *Session) Emit(kind, fields string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.emit(kind, fields)
}

func (s *Session) emit(kind, fields string) string {
	s.count++
	id, stamp := fmt.Sprintf("sevt_%d", s.count), "null"
	r := record{kind: kind}
	if !s.options.Queues || kind != "user.tool_confirmation" {
		// Four events share each second, so the time alone does not order them.
		r.at = time.Date(2027, 1, 2, 10, 0, s.count/4, 0, time.UTC)
		stamp = `"` + r.at.Format(time.RFC3339) + `"`
	}
	r.json = strings.TrimSuffix(fmt.Sprintf(`{"id":%q,"type":%q,"processed_at":%s,%s`, id, kind, stamp, fields), ",") + "}"
	if !s.options.Forgets && kind != "session.deleted" {
		s.history = append(s.history, r)
	}
	s.broadcast("event: " + kind + "\ndata: " + r.json + "\n\n")
	return id
}

// Frame sends text as it is on every stream.
func (s *Session) Frame(text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.broadcast(text)
}

func (s *Session) broadcast(frame string) {
	s.streams = slices.DeleteFunc(s.streams, func(to *stream) bool {
		select {
		case to.frames <- frame:
			return false
		case <-to.gone:
			return true
		}
	})
}

// Pause adds an event that asks for a confirmation, and returns its id.
func (s *Session) Pause(kind, fields string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	id := s.emit(kind, fields+`,"evaluated_permission":"ask","evaluation":{"type":"always_ask"}`)
	s.waiting = append(s.waiting, id)
	return id
}

// Bash pauses on a command in printable ASCII.
func (s *Session) Bash(command string) string {
	return s.Pause("agent.tool_use", fmt.Sprintf(`"name":"bash","input":{"command":%q}`, command))
}

// Idle lists the calls that wait, or ends the turn if none does.
func (s *Session) Idle() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle()
}

func (s *Session) idle() {
	reason := `{"type":"end_turn"}`
	if len(s.waiting) > 0 {
		reason = `{"type":"requires_action","event_ids":["` + strings.Join(s.waiting, `","`) + `"]}`
	}
	s.emit("session.status_idle", `"stop_reason":`+reason+`,"stop_details":null`)
}

// Interrupt ends the turn, and returns the calls that were left unanswered.
func (s *Session) Interrupt() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	left := s.waiting
	s.waiting = nil
	s.emit("user.interrupt", "")
	s.idle()
	return left
}

// Abandon makes a call stop waiting, with no event to show it.
func (s *Session) Abandon(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other string) bool { return other == id })
}

// Confirm takes confirmations, as from any client, and reports whether they were in order.
func (s *Session) Confirm(answers ...Answer) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if slices.ContainsFunc(answers, func(a Answer) bool {
		wellFormed := a.Result == "deny" || a.Result == "allow" && a.DenyMessage == ""
		return !wellFormed || !slices.Contains(s.waiting, a.ToolUseID) && s.answers[a.ToolUseID] == nil
	}) {
		return false
	}
	for _, a := range answers {
		s.waiting = slices.DeleteFunc(s.waiting, func(id string) bool { return id == a.ToolUseID })
		if !s.options.Forgets {
			s.answers[a.ToolUseID] = append(s.answers[a.ToolUseID], a)
		}
		if s.options.OnAnswer != nil {
			s.options.OnAnswer(a)
		}
		s.emit("user.tool_confirmation", fmt.Sprintf(`"tool_use_id":%q,"result":%q`, a.ToolUseID, a.Result))
		if !s.options.Queues {
			s.emit("agent.tool_result", fmt.Sprintf(`"tool_use_id":%q,"content":[{"type":"text","text":"done"}]`, a.ToolUseID))
		}
	}
	if !s.options.Queues {
		s.idle()
	}
	return true
}

// Answers returns every confirmation of a call.
func (s *Session) Answers(id string) []Answer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.answers[id])
}

// Await returns a call's first confirmation, or the zero Answer if none comes.
func (s *Session) Await(id string) Answer {
	if !Eventually(func() bool { return len(s.Answers(id)) > 0 }) {
		return Answer{}
	}
	return s.Answers(id)[0]
}

// Eventually waits for a condition, for far longer than a loaded machine needs.
func Eventually(holds func() bool) bool {
	for giveUp := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			return false
		}
	}
	return true
}

// Streams counts the streams that carry events.
func (s *Session) Streams() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.streams)
}

// End ends the session as "terminated", "deleted" or "archived". Archiving sends no event.
func (s *Session) End(how string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch s.status = how; how {
	case "terminated":
		s.emit("session.status_terminated", "")
	case "deleted":
		s.emit("session.deleted", "")
	}
}

// DropStreams closes the open streams.
func (s *Session) DropStreams() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, open := range s.streams {
		close(open.dropped)
	}
	s.streams = nil
}

// Unstreamed returns the result of add, whose events reach the history but no stream.
func (s *Session) Unstreamed(add func() string) string {
	s.mutex.Lock()
	streams := s.streams
	s.streams = nil
	s.mutex.Unlock()
	id := add()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.streams = append(s.streams, streams...)
	return id
}

// StallStreams leaves the open streams half-open: they stay, and carry nothing more.
func (s *Session) StallStreams() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.streams = nil
}
