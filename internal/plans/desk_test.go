package plans_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/plans"
	"intutic-gate/internal/server"
	"intutic-gate/internal/server/ledger"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func deskAt(t *testing.T, url, key string) *plans.Desk {
	return &plans.Desk{Dir: t.TempDir(), Now: time.Now, Client: controlplane.NewClient(controlplane.Account{URL: url, Key: key, WorkspaceID: "ws"}, time.Minute)}
}

// servedDesks returns a developer's desk and an admin's, on our own server.
func servedDesks(t *testing.T) (asker, reviewer *plans.Desk) {
	dir := t.TempDir()
	must[any](t)(nil, os.WriteFile(dir+"/policy.yaml", []byte("version: 1\n"), 0o600))
	book := must[*ledger.Ledger](t)(ledger.Open(t.Context(), dir+"/server.db", time.Now))
	t.Cleanup(func() { book.Close() })
	web := httptest.NewServer(must[*server.Server](t)(server.New(t.Context(), server.Config{
		Ledger: book, PolicyFile: dir + "/policy.yaml", Workspace: "ws", PublicURL: "http://127.0.0.1", Now: time.Now, Log: slog.New(slog.DiscardHandler),
	})))
	t.Cleanup(web.Close)
	deskOf := func(member, role string) *plans.Desk {
		return deskAt(t, web.URL, must[string](t)(book.AddKey(t.Context(), must[*ledger.Key](t)(ledger.NewKey(member, role, nil)))))
	}
	return deskOf("dev", "DEVELOPER"), deskOf("admin", "ADMIN")
}

func TestAPlanFromCaptureToItsEnd(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"local", "served"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			asker := &plans.Desk{Dir: t.TempDir(), Now: time.Now}
			reviewer, session := asker, plans.Session{ID: "s/1"}
			if where == "served" {
				asker, reviewer = servedDesks(t)
			}
			capture := func(tool string) string {
				steps, _ := plans.ReadSteps([]byte("- tool: " + tool))
				return must[*plans.Plan](t)(asker.Capture(t.Context(), session, steps)).ID
			}
			review := func(id string, r holds.Review) error {
				_, err := reviewer.Review(t.Context(), id, r)
				return err
			}
			expect := func(tool, news string) {
				t.Helper()
				s, _ := asker.Standing(t.Context(), session)
				if s.Approved != (tool != "") || s.Approved && s.Steps[0].Tools[0] != tool || !strings.Contains(s.News, news) {
					t.Errorf("got %+v, want %q with %q", s, tool, news)
				}
			}
			approve := holds.Review{Approve: true}

			expect("", "")
			first := capture("Edit")
			expect("", "plan approve "+first)
			if err := review(first, holds.Review{Approve: true, Environ: []string{"CODEX_THREAD_ID=s/1"}}); err == nil {
				t.Error("the session approved its own plan")
			}
			must[any](t)(nil, review(first, holds.Review{Reason: "Too broad"}))
			expect("", ": Too broad")

			draft, second := capture("Bash"), capture("Write")
			if waiting := must[[]*plans.Plan](t)(reviewer.List(t.Context(), false)); len(waiting) != 1 || review(draft, approve) == nil {
				t.Errorf("a replaced draft is still open: %v", waiting)
			}
			must[any](t)(nil, review(strings.TrimPrefix(second, "plan_")[:6], approve))
			third := capture("Bash")
			expect("Write", "")
			must[any](t)(nil, review(third, approve))
			expect("Bash", "")
			must[any](t)(nil, review(third, holds.Review{}))
			expect("", "")
			if err := review("plan_", approve); err == nil {
				t.Error("a bare prefix names a plan")
			}
		})
	}
}

