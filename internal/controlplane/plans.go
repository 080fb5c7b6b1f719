package controlplane

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The routes of plans. The last two are only known to exist on our own server.
const (
	RouteCapturePlan   = "POST /api/v1/plans/capture"
	RouteSessionPlan   = "GET /api/v1/plans/session/{id}"
	RouteApprovePlan   = "POST /api/v1/plans/{id}/approve"
	RouteRejectPlan    = "POST /api/v1/plans/{id}/reject"
	RouteClosePlan     = "POST /api/v1/plans/{id}/close"
	RouteApprovedPlans = "GET /api/v1/plans/approved"
	RoutePlans         = "GET /api/v1/plans"
	RoutePlan          = "GET /api/v1/plans/{id}"
)

// MaxPlanSteps is the most steps that a plan may have.
const MaxPlanSteps = 500

// A PlanState is how far a plan has come.
type PlanState string

// The states.
const (
	PlanPending   PlanState = "PENDING_APPROVAL"
	PlanApproved  PlanState = "APPROVED"
	PlanRejected  PlanState = "REJECTED"
	PlanExecuting PlanState = "EXECUTING"
	PlanCompleted PlanState = "COMPLETED"
)

// A PlanCapture puts a session's plan up for review.
type PlanCapture struct {
	WorkspaceID string `json:"workspace_id"`
	Harness     string `json:"harness_type"`
	// Steps are JSON objects, which a server keeps as they are.
	Steps     []jsontext.Value `json:"steps"`
	SessionID string           `json:"session_id,omitempty"`
	SOPID     string           `json:"sop_id,omitempty"`
}

// A Plan is a plan as a server keeps it. Only State and Steps are sure to be
// there. Its keys are read in snake or camel case.
type Plan struct {
	ID        string           `json:"planId,case:ignore"`
	SessionID string           `json:"sessionId,omitempty,case:ignore"`
	Harness   string           `json:"harnessType,omitempty,case:ignore"`
	State     PlanState        `json:"lifecycleState,case:ignore"`
	Steps     []jsontext.Value `json:"steps"`
	CreatedBy string           `json:"createdBy,omitempty,case:ignore"`
	CreatedAt Time             `json:"createdAt,omitzero,case:ignore"`
	UpdatedAt Time             `json:"updatedAt,omitzero,case:ignore"`
	// ApprovedBy and RejectedBy name the reviewer, and Rationale is what they said.
	ApprovedBy string `json:"approvedBy,omitempty,case:ignore"`
	RejectedBy string `json:"rejectedBy,omitempty,case:ignore"`
	Rationale  string `json:"rationale,omitempty"`
}

// IsApproved reports whether a person has approved the plan, and it has not
// ended. A plan can start executing unreviewed, so that state alone proves nothing.
func (p *Plan) IsApproved() bool {
	return p.State == PlanApproved || p.State == PlanExecuting && p.ApprovedBy != ""
}

// A PlanReview is the body that approves, rejects or closes a plan.
type PlanReview struct {
	// Rationale has 1 to 2,000 characters. Only a close may leave it out.
	Rationale string `json:"rationale,omitempty"`
	// Outcome is for a close: SUCCESS, FAILED, PARTIAL or ABORTED.
	Outcome string `json:"outcome,omitempty"`
}

// A PlanList answers [RoutePlans].
type PlanList struct {
	Listing
	Plans []Plan `json:"plans"`
}

// CapturePlan files a plan. The answer may hold no more than its id, or nothing.
func (c *Client) CapturePlan(ctx context.Context, capture PlanCapture) (Plan, error) {
	capture.WorkspaceID, capture.SessionID = c.account.WorkspaceID, WireID(capture.SessionID)
	var plan Plan
	body, err := c.fetch(ctx, request{route: RouteCapturePlan, body: capture})
	if err == nil && len(body) > 0 && json.Unmarshal(body, &plan) != nil {
		err = c.garbled()
	}
	return plan, err
}

// SessionPlan returns the session's plan. A session with none is a 404.
func (c *Client) SessionPlan(ctx context.Context, sessionID string) (Plan, error) {
	return c.plan(ctx, request{route: RouteSessionPlan, id: WireID(sessionID)})
}

// Plan returns the plan with this id.
func (c *Client) Plan(ctx context.Context, id string) (Plan, error) {
	return c.plan(ctx, request{route: RoutePlan, id: id})
}

func (c *Client) plan(ctx context.Context, r request) (Plan, error) {
	var plan Plan
	err := c.do(ctx, r, &plan)
	if err == nil && plan.State == "" {
		err = c.garbled()
	}
	return plan, err
}

// Plans returns the workspace's latest plans, newest first. An empty state lists them all.
func (c *Client) Plans(ctx context.Context, state PlanState) ([]Plan, error) {
	query := url.Values{}
	if state != "" {
		query.Set("state", string(state))
	}
	_, rows, err := c.list(ctx, request{route: RoutePlans, query: query}, "plans")
	return decodeRows[Plan](rows), err
}

// ReviewPlan posts a review to [RouteApprovePlan], [RouteRejectPlan] or [RouteClosePlan].
func (c *Client) ReviewPlan(ctx context.Context, route, id string, review PlanReview) error {
	_, err := c.fetch(ctx, request{route: route, id: id, body: review})
	return err
}
