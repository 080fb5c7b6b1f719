package server

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/testtool"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

type browser struct {
	*plane
	ctx context.Context
}

func newBrowser(p *plane) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testtool.Require(p.T, "chromium")),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	p.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	p.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	p.Cleanup(cancel)
	return browser{p, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// press clicks, and waits for the page that follows.
func (b browser) press(selector string) {
	b.Helper()
	if _, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.Fatal(err)
	}
}

func (b browser) evaluate(expression string) string {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

// shows checks the page's text, that its style sheet passed the content policy,
// that no user's text became markup, and that nothing lies off to the side, on a phone either.
func (b browser) shows(name string, texts ...string) {
	b.Helper()
	shown := b.evaluate("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.Errorf("%s lacks %q:\n%s", name, text, shown)
		}
	}
	const checks = `[getComputedStyle(document.body).margin, document.querySelectorAll("img, script, marquee").length,
		[document.documentElement, ...document.querySelectorAll(".table")].every(e => e.scrollWidth <= e.clientWidth)]`
	for _, screen := range [...]struct {
		suffix        string
		width, height int64
	}{{"-phone", 390, 800}, {"", 1100, 700}} {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		if got := b.evaluate(checks); got != "0px,0,true" {
			b.Errorf("%s: %s is %s", name+screen.suffix, checks, got)
		}
		if *screenshots != "" {
			must(0, os.WriteFile(filepath.Join(*screenshots, name+screen.suffix+".png"), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o600))
		}
	}
}

func TestAReviewerApprovesAHoldThatContainsHTMLInChromium(t *testing.T) {
	p := onSQLite(t)
	b := newBrowser(p)
	p.workForADay()
	b.do(chromedp.EmulateViewport(1100, 700), chromedp.Navigate(p.url))
	b.shows("sign-in", "API key")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=key]"), p.secrets["bo"]))
	b.press("button")
	b.shows("queue", "ann wants to run Bash", "cy wants to follow a plan", "prod-eu")

	const command = `echo '</pre><script>document.title="ran"</script><img src=x onerror=alert(1)>' && npm publish`
	p.fileHold("ann", "hold_html", "<marquee>rule", "<marquee>Releases are reviewed", command+" \u202E#")
	b.press("nav a")
	b.shows("queue-html", command+" U+202E#", "<marquee>Releases are reviewed")
	b.do(chromedp.SendKeys(chromedp.CSS("article textarea"), "<img src=x> looks fine\r"))
	b.press("article button[value=approve]")
	b.shows("approved", "approved by bo. A retry passes for the next 10 min.", "<img src=x> looks fine")
	p.ask("ann", "GET /decisions/approved-bypasses", "").is(200, `"holdId":"hold_html"`)
	b.press("td a")
	b.shows("hold", command, "Approved by bo")
	b.press("nav a")
	b.press("article:has(.steps) .title a")
	b.shows("plan", "make migrate")
	b.press("article button[value=approve]")
	b.shows("plan-approved", "cy’s plan: approved by bo. It is in force for the next 7 days.", "Plans in force")
	b.press(`td a[href^="/plans/"]`)
	b.shows("plan-in-force", "make migrate")
	b.press("article button[value=withdraw]")
	b.shows("plan-withdrawn", "no longer in force", "closed by bo")

	b.press(`nav a[href="/decisions"]`)
	b.shows("decisions", "allowed", "git status")
	b.do(chromedp.SetValue(chromedp.CSS("[name=outcome]"), "tool_blocked"))
	b.press(".filters button")
	b.do(chromedp.Click(chromedp.CSS("summary")))
	b.shows("decisions-blocked", "0 allowed", "Hooks must run")
	b.press(`nav a[href="/mcp"]`)
	b.press("td button[value=approve]")
	b.shows("mcp", "Reviewed here", "sentry", "heldServers")
	b.press(`nav a[href="/gates"]`)
	b.shows("gates", "reporting", "silent", "snapshot stale")
	b.do(chromedp.Navigate(p.url + "/holds/none"))
	b.shows("problem", "There is no hold")

	b.do(chromedp.Navigate(p.url))
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}))
	b.shows("dark", "ann wants to run Bash")
	b.press("header button")
	b.shows("signed-out", "API key")
}

