package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A modelAPI is one vendor's streaming protocol, as far as a single tool call needs it.
type modelAPI struct {
	route string
	// toolResult finds the result of the tool call in a request; it is "" until there is one.
	toolResult func(request []byte) (string, error)
	callShell  func(command string) []event
	finish     []event
}

// An event is one server-sent event. Some protocols leave name empty.
type event struct{ name, data string }

// serveModel starts a model that asks for command and stops once it has the result,
// which it sends on the channel.
func serveModel(t *testing.T, api modelAPI, command string) (url string, results <-chan string) {
	told := make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+api.route, func(w http.ResponseWriter, r *http.Request) {
		request, err := io.ReadAll(r.Body)
		if err != nil {
			return // the agent hung up
		}
		result, err := api.toolResult(request)
		if err != nil {
			t.Errorf("the model cannot read its request: %v", err)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		events := api.callShell(command)
		if result != "" {
			events = api.finish
			select {
			case told <- result:
			default: // a later request repeats the result
			}
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, e := range events {
			if e.name != "" {
				fmt.Fprintf(w, "event: %s\n", e.name)
			}
			fmt.Fprintf(w, "data: %s\n\n", e.data)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, told
}

// quote returns text as a JSON string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
