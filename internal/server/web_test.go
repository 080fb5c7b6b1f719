package server

import (
	"fmt"
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"intutic-gate/internal/server/page"
)

// A visitor keeps cookies, and follows no redirect.
type visitor struct {
	p      *plane
	client *http.Client
	csrf   string
}

func (p *plane) visitor() *visitor {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{p: p, client: &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: stay}}
}

func (p *plane) signedIn(who string) *visitor {
	v := p.visitor()
	v.post("/sign-in", "key="+p.secrets[who]).is(303)
	v.csrf = "csrf=" + v.get("/gates").find(`name="csrf" value="(\w+)"`) + "&"
	return v
}

func (a answer) find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(a.text); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func (v *visitor) get(path string) answer {
	return send(v.p.T, v.client, must(http.NewRequest(http.MethodGet, v.p.url+path, nil)))
}

func (v *visitor) post(path, form string, headers ...string) answer {
	request := must(http.NewRequest(http.MethodPost, v.p.url+path, strings.NewReader(form)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return send(v.p.T, v.client, request)
}

func (a answer) leadsTo(location string) {
	a.t.Helper()
	if got := a.is(303).Header.Get("Location"); got != location {
		a.t.Errorf("%s leads to %q, want %q", a.Request.URL, got, location)
	}
}

func TestSigningInAndOut(t *testing.T) {
	onEach(t, func(p *plane) {
		v := p.visitor()
		v.get("/").leadsTo("/sign-in")
		v.get("/holds/h").leadsTo("/sign-in?next=%2Fholds%2Fh")
		v.post("/sign-in", "key=vk_wrong").is(401, "wrong", "!vk_wrong")
		key := "key=+" + p.secrets["bo"] + "%0D%0A"
		for next, want := range map[string]string{"/gates?a=b": "/gates?a=b", "": "/", "//other.test": "/", `/\other.test`: "/", "/\t/other.test": "/", "https://other.test": "/"} {
			v.post("/sign-in", key+"&next="+url.QueryEscape(next)).leadsTo(want)
		}
		cookie := v.post("/sign-in", key, "X-Forwarded-Proto", "https").Cookies()[0]
		if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, p.secrets["bo"]) {
			p.Errorf("the cookie is %v", cookie)
		}
		v = p.signedIn("bo")
		if policy := v.get("/").is(200, "Nothing is waiting", "!<script").Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
			p.Errorf("the content policy is %q", policy)
		}
		v.get("/nothing").is(404)
		v.post("/sign-out", v.csrf).leadsTo("/sign-in")
		v.get("/").leadsTo("/sign-in")
	})
}

func TestAReviewNeedsItsOwnFormAndASecondPerson(t *testing.T) {
	p := onSQLite(t)
	p.hold("ann", "h")
	bo := p.signedIn("bo")
	bo.get("/").is(200, "has not sent this call’s arguments", ">Approve<")
	bo.post("/holds/h", "action=approve").is(403)
	bo.post("/holds/h", p.signedIn("bo").csrf+"action=approve").is(403)
	bo.post("/holds/h", bo.csrf+"action=approve", "Sec-Fetch-Site", "same-site").is(403)
	bo.post("/holds/h", bo.csrf+"action=approve", "Origin", "https://other.test").is(403)
	bo.post("/sign-in", "key="+p.secrets["ann"], "Sec-Fetch-Site", "cross-site").is(403)
	bo.post("/holds/h", bo.csrf+"action=approve&reason="+strings.Repeat("x", largestForm)).is(400)
	for _, who := range []string{"ann as admin", "cy", "vi"} {
		v := p.signedIn(who)
		v.get("/").is(200, "sop.releases", "!>Approve<")
		v.post("/holds/h", v.csrf+"action=approve").is(403)
	}
	bo.get("/holds/h?action=approve&"+bo.csrf).is(200, ">Approve<")

	// The SDK's event carries the arguments that its hold lacks. Only those with the held hash are shown.
	p.ask("ann", "POST /hook-events", `{"events":[{"event":"tool_held","toolName":"Publish","toolInput":{"other":"call"}}]}`).is(200)
	bo.get("/holds/h").is(200, "has not sent")
	p.ask("ann", "POST /hook-events", `{"events":[{"event":"tool_held","toolName":"Publish","toolInput":{}}]}`).is(200)
	bo.get("/holds/h").is(200, "<pre>{}</pre>")

	done := bo.post("/holds/h", bo.csrf+"action=reject&reason=%3Cb%3Enot+today", "Origin", p.PublicURL).is(303)
	bo.get(done.Header.Get("Location")).is(200, "rejected by bo", "&lt;b&gt;not today", "Nothing is waiting")
	bo.post("/holds/h", bo.csrf+"action=approve").is(409, "bo already rejected")
}

