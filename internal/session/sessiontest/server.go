package sessiontest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Key is the only API key that a Server takes.
const Key = "made-up-test-key"

// An Operation is a kind of request.
type Operation string

// The operations.
const (
	Get      Operation = "get"
	List     Operation = "list"
	Stream   Operation = "stream"
	Send     Operation = "send"
	Sessions Operation = "sessions"
)

// A Fault is an HTTP status to fail a request with, or one of these.
type Fault int

// The faults that are no status.
const (
	None Fault = -iota
	// Hang never replies.
	Hang
	// LoseReply does what is asked, and then closes the connection.
	LoseReply
	// FailAfter does what is asked, and then replies 500.
	FailAfter
)

// A Server holds sessions.
type Server struct {
	*httptest.Server

	mutex    sync.Mutex
	sessions map[string]*Session
	requests map[Operation]int
	listed   int
	script   func(Operation, int) Fault
}

// NewServer starts a server with no session.
func NewServer() *Server {
	s := &Server{sessions: map[string]*Session{}, requests: map[Operation]int{}}
	routes := http.NewServeMux()
	routes.Handle("GET /v1/sessions", s.route(Sessions, s.listSessions))
	routes.Handle("GET /v1/sessions/{id}", s.route(Get, getSession))
	routes.Handle("GET /v1/sessions/{id}/events", s.route(List, s.listEvents))
	routes.Handle("GET /v1/sessions/{id}/events/stream", s.route(Stream, streamEvents))
	routes.Handle("POST /v1/sessions/{id}/events", s.route(Send, sendEvents))
	s.Server = httptest.NewServer(routes)
	return s
}

// Close ends the streams too.
func (s *Server) Close() {
	s.CloseClientConnections()
	s.Server.Close()
}

// Add makes a session.
func (s *Server) Add(id string, options Options) *Session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sessions[id] = &Session{options: options, status: "idle", answers: map[string][]Answer{}}
	return s.sessions[id]
}

// Script picks each request's fault, by its operation and its number among those, from 1.
func (s *Server) Script(script func(op Operation, n int) Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.script = script
}

// Requests counts the requests of a kind.
func (s *Server) Requests(op Operation) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests[op]
}

// Listed counts the events that lists have held.
func (s *Server) Listed() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listed
}

func (s *Server) route(op Operation, serve func(http.ResponseWriter, *http.Request, *Session)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests[op]++
		n, script, session := s.requests[op], s.script, s.sessions[r.PathValue("id")]
		s.mutex.Unlock()
		fault := None
		if script != nil {
			fault = script(op, n)
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Key:
			refuse(w, http.StatusUnauthorized, "invalid key in "+r.Header.Get("Authorization"))
		case !strings.Contains(r.Header.Get("anthropic-beta"), "managed-agents-2026-04-01"):
			refuse(w, http.StatusBadRequest, "the beta header is missing")
		case op != Sessions && (session == nil || session.state() == "deleted"):
			refuse(w, http.StatusNotFound, "no such session")
		case fault == None:
			serve(w, r, session)
		case fault == Hang:
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice the client leave
			<-r.Context().Done()
		case fault == LoseReply:
			serve(httptest.NewRecorder(), r, session)
			panic(http.ErrAbortHandler)
		case fault == FailAfter:
			serve(httptest.NewRecorder(), r, session)
			refuse(w, http.StatusInternalServerError, "scripted")
		default:
			w.Header().Set("Location", "/v1/sessions")
			refuse(w, int(fault), "scripted")
		}
	})
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":%q}}`, message)
}

func sendEvents(w http.ResponseWriter, r *http.Request, s *Session) {
	var body struct {
		Events []struct {
			Type string `json:"type"`
			Answer
		} `json:"events"`
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	valid := decoder.Decode(&body) == nil && len(body.Events) > 0
	var answers []Answer
	for _, e := range body.Events {
		answers, valid = append(answers, e.Answer), valid && e.Type == "user.tool_confirmation"
	}
	if !valid || !s.Confirm(answers...) {
		refuse(w, http.StatusBadRequest, "no thread is waiting on that id")
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": body.Events}) // the client may have left
}

func streamEvents(w http.ResponseWriter, r *http.Request, s *Session) {
	const backlog = 4096
	open := &stream{frames: make(chan string, backlog), gone: make(chan struct{}), dropped: make(chan struct{})}
	defer close(open.gone)
	s.mutex.Lock()
	s.streams = append(s.streams, open)
	s.mutex.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	for frame := ": open\n\n"; ; {
		if fmt.Fprint(w, frame); len(open.frames) == 0 {
			w.(http.Flusher).Flush()
		}
		select {
		case frame = <-open.frames:
		case <-open.dropped:
			fmt.Fprint(w, "event: agent.tool_use\ndata: {\"id\":\"sevt_cut")
			return
		case <-r.Context().Done():
			return
		}
	}
}

// Failing returns a script that gives a fault to the first requests of a kind, or to all if times is negative.
func Failing(failing Operation, fault Fault, times int) func(Operation, int) Fault {
	return func(op Operation, n int) Fault {
		if op == failing && (times < 0 || n <= times) {
			return fault
		}
		return None
	}
}
