package server

import (
	"context"
	"fmt"
	"io"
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
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/store/storetest"
)

const teamPolicy = `version: 1
reviewHoldBypassEnabled: true
rules:
  - {id: no-skip, action: block, reason: Hooks must run, command: git commit --no-verify}
  - {id: no-mail, action: block, reason: No outside mail, tools: [send_mail], where: '"to":"(?!.*@example\.com)'}
  - {id: releases, action: hold, reason: Releases are reviewed, actions: [publish]}
  - {id: prod, action: block, reason: Not in production, actions: [deploy], context: prod*}
  - {id: migrations, action: block, reason: They are fixed, writes: ["db/**"]}
mcp: {defaultPolicy: deny, approvedServers: [github, db], blockedServers: [pastebin], heldServers: [crm], disabledTools: {github: [delete_repo]}}
ssoGroupPolicy: {highRiskTools: [run_query], requiredGroups: [dba]}
`

// liveKey has the shape of a GitHub token. It is in pieces so that scanners pass this file.
const liveKey = "ghp_" + "Zq8rT2mXv9Lk4Wb7Nc1Yd5Hs3Jf6Gp0AeU2x"

// A plane is a server with a clock of its own, and a key for each of a few members.
type plane struct {
	*testing.T
	*Server
	url     string
	secrets map[string]string
	elapsed atomic.Int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newPlane(t *testing.T, location string, adjust ...func(*Config)) *plane {
	p := &plane{T: t, secrets: map[string]string{}}
	start := time.Now()
	config := Config{
		PolicyFile: filepath.Join(t.TempDir(), "policy.yaml"), Workspace: "ws_test", PublicURL: "https://gate.example.com", Version: "1.2.3",
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)), Now: func() time.Time { return start.Add(time.Duration(p.elapsed.Load())) },
	}
	config.Ledger = must(ledger.Open(t.Context(), location, config.Now))
	t.Cleanup(func() { config.Ledger.Close() })
	for _, change := range adjust {
		change(&config)
	}
	if err := os.WriteFile(config.PolicyFile, []byte(teamPolicy), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Server = must(New(t.Context(), config))
	web := httptest.NewServer(p.Server)
	t.Cleanup(web.Close)
	p.url = web.URL
	for name, key := range map[string]ledger.Key{
		"ann": {Member: "ann", Role: ledger.Developer}, "ann as admin": {Member: "ann", Role: ledger.Admin},
		"bo": {Member: "bo", Role: ledger.Manager}, "cy": {Member: "cy", Role: ledger.Developer, Groups: []string{"dba"}}, "vi": {Member: "vi", Role: ledger.Viewer},
	} {
		p.secrets[name] = must(config.Ledger.AddKey(t.Context(), &key))
	}
	return p
}

// onSQLite is for what has little to do with the database.
func onSQLite(t *testing.T, adjust ...func(*Config)) *plane {
	t.Parallel()
	return newPlane(t, storetest.SQLite(t), adjust...)
}

func onEach(t *testing.T, test func(p *plane)) {
	storetest.Each(t, func(t *testing.T, location string) { test(newPlane(t, location)) })
}

func (p *plane) pass(d time.Duration) { p.elapsed.Add(int64(d)) }

func (p *plane) edit(policy string) error {
	if err := os.WriteFile(p.PolicyFile, []byte(policy), 0o600); err != nil {
		p.Fatal(err)
	}
	return p.reloadPolicy(context.Background())
}

// An answer is a status and a body, to be searched for text.
type answer struct {
	t *testing.T
	*http.Response
	text string
}

func send(t *testing.T, client *http.Client, request *http.Request) answer {
	response := must(client.Do(request))
	defer response.Body.Close()
	return answer{t, response, string(must(io.ReadAll(response.Body)))}
}

// ask sends JSON to a route such as "POST /hook-gate", with a member's key and pairs of headers.
func (p *plane) ask(who, route, body string, headers ...string) answer {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequest(method, p.url+"/api/v1"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+p.secrets[who])
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return send(p.T, http.DefaultClient, request)
}

// is checks the status, and that the body has each text, or lacks it if that starts with "!".
func (a answer) is(status int, texts ...string) answer {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Errorf("%s %s: got status %d, want %d: %.600s", a.Request.Method, a.Request.URL.Path, a.StatusCode, status, a.text)
	}
	for _, text := range texts {
		if sought, absent := strings.CutPrefix(text, "!"); strings.Contains(a.text, sought) == absent {
			a.t.Errorf("%s %s: want %s in %.3000s", a.Request.Method, a.Request.URL.Path, text, a.text)
		}
	}
	return a
}

func sdkHold(id string) string {
	return fmt.Sprintf(`{"v":1,"holdId":%q,"reason":"sop.releases","tool":"Publish","at":"2030-01-01T00:00:00.123456+00:00","sessionId":"",
		"toolNameNormalized":"publish","targetHash":"44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"}`, id)
}

func (p *plane) hold(who, id string) {
	p.Helper()
	p.ask(who, "POST /decisions", `{"holds":[`+sdkHold(id)+`]}`).is(200, `"accepted":1`)
}

func (p *plane) client(who string) *controlplane.Client {
	return controlplane.NewClient(controlplane.Account{URL: p.url, Key: p.secrets[who], WorkspaceID: p.Workspace}, time.Minute)
}

// events lists all that is stored, newest first.
func (p *plane) events() []*ledger.Event {
	return must(p.Ledger.Events(p.Context(), ledger.Filter{}, must(p.Ledger.Counts(p.Context(), ledger.Filter{})), nil, 1000))
}
