package server

import (
	"context"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/plans"
	"intutic-gate/internal/server/ledger"
)

func (s *Server) capturePlan(_ context.Context, r request) (any, error) {
	var capture controlplane.PlanCapture
	if err := r.decode(&capture); err != nil {
		return nil, err
	}
	if len(capture.Steps) == 0 || len(capture.Steps) > controlplane.MaxPlanSteps || len(capture.SessionID) > longestKey {
		return nil, invalid("a plan has 1 to %d steps, and a session_id of at most %d bytes", controlplane.MaxPlanSteps, longestKey)
	}
	size := 0
	for i, step := range capture.Steps {
		if size += len(step); size > plans.MaxBytes {
			return nil, invalid("the steps are over %d KiB; leave out file contents and long descriptions", plans.MaxBytes>>10)
		}
		// With a duplicate key, the reviewer and the gate might each read a different step.
		if object, err := call.Parse(step); err != nil || !object.IsObject() {
			return nil, invalid("step %d must be a JSON object with no duplicate key", i+1)
		}
		capture.Steps[i] = plans.Redact(step)
	}
	capture.Harness = cleanName(capture.Harness)
	ctx, cancel := databaseContext(r.Request)
	defer cancel()
	p, err := s.Ledger.CapturePlan(ctx, r.key.Member, capture, announcer(s, s.planNotice))
	return created{p}, err
}

func (s *Server) plan(ctx context.Context, r request) (any, error) {
	return s.Ledger.Plan(ctx, r.PathValue("id"))
}

func (s *Server) sessionPlan(ctx context.Context, r request) (any, error) {
	return s.Ledger.SessionPlan(ctx, r.key.Member, r.PathValue("id"))
}

func (s *Server) plans(ctx context.Context, r request) (any, error) {
	limit, offset, err := paging(r.URL.Query(), "100")
	if err != nil {
		return nil, err
	}
	state := controlplane.PlanState(r.URL.Query().Get("state"))
	if !slices.Contains([]controlplane.PlanState{
		"", controlplane.PlanPending, controlplane.PlanApproved, controlplane.PlanRejected, controlplane.PlanExecuting, controlplane.PlanCompleted,
	}, state) {
		return nil, invalid("state must be PENDING_APPROVAL, APPROVED, REJECTED, EXECUTING or COMPLETED")
	}
	found, err := s.Ledger.Plans(ctx, state, "", limit, offset)
	list := controlplane.PlanList{Listing: listing("plans", "camel")}
	for _, p := range found {
		list.Plans = append(list.Plans, *p)
	}
	return list, err
}

// approvedPlans is the list that Intutic's daemon caches for its hook scripts.
func (s *Server) approvedPlans(ctx context.Context, r request) (any, error) {
	type row struct {
		SessionID string                 `json:"sessionId"`
		PlanID    string                 `json:"planId"`
		State     controlplane.PlanState `json:"state"`
		Tools     []string               `json:"tools"`
		UpdatedAt controlplane.Time      `json:"updatedAt"`
	}
	list := struct {
		controlplane.Listing
		Plans []row `json:"plans"`
	}{Listing: listing("plans", "camel")}
	const mostPlans = 1000
	found, err := s.Ledger.Plans(ctx, controlplane.PlanApproved, r.key.Member, mostPlans, 0)
	for _, p := range found {
		var tools []string
		for _, step := range p.Steps {
			object, _ := call.ParseLenient(step)
			for tool := range object.Get("tool", "toolName").Walk() {
				if name := strings.TrimSpace(tool.Text()); name != "" {
					tools = append(tools, name)
				}
			}
		}
		list.Plans = append(list.Plans, row{p.SessionID, p.ID, p.State, tools, p.UpdatedAt})
	}
	return list, err
}

func (s *Server) reviewPlan(ctx context.Context, r request) (any, error) {
	var body controlplane.PlanReview
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	review := ledger.Review{By: r.key, Approve: r.Pattern == controlplane.RouteApprovePlan, Rationale: body.Rationale}
	if r.Pattern == controlplane.RouteClosePlan {
		return s.Ledger.ClosePlan(ctx, r.PathValue("id"), review, body.Outcome)
	}
	return s.Ledger.ReviewPlan(ctx, r.PathValue("id"), review)
}
