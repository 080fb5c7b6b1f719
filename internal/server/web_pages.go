package server

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/server/page"
)

func (s *Server) fillFrame(ctx context.Context, f *page.Frame) error {
	policy := s.policy.state.Load()
	if f.Bypass = policy.bypass(); policy.problem != nil {
		f.PolicyProblem = policy.problem.Error()
	}
	servers, err := s.waitingServers(ctx)
	if f.MCPServers = len(servers); err == nil {
		f.Holds, f.Plans, err = s.Ledger.Waiting(ctx)
	}
	return err
}

// waitingServers leaves out those that the policy file has settled since they were asked for.
func (s *Server) waitingServers(ctx context.Context) ([]*ledger.MCPServer, error) {
	policy := s.policy.state.Load()
	servers, err := s.Ledger.MCPServers(ctx, false)
	return slices.DeleteFunc(servers, func(server *ledger.MCPServer) bool { return policy.waitingServer(server.Tool) == "" }), err
}

func (s *Server) queuePage(ctx context.Context, v *visit) (string, error) {
	number, _ := strconv.Atoi(v.Form.Get("page"))
	q := page.Queue{Page: min(max(number, 1), lastPage)}
	var errs [5]error
	offset := (q.Page - 1) * page.QueueLength
	q.Holds, errs[0] = s.Ledger.Holds(ctx, controlplane.Pending, page.QueueLength, offset)
	q.Plans, errs[1] = s.Ledger.Plans(ctx, controlplane.PlanPending, "", page.QueueLength, offset)
	q.PlansInForce, errs[2] = s.Ledger.Plans(ctx, controlplane.PlanApproved, "", page.QueueLength, offset)
	if q.Page == 1 {
		q.ReviewedHolds, errs[3] = s.Ledger.ReviewedHolds(ctx, page.ReviewsShown)
		q.ReviewedPlans, errs[4] = s.Ledger.ReviewedPlans(ctx, page.ReviewsShown)
	}
	// The word on what was just done comes from the ledger, so that no link can put one there.
	if id := v.Form.Get("hold"); id != "" {
		q.DoneHold, _ = s.Ledger.Hold(ctx, id)
	} else if id := v.Form.Get("plan"); id != "" {
		q.DonePlan, _ = s.Ledger.Plan(ctx, id)
	}
	return v.Queue(q), errors.Join(errs[:]...)
}

func (s *Server) holdPage(ctx context.Context, v *visit) (string, error) {
	h, err := s.Ledger.Hold(ctx, v.PathValue("id"))
	if err != nil {
		return "", err
	}
	return v.Hold(h), nil
}

func (s *Server) planPage(ctx context.Context, v *visit) (string, error) {
	p, err := s.Ledger.Plan(ctx, v.PathValue("id"))
	if err != nil {
		return "", err
	}
	return v.Plan(p), nil
}

// onlyMember returns the one member whose events and gates the person sees, or "" for all.
func (v *visit) onlyMember() string {
	if v.Key.Role == ledger.Developer {
		return v.Key.Member
	}
	return ""
}

func (s *Server) decisionsPage(ctx context.Context, v *visit) (_ string, err error) {
	d := page.Decisions{Search: page.ReadSearch(v.Form, v.Now)}
	if member := v.onlyMember(); member != "" {
		d.Member = member
	}
	if d.Sources, err = s.Ledger.Sources(ctx, ledger.Filter{Since: d.Since, Member: v.onlyMember()}); err != nil {
		return "", err
	}
	if d.Counts, err = s.Ledger.Counts(ctx, d.Filter); err != nil {
		return "", err
	}
	d.Events, err = s.Ledger.Events(ctx, d.Filter, d.Counts, d.After, page.DecisionsLength)
	return v.Decisions(d), err
}

func (s *Server) gatesPage(ctx context.Context, v *visit) (string, error) {
	gates, gatesErr := s.Ledger.Gates(ctx)
	if member := v.onlyMember(); member != "" {
		gates = slices.DeleteFunc(gates, func(g *ledger.Gate) bool { return g.Member != member })
	}
	sources, err := s.Ledger.Sources(ctx, page.ReadSearch(nil, v.Now).Filter)
	return v.Gates(gates, sources), errors.Join(gatesErr, err)
}

func (s *Server) mcpPage(ctx context.Context, v *visit) (string, error) {
	waiting, waitingErr := s.waitingServers(ctx)
	reviewed, err := s.Ledger.MCPServers(ctx, true)
	return v.MCP(waiting, reviewed, s.policy.state.Load().file.MCP), errors.Join(waitingErr, err)
}

// reason reads a form's reason, whose line breaks a browser sends as two characters each.
func (v *visit) reason() string { return strings.ReplaceAll(v.PostForm.Get("reason"), "\r\n", "\n") }

func (v *visit) review() (ledger.Review, error) {
	return newReview(v.Key, v.PostForm.Get("action"), v.reason())
}

func (s *Server) submitHoldReview(ctx context.Context, v *visit) (string, error) {
	review, err := v.review()
	if err != nil {
		return "", err
	}
	h, err := s.Ledger.ReviewHold(ctx, v.PathValue("id"), review, s.latestPolicy(ctx).bypass())
	if err != nil {
		return "", err
	}
	return page.PathQueue + "?hold=" + h.EntryID, nil
}

func (s *Server) submitPlanReview(ctx context.Context, v *visit) (string, error) {
	id := v.PathValue("id")
	review, err := v.review()
	if v.PostForm.Get("action") == page.Withdraw {
		_, err = s.Ledger.ClosePlan(ctx, id, ledger.Review{By: v.Key, Rationale: v.reason()}, "ABORTED")
	} else if err == nil {
		_, err = s.Ledger.ReviewPlan(ctx, id, review)
	}
	return page.PathQueue + "?plan=" + id, err
}

func (s *Server) submitMCPReview(ctx context.Context, v *visit) (string, error) {
	review, err := v.review()
	if err == nil {
		err = s.Ledger.ReviewMCPServer(ctx, v.PostForm.Get("server"), review)
	}
	if err == nil {
		err = s.policy.readReviews(ctx, s.Ledger)
	}
	return page.PathMCP, err
}
