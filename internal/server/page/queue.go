package page

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/server/ledger"
)

// QueueLength is how many holds one page of the queue shows.
const QueueLength = 25

// A Queue is what waits for a review.
type Queue struct {
	Holds []*ledger.Hold
	Plans []*ledger.Plan
	// Page counts from 1.
	Page     int
	Reviewed []*ledger.Hold
	// DoneHold or DonePlan is what the person has just reviewed.
	DoneHold *ledger.Hold
	DonePlan *ledger.Plan
}

// Queue draws the review queue.
func (f *Frame) Queue(q Queue) string {
	var done node
	if h := q.DoneHold; h != nil {
		done = tag("p.banner", text(h.Member+"’s "+h.Tool+" call: "+f.holdOutcome(h))).with("role", "status")
	} else if p := q.DonePlan; p != nil {
		done = tag("p.banner", text(p.CreatedBy+"’s plan: "+planOutcome(p))).with("role", "status")
	}
	turn := func(by int, name string) node {
		return link(address(PathQueue, "page", strconv.Itoa(q.Page+by)), text(name))
	}
	return f.page(PathQueue, "Review queue", done,
		when(f.Bypass == 0 && len(q.Holds) > 0, tag("p.banner.wait",
			text("An approval is only recorded: a retry is held again until the policy file sets "), tag("code", text("reviewHoldBypassEnabled: true")), text("."))),
		when(f.Holds+f.Plans == 0, empty("Nothing is waiting for a review.")),
		each(q.Holds, f.holdCard), each(q.Plans, f.planCard),
		tag("p.pages", when(q.Page > 1, turn(-1, "Newer")), when(q.Page*QueueLength < f.Holds, turn(1, "Older"))),
		when(len(q.Reviewed) > 0, group{
			tag("h2", text("Recently reviewed")),
			table([]string{"When", "Review", "Reviewer", "Member", "Call", "Reason"}, each(q.Reviewed, f.reviewRow)),
		}))
}

// Hold draws one hold, in any state.
func (f *Frame) Hold(h *ledger.Hold) string { return f.page(PathQueue, "Held call", f.holdCard(h)) }

func (f *Frame) reviewRow(h *ledger.Hold) node {
	return row(f.ago(h.ReviewedAt), statusBadge(h.Status), text(h.Reviewer), text(h.Member),
		link(PathHold+h.EntryID, gist(h.Tool, h.Context.ToolInput)), text(call.Shorten(h.Rationale, 200)))
}

func gist(tool string, input []byte) node {
	asked := journal.Gist(tool, input)
	if asked == "{}" {
		asked = ""
	}
	return group{tag("span.tool", text(tool)), text(" "), tag("code", text(call.Shorten(asked, 160)))}
}

func statusBadge(status controlplane.Status) node {
	switch status {
	case controlplane.Approved:
		return badge("good", "approved")
	case controlplane.Rejected:
		return badge("bad", "rejected")
	}
	return badge("wait", "held")
}

func (f *Frame) holdCard(h *ledger.Hold) node {
	seen, footer := h.Context, f.reviewForm(PathHold+h.EntryID, h.Member)
	if h.Status != controlplane.Pending {
		footer = outcome(f.holdOutcome(h), h.Rationale)
	}
	asked := node(tag("p.muted", text("The gate has not sent this call’s arguments. Ask "+h.Member+" what it does before you approve it.")))
	if len(seen.ToolInput) > 0 {
		asked = fields(seen.ToolInput)
	}
	attempts := ""
	if h.Attempts > 1 {
		attempts = number(h.Attempts)
	}
	return tag("article.card",
		tag("div.title", statusBadge(h.Status), tag("h2", text(h.Member+" wants to run "+h.Tool)), link(PathHold+h.EntryID, f.ago(h.CreatedAt))),
		tag("p", text(seen.Rule+" "), tag("code.rule", text(h.RuleID))),
		asked,
		facts("Folder", seen.Dir, "Cluster", strings.Join(seen.Clusters, ", "), "Account", seen.User, "Harness", seen.Harness,
			"Session", h.SessionID, "Attempts", attempts, "Hold", h.HoldID),
		footer,
	).with("id", h.EntryID)
}

