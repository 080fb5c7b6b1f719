package page

import (
	_ "embed" // for Style
	"fmt"
	"strconv"
	"strings"
	"time"

	"intutic-gate/internal/server/ledger"
)

// Style is the style sheet, and Icon the tab's icon.
var (
	//go:embed style.css
	Style string
	//go:embed icon.svg
	Icon string
)

// The paths of the pages and of their forms.
const (
	PathQueue     = "/"
	PathHold      = "/holds/"
	PathPlan      = "/plans/"
	PathDecisions = "/decisions"
	PathMCP       = "/mcp"
	PathGates     = "/gates"
	PathSignIn    = "/sign-in"
	PathSignOut   = "/sign-out"
	PathStyle     = "/style.css"
	PathIcon      = "/icon.svg"
)

// A Frame is what every page shows a person who has signed in.
type Frame struct {
	Key *ledger.Key
	// CSRF is the token that each form must carry.
	CSRF string
	Now  time.Time
	// Holds, Plans and MCPServers count what waits for a review.
	Holds, Plans, MCPServers int
	// PolicyProblem says why the last edit of the policy is not in force.
	PolicyProblem string
	// Bypass is how long an approval lets a retry through; 0 if it does not.
	Bypass time.Duration
}

func document(title string, body ...node) string {
	var b strings.Builder
	b.WriteString("<!doctype html>\n")
	tag("html",
		tag("head",
			tag("meta").with("charset", "utf-8"),
			tag("meta").with("name", "viewport", "content", "width=device-width, initial-scale=1"),
			tag("title", text(title+" · intutic-gate")),
			tag("link").with("rel", "stylesheet", "href", PathStyle),
			tag("link").with("rel", "icon", "href", PathIcon)),
		tag("body", body...),
	).with("lang", "en").write(&b)
	return b.String()
}

// page puts content under the tabs, of which the one with this path is the current.
func (f *Frame) page(path, title string, content ...node) string {
	tab := func(to, name string, waiting int) node {
		a := link(to, text(name), when(waiting > 0, tag("span.count", text(number(waiting)))))
		if to == path {
			a.with("aria-current", "page")
		}
		return a
	}
	return document(title,
		tag("header", tag("div.bar",
			tag("strong", text("intutic-gate")),
			tag("nav",
				tab(PathQueue, "Review queue", f.Holds+f.Plans), tab(PathDecisions, "Decisions", 0),
				tab(PathMCP, "MCP servers", f.MCPServers), tab(PathGates, "Gates", 0)),
			f.form(PathSignOut, tag("span.muted", text(f.Key.Member+" · "+string(f.Key.Role))), tag("button", text("Sign out"))))),
		tag("main",
			when(f.PolicyProblem != "", tag("div.banner.bad",
				text("The policy file has an error, so the last good policy is still in force."), tag("pre", text(f.PolicyProblem))).with("role", "alert")),
			tag("h1", text(title)), group(content)))
}

func (f *Frame) form(action string, children ...node) *element {
	return tag("form", hidden("csrf", f.CSRF), group(children)).with("method", "post", "action", action)
}

// SignIn asks for a key. next is the page to go on to.
func SignIn(next, problem string) string {
	return document("Sign in", tag("main.narrow",
		tag("h1", text("Sign in to intutic-gate")),
		when(problem != "", tag("p.banner.bad", text(problem)).with("role", "alert")),
		tag("form.card",
			hidden("next", next),
			tag("label", text("API key"), tag("input").with(
				"type", "password", "name", "key", "placeholder", "vk_…", "autocomplete", "current-password", "required", "", "autofocus", "")),
			tag("button.primary", text("Sign in")),
		).with("method", "post", "action", PathSignIn),
		tag("p.muted", text("Whoever runs this server makes keys with "), tag("code", text("intutic-gate keys create")), text("."))))
}

// Problem says why a request was not carried out.
func Problem(title, reason string) string {
	return document(title, tag("main.narrow",
		tag("h1", text(title)), tag("p.banner.bad", text(sentence(reason))).with("role", "alert"), link(PathQueue, text("Back to the review queue"))))
}

func sentence(reason string) string {
	// A reason may open with a member's name, which keeps its case.
	if first, _, _ := strings.Cut(reason, " already "); first == reason && reason != "" {
		reason = strings.ToUpper(reason[:1]) + reason[1:]
	}
	return reason + "."
}

func empty(message string) node { return tag("p.empty", text(message)) }

func muted(note string) node { return tag("span.muted", text(note)) }

// badge is a word in one of the tones good, wait, bad and plain.
func badge(tone, word string) node { return tag("span.badge."+tone, text(word)) }

// ago says how long ago a time was, and shows the time itself on hover.
func (f *Frame) ago(t time.Time) node {
	words := "just now"
	if age := f.Now.Sub(t); age >= time.Minute {
		words = duration(age) + " ago"
	}
	return tag("time", text(words)).with("datetime", t.Format(time.RFC3339), "title", t.Format("2006-01-02 15:04:05 UTC"))
}

func duration(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%d days", d.Round(time.Hour)/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d min", max(1, d.Round(time.Minute)/time.Minute))
}

// number groups digits in threes.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}