func TestAnMCPServerIsApprovedOnThePageButNotAgainstTheFile(t *testing.T) {
	onEach(t, func(p *plane) {
		p.ask("ann", "POST /hook-gate", gateCall("mcp__linear__get", `{}`)).is(200, "SERVER_NOT_APPROVED")
		// Our gates refuse from their snapshot, and only report it.
		p.ask("ann", "POST /hook-events", `{"events":[{"event":"tool_blocked","toolName":"mcp__crm__get"},{"event":"tool_blocked","toolName":"mcp__github__x"}]}`).is(200)
		bo, ann := p.signedIn("bo"), p.signedIn("ann")
		bo.get("/mcp").is(200, "mcp__linear__get", "take it out of heldServers", "!mcp__github__x")
		ann.post("/mcp", ann.csrf+"server=linear&action=approve").is(403)
		bo.post("/mcp", bo.csrf+"server=unseen&action=approve").is(404)
		bo.post("/mcp", bo.csrf+"server=linear&action=approve").leadsTo("/mcp")
		bo.post("/mcp", bo.csrf+"server=crm&action=approve").leadsTo("/mcp")
		p.ask("ann", "POST /hook-gate", gateCall("mcp__linear__get", `{}`)).is(200, allowed)
		p.ask("ann", "POST /hook-gate", gateCall("mcp__crm__get", `{}`)).is(200, "SERVER_HELD")
		p.ask("ann", "GET /policy/resolve", "").is(200, `"approvedServers":["github","db","crm","linear"]`)
		bo.post("/mcp", bo.csrf+"server=linear&action=reject").leadsTo("/mcp")
		p.ask("ann", "POST /hook-gate", gateCall("mcp__linear__get", `{}`)).is(200, "SERVER_BLOCKED")
	})
}

func TestDecisionsAreFilteredAndADeveloperSeesOnlyTheirOwn(t *testing.T) {
	onEach(t, func(p *plane) {
		p.ask("ann", "POST /hook-events", `{"events":[`+strings.Repeat(`{"event":"tool_allowed","toolName":"annsTool","harnessType":"codex"},`, page.DecisionsLength+2)+
			`{"event":"guards_disabled","harnessType":"codex"}]}`).is(200)
		p.ask("cy", "POST /hook-events", `{"events":[{"event":"tool_blocked","toolName":"cysTool","reason":"[sop:x] No","harnessType":"claude"}]}`).is(200)
		vi, cy := p.signedIn("vi"), p.signedIn("cy")
		first := vi.get("/decisions?period=7d&outcome=tool_allowed").is(200, "<strong>52</strong> allowed", "!cysTool")
		if rest := vi.get(first.find(`href="([^"]+)">Older`)).is(200, "!Older").text; strings.Count(rest, "annsTool") != 2 {
			p.Errorf("the second page has %d events, want 2", strings.Count(rest, "annsTool"))
		}
		for _, filter := range []string{"member=cy", "harness=claude", "rule=sop.x", "outcome=tool_blocked&period=1y"} {
			vi.get("/decisions?"+filter).is(200, "cysTool", "!annsTool")
		}
		vi.get("/decisions?member=%00%22%3E%3Cb%3E&period=x&after=99999999999999999-x").is(200, "No events match", "!<b>")
		vi.get("/gates").is(200, "codex", "claude", "guards disabled")
		cy.get("/decisions?member=ann").is(200, "cysTool", "!annsTool", "!codex")
		cy.get("/gates").is(200, "claude", "!codex")
	})
}

func TestALongQueueHasPages(t *testing.T) {
	p := onSQLite(t)
	for i := range page.QueueLength + 1 {
		p.ask("ann", "POST /decisions", `{"holds":[`+strings.Replace(sdkHold(fmt.Sprint("h", i)), "sop.releases", fmt.Sprint("rule", i, "."), 1)+`]}`).is(200)
		p.pass(1e6)
	}
	bo := p.signedIn("bo")
	older := bo.get("/").is(200, "rule1.", "!rule0.").find(`href="([^"]+)">Older`)
	bo.get(older).is(200, "rule0.", "!rule1.", "Newer", "!Older")
}

func TestEveryWaitingPlanIsOnAPageAndOnlyAReviewerWithdrawsOne(t *testing.T) {
	onEach(t, func(p *plane) {
		var id string
		for i := range page.QueueLength + 1 {
			id = p.ask("ann", "POST /plans/capture", fmt.Sprintf(`{"session_id":"s%d.","steps":[{"tool":"Bash"}]}`, i)).is(201).find(`(plan_\w+)`)
			p.pass(1e6)
		}
		bo, cy := p.signedIn("bo"), p.signedIn("cy")
		bo.get(bo.get("/").is(200, "!s0.").find(`href="([^"]+)">Older`)).is(200, "s0.")
		bo.post("/plans/"+id, bo.csrf+"action=approve&reason=fine").leadsTo("/?plan=" + id)
		cy.get("/").is(200, "Plans in force", "Recently reviewed", "fine")
		cy.get("/plans/"+id).is(200, "!Withdraw")
		cy.post("/plans/"+id, cy.csrf+"action=withdraw").is(403)
		p.ask("ann", "GET /plans/approved", "").is(200, id)
		bo.post("/plans/"+id, bo.csrf+"action=withdraw&reason=stop").is(303)
		bo.get("/").is(200, "!Plans in force", "closed by bo: stop")
		p.ask("ann", "GET /plans/approved", "").is(200, `"plans":[]`)
	})
}
