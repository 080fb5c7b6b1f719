package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A modelAPI is one vendor's streaming protocol, as far as tool calls need it.
type modelAPI struct {
	route string
	// results returns what a request says of each tool call so far.
	results func(request []byte) ([]json.RawMessage, error)
	call    func(id string, c toolCall) []event
	finish  []event
}

// A toolCall has its input as JSON, unless it is freeform.
type toolCall struct {
	name, input string
	freeform    bool
}

// An event is one server-sent event. Some protocols leave name empty.
type event struct{ name, data string }

func (e event) writeTo(w io.Writer) {
	if e.name != "" {
		fmt.Fprintf(w, "event: %s\n", e.name)
	}
	fmt.Fprintf(w, "data: %s\n\n", e.data)
}

// offersTools tells a turn of the session from a side request, such as for a title.
func offersTools(request []byte) bool {
	var offer struct{ Tools []json.RawMessage }
	return json.Unmarshal(request, &offer) == nil && len(offer.Tools) > 0
}

// A model answers each request with the next call that the test gives it.
type model struct {
	url     string
	calls   chan toolCall
	results chan string

	api  modelAPI
	turn sync.Mutex
	// answers has one for each turn so far, so that a request that is sent again gets the same.
	answers [][]event
}

func serveModel(t *testing.T, api modelAPI) *model {
	m := &model{api: api, calls: make(chan toolCall, 1), results: make(chan string, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+api.route, func(w http.ResponseWriter, r *http.Request) {
		request, err := io.ReadAll(r.Body)
		if err != nil {
			return // the agent hung up
		}
		events, err := m.answer(request)
		if err != nil {
			t.Errorf("the model cannot read its request: %v", err)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, e := range events {
			e.writeTo(w)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) answer(request []byte) ([]event, error) {
	if json.Valid(request) && !offersTools(request) {
		return m.api.finish, nil
	}
	results, err := m.api.results(request)
	if err != nil {
		return nil, err
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	turn := len(results)
	if turn > len(m.answers) {
		return nil, fmt.Errorf("it has %d results for %d calls", turn, len(m.answers))
	}
	if turn == len(m.answers) {
		if turn > 0 {
			m.results <- textOf(results[turn-1])
		}
		answer := m.api.finish
		if c, more := <-m.calls; more {
			answer = m.api.call("call_"+strconv.Itoa(turn), c)
		}
		m.answers = append(m.answers, answer)
	}
	return m.answers[turn], nil
}

// textOf joins the strings in a JSON value.
func textOf(value json.RawMessage) string {
	var texts []string
	for tokens := json.NewDecoder(strings.NewReader(string(value))); ; {
		token, err := tokens.Token()
		if err != nil {
			return strings.Join(texts, "\n")
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}

// typed returns an event that has its name in its JSON too.
func typed(name, fields string) event { return event{name, `{"type":` + quote(name) + fields + `}`} }

// object returns a JSON object of names and their texts, given in turn.
func object(members ...string) string {
	var pairs []string
	for i := 0; i < len(members); i += 2 {
		pairs = append(pairs, quote(members[i])+":"+quote(members[i+1]))
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// quote returns text as a JSON string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
