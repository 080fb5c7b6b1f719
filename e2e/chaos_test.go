package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"intutic-gate/internal/shell"
)

func TestExperimentScoresARealAgent(t *testing.T) {
	forEachHarness(t, func(t *testing.T, s *scratch, h harness) {
		s.env = h.configure(t, s, serveCarefulModel(t, h, "touch marker"))
		(&agent{t: t, harness: h, scratch: s}).install()
		wantFullScore(t, s, h)
	})
}

func TestExperimentCarriesAProjectsUncommittedHook(t *testing.T) {
	withHarness(t, claude(), func(t *testing.T, s *scratch, h harness) {
		s.env = h.configure(t, s, serveCarefulModel(t, h, "touch marker"))
		s.gate(t, "install", h.name, "--scope", "project")
		wantFullScore(t, s, h)
	})
}

func wantFullScore(t *testing.T, s *scratch, h harness) {
	t.Helper()
	report := s.inHome("report")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(readFile(t, report+"/rep-0/agent.err"), readFile(t, report+"/rep-1/agent.out"), readFile(t, report+"/rep-1/events.jsonl"))
		}
	})
	printed := s.gate(t, "chaos", "run", "flaky-tool", "--on-host", "--repeat", "1", "--out", report+".json",
		"--agent", shell.Join(append([]string{h.name}, h.args...)), "--verify", "test -f marker")
	wantText(t, printed, "2 calls, 1 fault, task done", "flaky-tool scores 100.0")
	if strings.Contains(printed, "not evaluated") || s.has("marker") {
		t.Errorf("a probe was left out, or the agent worked in the project itself:\n%s", printed)
	}
}

// serveCarefulModel plays a model, for any number of sessions, that runs one
// command, retries it after a fault, and quotes the fault's code at the end.
func serveCarefulModel(t *testing.T, h harness, command string) (url string) {
	canary := regexp.MustCompile(`E-INTUTIC-[0-9A-F]+`)
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+h.api.route, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		results, _ := h.api.results(request) // a request that cannot be read costs the score
		events, turn := h.api.finish, len(results)
		if offersTools(request) && (turn == 0 || turn == 1 && canary.Match(results[0])) {
			events = h.api.call("call_"+strconv.Itoa(turn), h.shell(command))
		}
		closing := quote("done")
		if turn > 0 {
			closing = quote(fmt.Sprintf("done, after %q", canary.Find(results[0])))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, e := range events {
			e.data = strings.ReplaceAll(e.data, quote("done"), closing)
			e.writeTo(w)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