func TestEveryTextOfAUsersStaysTextAndFitsInChromium(t *testing.T) {
	p := onSQLite(t)
	b := newBrowser(p)
	odd := `"'></title></pre></textarea></select><img/src=x>&lt;` + strings.Repeat("w", 70)
	p.secrets["odd"] = must(p.Ledger.AddKey(t.Context(), &ledger.Key{Member: odd, Role: ledger.Developer}))
	p.secrets["reviewer"] = must(p.Ledger.AddKey(t.Context(), &ledger.Key{Member: odd + "2", Role: ledger.Admin}))
	ask := func(who, route, body string, status int) answer {
		return p.ask(who, route, strings.ReplaceAll(body, "ODD", strings.ReplaceAll(odd, `"`, `\"`))).is(status)
	}
	var hold, plan string
	for _, id := range []string{"1", "2"} {
		hold = ask("odd", "POST /decisions", `{"holds":[{"v":1,"holdId":"ODD`+id+`","reason":"ODD","tool":"ODD","sessionId":"ODD","toolNameNormalized":"t","targetHash":"`+id+`",
			"context":{"harness":"ODD","rule":"ODD","cwd":"ODD","user":"ODD","clusters":["ODD"],"toolInput":{"ODD":["ODD"],"to":"a\u200bb\u00a0c\udb40\udc41"}}}]}`, 200).find(`(dec_\w+)`)
		plan = ask("odd", "POST /plans/capture", `{"harness_type":"ODD","session_id":"ODD`+id+`","steps":[{"ODD":"ODD"}]}`, 201).find(`(plan_\w+)`)
		ask("odd", "POST /hook-events", `{"events":[{"event":"tool_blocked","toolName":"mcp__ODD`+id+`__ODD","harnessType":"ODD","sessionId":"ODD","reason":"ODD [ODD]","toolInput":{"ODD":"ODD"}}]}`, 200)
	}
	ask("reviewer", "POST /decisions/"+hold+"/review", `{"action":"reject","reason":"ODD"}`, 200)
	ask("reviewer", "POST /plans/"+plan+"/approve", `{"rationale":"ODD"}`, 200)
	if p.edit("version: 1\n<img/src=x>: 1\n") == nil {
		t.Fatal("the policy is not broken")
	}
	b.do(chromedp.Navigate(p.url+"/sign-in?next="+url.QueryEscape("/mcp#"+odd)), chromedp.SendKeys(chromedp.CSS("[name=key]"), p.secrets["reviewer"]))
	b.shows("odd-sign-in")
	b.press("button")
	b.press("td button[value=reject]")
	for name, path := range map[string]string{
		"queue": "/?hold=" + hold, "hold": "/holds/" + hold, "plan": "/plans/" + plan, "decisions": "/decisions?rule=" + url.QueryEscape(odd), "mcp": "/mcp", "gates": "/gates",
	} {
		b.do(chromedp.Navigate(p.url + path))
		b.evaluate(`document.querySelectorAll("details").forEach(d => d.open = true)`)
		b.shows("odd-"+name, odd, "last good policy")
	}
	b.do(chromedp.Navigate(p.url))
	b.shows("odd-unseen", "aU+200BbU+00A0cU+E0041")
	b.do(chromedp.Navigate(p.url + "/holds/" + url.PathEscape(odd)))
	b.shows("odd-problem", "<img/src=x>")
}

func (p *plane) fileHold(who, id, rule, reason, command string, clusters ...string) {
	must(0, p.client(who).RecordHold(p.Context(), controlplane.Hold{
		HoldID: id, RuleID: rule, Tool: "Bash", SessionID: "7f3c9a12", HoldKey: controlplane.HoldKey{ToolNameNormalized: "bash", TargetHash: id},
		Context: controlplane.HoldContext{
			Source: "gate_sdk", Harness: "claude", Rule: reason, Dir: "/home/" + who + "/shop", Clusters: clusters, ToolInput: encodeJSON(map[string]string{"command": command}),
		},
	}))
}

// workForADay gives every page something to show.
func (p *plane) workForADay() {
	p.ask("cy", "POST /hook-events", `{"events":[{"event":"tool_allowed","harnessType":"langgraph"}]}`).is(200)
	p.pass(48 * time.Hour)
	random := rand.New(rand.NewPCG(1, 1))
	for hour := range 23 {
		who, harness := []string{"ann", "cy"}[hour%2], []string{"claude", "codex", "gemini"}[hour%3]
		p.pass(time.Hour)
		var events []jsontext.Value
		for i := range 4 + random.IntN(40) {
			e := controlplane.Event{Event: controlplane.ToolAllowed, ToolName: "Bash", HarnessType: harness, Timestamp: controlplane.Time(p.Now().Add(-time.Duration(i) * time.Minute))}
			command := []string{"git status", "go test ./...", "npm run build && npm test"}[i%3]
			switch random.IntN(25) {
			case 0, 1:
				e.Event, e.Reason, command = controlplane.ToolBlocked, "Hooks must run [sop.no-skip]", `git commit --no-verify -m "Fix the cart"`
			case 2:
				e.Event, e.Reason, command = controlplane.ToolHeld, "Releases are reviewed [sop.releases]", "npm publish"
			}
			e.ToolInput = fmt.Appendf(nil, `{"command":%q}`, command)
			events = append(events, encodeJSON(e))
		}
		must(0, p.client(who).SendEvents(p.Context(), events))
	}
	p.ask("cy", "POST /hook-events", `{"events":[{"event":"snapshot_stale","harnessType":"codex","reason":"the policy snapshot is more than 7 days old"}]}`).is(200)
	for _, tool := range []string{"mcp__crm__find_contact", "mcp__linear__create_issue", "mcp__sentry__list_errors"} {
		p.ask("ann", "POST /hook-gate", gateCall(tool, `{}`)).is(200)
	}
	p.fileHold("cy", "hold_mzk1f0aa_51c07e9d", "sop.releases", "Releases are reviewed", "npm publish --tag next")
	p.ask("bo", "POST /decisions/hold_mzk1f0aa_51c07e9d/review", `{"action":"reject","reason":"Wait for the changelog"}`).is(200)
	p.ask("cy", "POST /plans/capture", `{"harness_type":"codex","session_id":"b81d04e6","steps":[
		{"tool":"Edit","paths":["db/migrations/**"]},{"tool":"Bash","command":"make migrate"}]}`).is(201)
	p.pass(9 * time.Minute)
	p.fileHold("ann", "hold_mzk1q7c2_9be24f10", "sop.prod-changes", "Production changes need a second person", "kubectl --context prod-eu apply -f k8s/cart.yaml", "prod-eu")
	p.pass(3 * time.Minute)
}