func TestWhatAControlPlaneSaysOfAPlan(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status   int
		body     string
		approved bool
		news     string
	}{
		{200, `{"lifecycleState":"APPROVED","steps":[{"toolName":" Bash "}]}`, true, ""},
		{200, `{"lifecycle_state":"EXECUTING","approved_by":"mem_1","steps":[{"tool":"Bash"},{"tool":"Edit","paths":7},"junk"]}`, true, ""},
		{200, `{"lifecycleState":"EXECUTING","steps":[{"tool":"Bash"}]}`, false, ""},
		{200, `{"lifecycleState":"COMPLETED"}`, false, ""},
		{404, `{}`, false, ""},
		{200, `<html>`, false, "cannot be read"},
		{200, `{}`, false, "cannot be read"},
		{500, `{"lifecycleState":"APPROVED"}`, false, "500"},
	} {
		var requests atomic.Int32
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		desk, start := deskAt(t, web.URL, "vk_key"), time.Now()
		for _, age := range []time.Duration{0, 29 * time.Second, 30 * time.Second} {
			desk.Now = func() time.Time { return start.Add(age) }
			s, keep := desk.Standing(t.Context(), plans.Session{ID: "s1"})
			if keep != nil {
				must[any](t)(nil, keep())
			}
			if s.Approved != c.approved || !strings.Contains(s.News, c.news) || c.approved && (len(s.Steps) != 1 || s.Steps[0].Tools[0] != "Bash") {
				t.Errorf("%d %s: got %+v", c.status, c.body, s)
			}
		}
		if want := map[bool]int32{true: 2, false: 3}[c.approved]; requests.Load() != want {
			t.Errorf("%d %s: %d requests, want %d", c.status, c.body, requests.Load(), want)
		}
		web.Close()
	}
}

func TestAFileThatCannotBeReadApprovesNothingAndIsKept(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{`{"v":1,"plans":[`: "damaged", `{"v":1,"plans":[null]}`: "damaged", `{"v":2,"plans":{}}`: "newer"} {
		desk, session := &plans.Desk{Dir: t.TempDir(), Now: time.Now}, plans.Session{ID: "s1"}
		must[*plans.Plan](t)(desk.Capture(t.Context(), session, nil))
		file := must[[]string](t)(filepath.Glob(desk.Dir + "/*.json"))[0]
		must[any](t)(nil, os.WriteFile(file, []byte(text), 0o600))
		_, err := desk.Capture(t.Context(), session, nil)
		if s, _ := desk.Standing(t.Context(), session); s.Approved || !strings.Contains(s.News, want) || err == nil {
			t.Errorf("%s: got %+v, and error %v from a capture", text, s, err)
		}
	}
}

func TestReadSteps(t *testing.T) {
	t.Parallel()
	const edit = `{"tool":"Edit"}`
	token := "ghp_" + strings.Repeat("aB3x", 9)
	for text, want := range map[string]string{
		`[{"tool": "Edit"}]`: edit, "\uFEFF{\r\n\t\"steps\": [{\"tool\": \"Edit\"}]}\r\n": edit, "# Mine\r\nsteps:\r\n\r\n- tool: Edit # one\r\n": edit,
		`["Tidy \ud83d\ude00\/"]`: `{"description":"Tidy 😀/"}`, `[{command: "gh auth login ` + token + `", password: hunter2}]`: `{"command":"gh auth login [redacted]","password":"[redacted]"}`,

		``: "has 0 steps", `{"steps": 1}`: "not a list", `[`: "neither JSON nor YAML", `[{"tool":"A","tool":"B"}]`: "already defined", `[1]`: "step 1: it must be an object",
		`["a", {"command": {}}]`: "step 2: command must be text", `[{"command": "echo 'a"}]`: "not valid shell", `[{"actions": ["ship"]}]`: "not an action",
		`[{"paths": "a["}]`: "not a valid glob", "[" + strings.Repeat("a,", 500) + "a]": "has 501 steps", strings.Repeat(" ", plans.MaxBytes+1): "over 256 KiB",
		"[&a " + strings.Repeat("x", 100_000) + ", *a, *a, *a]": "over 256 KiB",
	} {
		steps, err := plans.ReadSteps([]byte(text))
		if got := fmt.Sprint(steps, err); !strings.Contains(got, want) {
			t.Errorf("%.80q: got %.200s, want %s", text, got, want)
		}
	}
}