func (f *Frame) holdOutcome(h *ledger.Hold) string {
	switch approved := "approved by " + h.Reviewer + ". "; {
	case h.Status == controlplane.Pending:
		return "still waiting."
	case h.Status == controlplane.Rejected:
		return "rejected by " + h.Reviewer + "."
	case h.ExpiresAt.IsZero():
		return approved + "A retry is held again, because reviewHoldBypassEnabled was off."
	case h.IsUsed():
		return approved + "The retry has used the approval."
	case !f.Now.Before(h.ExpiresAt):
		return approved + "The approval has expired."
	default:
		return approved + "A retry passes for the next " + duration(h.ExpiresAt.Sub(f.Now)) + "."
	}
}

func outcome(result, rationale string) node {
	return tag("p.outcome", text(strings.ToUpper(result[:1])+result[1:]), when(rationale != "", group{text(" "), tag("q", text(rationale))}))
}

// reviewForm has a text area, in which Enter presses neither button.
func (f *Frame) reviewForm(action, member string) node {
	if err := f.Key.MayReview(member); err != nil {
		return tag("p.outcome.muted", text(sentence(err.Error())))
	}
	return f.form(action,
		tag("textarea").with("name", "reason", "rows", "1", "maxlength", strconv.Itoa(ledger.MaxRationale),
			"placeholder", "Reason (optional)", "aria-label", "Reason"),
		reviewButton("primary", controlplane.Approve, "Approve"), reviewButton("danger", controlplane.Reject, "Reject"))
}

func reviewButton(class, action, label string) node {
	return tag("button."+class, text(label)).with("name", "action", "value", action)
}

// fields shows all of a JSON value: an object by its members, and text without its escapes.
func fields(encoded []byte) node {
	value, err := call.ParseLenient(encoded)
	if err != nil || !value.IsObject() || string(encoded) == "{}" {
		return tag("pre", text(encoded))
	}
	var list group
	for member := range value.Items() {
		shown := jsontext.Value(member.AppendJSON(nil))
		if member.Text() != "" {
			shown = []byte(member.Text())
		} else if len(shown) > 100 {
			_ = shown.Indent(jsontext.WithIndent("  ")) // it stays on one line otherwise
		}
		// A browser drops the line break that opens a pre, so one is put there to drop.
		list = append(list, tag("dt", text(member.Name())), tag("dd", tag("pre", text("\n"), text(shown))))
	}
	return tag("dl.fields", list)
}

// facts lists the pairs of a name and a value whose value is not empty.
func facts(pairs ...string) node {
	var list group
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, when(pairs[i+1] != "", tag("div", tag("dt", text(pairs[i])), tag("dd", text(pairs[i+1])))))
	}
	return tag("dl.facts", list)
}

// Plan draws one plan, in any state.
func (f *Frame) Plan(p *ledger.Plan) string { return f.page(PathQueue, "Plan", f.planCard(p)) }

func (f *Frame) planCard(p *ledger.Plan) node {
	state, footer := badge("plain", "closed"), outcome(planOutcome(p), p.Rationale)
	switch p.State {
	case controlplane.PlanPending:
		state, footer = badge("wait", "plan"), f.reviewForm(PathPlan+p.ID, p.CreatedBy)
	case controlplane.PlanApproved:
		state = statusBadge(controlplane.Approved)
	case controlplane.PlanRejected:
		state = statusBadge(controlplane.Rejected)
	}
	return tag("article.card",
		tag("div.title", state, tag("h2", text(p.CreatedBy+" wants to follow a plan")), link(PathPlan+p.ID, f.ago(p.CreatedAt.Std()))),
		tag("ol.steps", each(p.Steps, func(step jsontext.Value) node { return tag("li", fields(step)) })),
		facts("Harness", p.Harness, "Session", p.SessionID, "Plan", p.ID),
		footer,
	).with("id", p.ID)
}

func planOutcome(p *ledger.Plan) string {
	switch p.State {
	case controlplane.PlanPending:
		return "still waiting."
	case controlplane.PlanCompleted:
		return "closed."
	}
	return strings.ToLower(string(p.State)) + " by " + cmp.Or(p.ApprovedBy, p.RejectedBy) + "."
}
