// Package controlplanetest is a control plane for tests, on loopback. Left alone
// it behaves as a real one does: it allows calls, takes events, keeps holds and
// turns approvals into bypasses. Any route can be scripted to answer otherwise.
package controlplanetest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/controlplane"
)

// The server's one workspace, and its two keys. Only the second may review.
const (
	Workspace    = "ws_test"
	DeveloperKey = "vk_developer"
	AdminKey     = "vk_admin"
)

// DeveloperPassword goes with developer@example.com.
const DeveloperPassword = "correct horse"

// An Answer replaces what a route would say.
type Answer struct {
	// Status 0 leaves the answer as it would be, after the Delay.
	Status int
	Body   string
	Header http.Header
	Delay  time.Duration
}

// A Request is one that the server received.
type Request struct {
	Route, URL, Body string
	Header           http.Header
}

// A Server is safe for concurrent use.
type Server struct {
	URL  string
	http *httptest.Server

	mutex     sync.Mutex
	down      bool
	scripted  map[string]Answer
	requests  []Request
	events    []controlplane.Event
	holds     []*hold
	bypassTTL time.Duration
}

// Start returns a running server, which the caller must close.
func Start() *Server {
	s := &Server{scripted: map[string]Answer{}, bypassTTL: 10 * time.Minute}
	mux := http.NewServeMux()
	for _, r := range s.routes() {
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, request *http.Request) { s.serve(w, request, r) })
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Account returns the account that reaches the server with one of its keys.
func (s *Server) Account(key string) controlplane.Account {
	return controlplane.Account{URL: s.URL, Key: key, WorkspaceID: Workspace}
}

// Script sets the answer of a route, such as [controlplane.RouteHookGate]. The zero Answer restores it.
func (s *Server) Script(route string, answer Answer) { s.locked(func() { s.scripted[route] = answer }) }

// SetDown makes the server drop every connection unanswered, or serve again.
func (s *Server) SetDown(down bool) { s.locked(func() { s.down = down }) }

// SetBypassTTL sets how long approvals last, those already given included. With 0 none is written.
func (s *Server) SetBypassTTL(ttl time.Duration) { s.locked(func() { s.bypassTTL = ttl }) }

// Requests returns what the server has received while it was up, oldest first.
func (s *Server) Requests() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return requests
}

// Events returns the events that the server has accepted, repeats included.
func (s *Server) Events() (events []controlplane.Event) {
	s.locked(func() { events = slices.Clone(s.events) })
	return events
}

func (s *Server) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, route route) {
	body, _ := io.ReadAll(r.Body) // a body cut short is a bad request below
	r.Body = io.NopCloser(bytes.NewReader(body))
	var answer Answer
	s.locked(func() {
		if s.down {
			panic(http.ErrAbortHandler)
		}
		answer = s.scripted[route.pattern]
		s.requests = append(s.requests, Request{Route: route.pattern, URL: r.URL.String(), Body: string(body), Header: r.Header})
	})
	select {
	case <-time.After(answer.Delay):
	case <-r.Context().Done():
		return
	}
	if answer.Status == 0 {
		var reply any
		s.locked(func() { answer.Status, reply = authorised(r, route) })
		text, err := json.Marshal(reply)
		if err != nil {
			panic(err)
		}
		answer.Body = string(text)
	}
	w.Header().Set("Content-Type", "application/json")
	for name, values := range answer.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Status)
	_, _ = io.WriteString(w, answer.Body)
}
