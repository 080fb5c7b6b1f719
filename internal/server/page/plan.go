package page

import (
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// Withdraw is the action that ends an approved plan.
const Withdraw = "withdraw"

// Plan draws one plan, in any state.
func (f *Frame) Plan(p *ledger.Plan) string { return f.page(PathQueue, "Plan", f.planCard(p)) }

func (f *Frame) planCard(p *ledger.Plan) node {
	wish, footer := " asked to follow a plan", outcome(f.planOutcome(p), p.Rationale)
	switch {
	case p.State == controlplane.PlanPending:
		wish, footer = " wants to follow a plan", f.reviewForm(PathPlan+p.ID, p.CreatedBy)
	case p.State == controlplane.PlanApproved && f.Key.Role.Reviews():
		footer = group{footer, f.form(PathPlan+p.ID, reasonField(), reviewButton("danger", Withdraw, "Withdraw approval"))}
	}
	return tag("article.card",
		tag("div.title", planBadge(p), tag("h2", text(p.CreatedBy+wish)), link(PathPlan+p.ID, f.ago(p.CreatedAt.Std()))),
		when(p.State == controlplane.PlanPending, tag("p", text("An approval covers this session for "+duration(ledger.PlanLifetime)+", unless it is withdrawn."))),
		tag("ol.steps", each(p.Steps, func(step jsontext.Value) node { return tag("li", fields(step)) })),
		facts("Harness", p.Harness, "Session", p.SessionID, "Plan", p.ID),
		footer,
	).with("id", p.ID)
}

func planBadge(p *ledger.Plan) node {
	switch p.State {
	case controlplane.PlanPending:
		return badge("wait", "plan")
	case controlplane.PlanApproved:
		return statusBadge(controlplane.Approved)
	case controlplane.PlanRejected:
		return statusBadge(controlplane.Rejected)
	}
	return badge("plain", "closed")
}

func (f *Frame) planOutcome(p *ledger.Plan) string {
	switch {
	case p.State == controlplane.PlanPending:
		return "still waiting."
	case p.State == controlplane.PlanRejected:
		return "rejected by " + p.RejectedBy + "."
	case p.State == controlplane.PlanApproved:
		return "approved by " + p.ApprovedBy + ". It is in force for the next " + duration(p.UpdatedAt.Std().Add(ledger.PlanLifetime).Sub(f.Now)) + "."
	case p.ApprovedBy != "":
		return "approved by " + p.ApprovedBy + ", and no longer in force."
	}
	return "closed without a review."
}

func planLink(p *ledger.Plan) node {
	steps := number(len(p.Steps)) + " steps"
	if len(p.Steps) == 1 {
		steps = "1 step"
	}
	return link(PathPlan+p.ID, tag("span.tool", text("Plan")), text(" of "+steps))
}

func (f *Frame) plansInForce(plans []*ledger.Plan) node {
	return when(len(plans) > 0, group{
		tag("h2", text("Plans in force")),
		table([]string{"Approved", "Reviewer", "Member", "Plan", "Session"}, plans, func(p *ledger.Plan) group {
			return group{f.ago(p.UpdatedAt.Std()), text(p.ApprovedBy), text(p.CreatedBy), planLink(p), tag("code", text(p.SessionID))}
		}),
	})
}
