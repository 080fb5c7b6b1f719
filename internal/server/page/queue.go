package page

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/server/ledger"
)

const (
	// QueueLength is how many holds, and how many plans, one page of the queue shows.
	QueueLength = 25
	// ReviewsShown is how many of the latest reviews the first page shows.
	ReviewsShown = 10
)

// A Queue is what waits for a review.
type Queue struct {
	Holds               []*ledger.Hold
	Plans, PlansInForce []*ledger.Plan
	// Page counts from 1.
	Page          int
	ReviewedHolds []*ledger.Hold
	ReviewedPlans []*ledger.Plan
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
		done = tag("p.banner", text(p.CreatedBy+"’s plan: "+f.planOutcome(p))).with("role", "status")
	}
	turn := func(by int, name string) node {
		return link(address(PathQueue, "page", strconv.Itoa(q.Page+by)), text(name))
	}
	return f.page(PathQueue, "Review queue", done,
		when(f.Bypass == 0 && len(q.Holds) > 0, tag("p.banner.wait",
			text("An approval is only recorded: a retry is held again until the policy file sets "), tag("code", text("reviewHoldBypassEnabled: true")), text("."))),
		when(f.Holds+f.Plans == 0, empty("Nothing is waiting for a review.")),
		each(q.Holds, f.holdCard), each(q.Plans, f.planCard),
		f.plansInForce(q.PlansInForce),
		tag("p.pages", when(q.Page > 1, turn(-1, "Newer")),
			when(q.Page*QueueLength < max(f.Holds, f.Plans) || len(q.PlansInForce) == QueueLength, turn(1, "Older"))),
		f.latestReviews(q))
}

// Hold draws one hold, in any state.
func (f *Frame) Hold(h *ledger.Hold) string { return f.page(PathQueue, "Held call", f.holdCard(h)) }

func (f *Frame) latestReviews(q Queue) node {
	type review struct {
		at                          time.Time
		result, subject             node
		reviewer, member, rationale string
	}
	var reviews []review
	for _, h := range q.ReviewedHolds {
		reviews = append(reviews, review{h.ReviewedAt, statusBadge(h.Status), link(PathHold+h.EntryID, gist(h.Tool, h.Context.ToolInput)), h.Reviewer, h.Member, h.Rationale})
	}
	for _, p := range q.ReviewedPlans {
		reviews = append(reviews, review{p.UpdatedAt.Std(), planBadge(p), planLink(p), cmp.Or(p.ApprovedBy, p.RejectedBy), p.CreatedBy, p.Rationale})
	}
	slices.SortStableFunc(reviews, func(a, b review) int { return b.at.Compare(a.at) })
	return when(len(reviews) > 0, group{
		tag("h2", text("Recently reviewed")),
		table([]string{"When", "Review", "Reviewer", "Member", "Request", "Reason"}, reviews[:min(len(reviews), ReviewsShown)], func(r review) group {
			return group{f.ago(r.at), r.result, text(r.reviewer), text(r.member), r.subject, text(call.Shorten(r.rationale, 200))}
		}),
	})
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
	seen, wish, footer := h.Context, " wants to run ", f.reviewForm(PathHold+h.EntryID, h.Member)
	if h.Status != controlplane.Pending {
		wish, footer = " asked to run ", outcome(f.holdOutcome(h), h.Rationale)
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
		tag("div.title", statusBadge(h.Status), tag("h2", text(h.Member+wish+h.Tool)), link(PathHold+h.EntryID, f.ago(h.CreatedAt))),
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

func (f *Frame) reviewForm(action, member string) node {
	if err := f.Key.MayReview(member); err != nil {
		return tag("p.outcome.muted", text(sentence(err.Error())))
	}
	return f.form(action, reasonField(), reviewButton("primary", controlplane.Approve, "Approve"), reviewButton("danger", controlplane.Reject, "Reject"))
}

// reasonField is a text area, in which Enter presses no button.
func reasonField() node {
	return tag("textarea").with("name", "reason", "rows", "1", "maxlength", strconv.Itoa(ledger.MaxRationale), "placeholder", "Reason (optional)", "aria-label", "Reason")
}

func reviewButton(class, action, label string) node {
	return tag("button."+class, text(label)).with("name", "action", "value", action)
}
