package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// serveRows load `serve` on SQLite from this process, over loopback.
func serveRows() []row {
	const connections, requests, million = 64, 12_800, 1_000_000
	healthz := serving(new(history), connections, requests, `"ok"`, func(member, int) string { return get("/healthz", "") }).named("/healthz")
	hookGate := serving(new(history), connections, requests, `"allowed":true`, func(m member, n int) string { return post("/api/v1/hook-gate", m, variedCall(n)) })
	ingest := serving(new(history), connections, requests/20, `"replayed":0`, func(m member, n int) string {
		return post("/api/v1/hook-events", m, `{"events":[{"event":"tool_allowed",`+variedCall(n)[1:]+`]}`)
	})
	few, many := &history{events: 1000, holds: 100}, &history{events: million, holds: 100}
	page := func(h *history, path, shows string) *workload {
		return serving(h, 1, 10, shows, func(m member, _ int) string { return get(path, m.signIn) })
	}
	return []row{
		{"`serve`: hook-gate at 64 connections, per request", wallTime, hookGate, 2, healthz},
		{"`serve`: one event a request at 64 connections, per request", wallTime, ingest, 0.001, nil},
		{"`serve`: queue page beside a million events", wallTime, page(many, "/", "Approve"), 1.5, page(few, "/", "Approve").named("that beside a thousand")},
		{"`serve`: decisions page over a million events", wallTime, page(many, "/decisions?period=30d", "Older"), 0.1, nil},
		{"`serve`: decisions page, rare filter", wallTime, page(many, "/decisions?period=30d&member=member-3&outcome=tool_blocked&rule=rule-2", "blocked</span>"), 0.1, nil},
	}
}

// variedCall returns a different call for each n, so that no cache could answer.
func variedCall(n int) string {
	calls := [...]string{
		`"Bash","toolInput":{"command":"git status --short src/module#"}`,
		`"Bash","toolInput":{"command":"go test ./pkg/p#/... | tail -20"}`,
		`"Read","toolInput":{"file_path":"src/orders/file#.ts"}`,
		`"Bash","toolInput":{"command":"cd web && npm run build -- --id #"}`,
		`"Edit","toolInput":{"file_path":"src/cart.ts","old_string":"total + #","new_string":"round(total + #)"}`,
		`"mcp__github__get_issue","toolInput":{"repo":"shop","number":#}`,
	}
	return `{"toolName":` + strings.ReplaceAll(calls[n%len(calls)], "#", strconv.Itoa(n)) + `,"sessionId":"` + sessionID + `","harnessType":"claude"}`
}

func get(path, signIn string) string {
	return "GET " + path + " HTTP/1.1\r\nHost: bench\r\nCookie: intutic_gate_sign_in=" + signIn + "\r\n\r\n"
}

func post(path string, m member, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, m.key, len(body), body)
}

// A member is a reviewer's key, and a sign-in with it.
type member struct{ key, signIn string }

// A history is a database of a month's events from twenty members. It is made when first needed.
type history struct {
	events, holds int
	file          string
	member
}

func (h *history) create(file string) error {
	ctx := context.Background()
	l, err := ledger.Open(ctx, file, time.Now)
	if err != nil {
		return err
	}
	defer l.Close()
	key := &ledger.Key{Member: "reviewer", Role: ledger.Admin}
	if h.key, err = l.AddKey(ctx, key); err == nil {
		h.signIn, err = l.SignIn(ctx, key)
	}
	const batch, month = 500, 29 * 24 * time.Hour
	start := time.Now().Add(-month)
	for n := 0; n < h.events && err == nil; {
		var events []*ledger.Event
		for ; len(events) < batch; n++ {
			e := &ledger.Event{
				ID: strconv.Itoa(n), Time: start.Add(month / time.Duration(h.events) * time.Duration(n)), Kind: controlplane.ToolAllowed,
				Harness: [...]string{"claude", "codex", "gemini"}[n%3], Tool: "Bash", SessionID: sessionID, Input: fmt.Sprintf(`{"command":"go test ./pkg/p%d"}`, n),
			}
			if n%101 == 0 {
				e.Kind, e.RuleID = controlplane.ToolBlocked, fmt.Sprint("rule-", n%17)
			}
			events = append(events, e)
		}
		_, err = l.AddEvents(ctx, fmt.Sprint("member-", n/batch%20), events)
	}
	for n := 0; n < h.holds && err == nil; n++ {
		hold := controlplane.Hold{HoldID: fmt.Sprint("hold_", n), RuleID: fmt.Sprint("rule-", n), Tool: "Bash"}
		hold.Context.ToolInput = []byte(`{"command":"npm publish"}`)
		_, err = l.FileHolds(ctx, "member-1", []controlplane.Hold{hold}, nil)
	}
	h.file = file
	return err
}

// serving starts a server under a policy of 20 rules, and times requests whose answers must each hold some text.
func serving(h *history, connections, requests int, answer string, request func(member, int) string) *workload {
	w := &workload{calls: requests, setting: setting{files: policy(20).files}, args: []string{
		"serve", "--listen", "127.0.0.1:0", "--policy", ".intutic/policy.yaml", "--rate-limit", "1000000000",
	}}
	w.drive = func(space workspace, argv []string) (o outcome, err error) {
		if h.file == "" {
			if err := h.create(space.path("server.db")); err != nil {
				return o, err
			}
		}
		server := exec.Command(argv[0], append(argv[1:], "--database", h.file)...)
		server.Dir, server.Env, server.Stderr = space.path("project"), []string{"HOME=" + space.path("home")}, os.Stderr
		stdout, err := server.StdoutPipe()
		if err = errors.Join(err, server.Start()); err != nil {
			return o, err
		}
		defer func() { err = errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()) }()
		var address string
		for lines := bufio.NewScanner(stdout); address == "" && lines.Scan(); {
			_, address, _ = strings.Cut(lines.Text(), "Review page  http://")
		}
		if _, err := load(address, 1, []string{post("/api/v1/hook-gate", h.member, `{"toolName":"Bash","toolInput":{"command":"shopctl purge"}}`)}, "last-rule"); err != nil {
			return o, fmt.Errorf("its policy is not enforced: %w", err)
		}
		all := make([]string, requests)
		for n := range all {
			all[n] = request(h.member, n)
		}
		// A new process has yet to touch its heap, and to open its connections to the database.
		if _, err := load(address, connections, all, answer); err != nil {
			return o, err
		}
		o.elapsed, err = load(address, connections, all, answer)
		return o, err
	}
	return w
}

// load sends the requests down connections that stay open, each waiting for its last answer.
func load(address string, connections int, requests []string, answer string) (time.Duration, error) {
	conns := make([]net.Conn, connections)
	for i := range conns {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return 0, err
		}
		defer conn.Close()
		conns[i] = conn
	}
	var group sync.WaitGroup
	errs, start := make([]error, connections), time.Now()
	for i, conn := range conns {
		group.Go(func() {
			reader, body := bufio.NewReader(conn), new(bytes.Buffer)
			errs[i] = conn.SetDeadline(start.Add(runLimit("")))
			for n := i; n < len(requests) && errs[i] == nil; n += connections {
				errs[i] = exchange(conn, reader, requests[n], body)
				if errs[i] == nil && !bytes.Contains(body.Bytes(), []byte(answer)) {
					errs[i] = fmt.Errorf("expected %s, got %.300s", answer, body)
				}
			}
		})
	}
	group.Wait()
	return time.Since(start), cmp.Or(errs...)
}

func exchange(conn net.Conn, reader *bufio.Reader, request string, body *bytes.Buffer) error {
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	return err
}
