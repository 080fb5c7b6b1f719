package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

func (s *Server) fileHolds(_ context.Context, r request) (any, error) {
	var batch controlplane.HoldBatch
	if err := r.decode(&batch); err != nil {
		return nil, err
	}
	if batch.Holds == nil || len(batch.Holds) > controlplane.MaxBatch {
		return nil, invalid("holds must be a list of at most %d", controlplane.MaxBatch)
	}
	var valid []controlplane.Hold
	for _, encoded := range batch.Holds {
		if h, ok := s.readHold(encoded); ok {
			valid = append(valid, h)
		}
	}
	ctx, cancel := databaseContext(r.Request)
	defer cancel()
	ids, err := s.Ledger.FileHolds(ctx, r.key.Member, valid, announcer(s, s.holdNotice))
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" })
	return controlplane.HoldReceipt{Accepted: len(ids), Dropped: len(batch.Holds) - len(ids), EntryIDs: ids}, err
}

// readHold keeps what identifies a hold byte for byte, and redacts the rest.
func (s *Server) readHold(encoded jsontext.Value) (h controlplane.Hold, ok bool) {
	if decodeJSON(encoded, &h) != nil || h.V != 1 || strings.ContainsFunc(h.HoldID, unicode.IsControl) {
		return h, false
	}
	for _, part := range [...]string{h.HoldID, h.RuleID, h.ToolNameNormalized, h.TargetHash} {
		if part == "" || len(part) > longestKey {
			return h, false
		}
	}
	seen := &h.Context
	if len(seen.ToolInput) > 0 {
		input, err := call.ParseLenient(seen.ToolInput)
		if err != nil {
			return h, false
		}
		seen.ToolInput = s.redact(h.Tool, input)
	}
	h.Tool, h.WorkspaceID = cmp.Or(h.Tool, h.ToolNameNormalized), s.Workspace
	if h.At.Std().IsZero() {
		h.At = controlplane.Time(s.Now())
	}
	seen.Rule, seen.Dir = cleanText(seen.Rule), cleanText(seen.Dir)
	for _, name := range [...]*string{&h.Tool, &h.SessionID, &seen.Source, &seen.Harness, &seen.Tool, &seen.User} {
		*name = cleanName(*name)
	}
	const mostClusters = 32
	seen.Clusters = seen.Clusters[:min(len(seen.Clusters), mostClusters)]
	for i, cluster := range seen.Clusters {
		seen.Clusters[i] = cleanName(cluster)
	}
	return h, true
}

// bypasses lists only the caller's, and none while the policy has them off.
func (s *Server) bypasses(ctx context.Context, r request) (any, error) {
	list := controlplane.BypassList{Listing: listing("bypasses", "camel")}
	if s.policy.state.Load().bypass() == 0 {
		return list, nil
	}
	approved, err := s.Ledger.Bypasses(ctx, r.key.Member)
	s.approved.note(approved)
	for _, h := range approved {
		list.Bypasses = append(list.Bypasses, controlplane.Bypass{
			WorkspaceID: s.Workspace, RuleID: h.RuleID, HoldKey: h.HoldKey, HoldID: h.HoldID,
			DecidedBy: h.Reviewer, DecidedAt: controlplane.Time(h.ReviewedAt), ExpiresAt: controlplane.Time(h.ExpiresAt),
		})
	}
	return list, err
}

func (s *Server) decisionOf(h *ledger.Hold) controlplane.Decision {
	return controlplane.Decision{
		EntryID: h.EntryID, WorkspaceID: s.Workspace, SessionID: h.SessionID, OriginalToolCall: encodeJSON(h.Hold), HijackedToolCall: jsontext.Value("null"),
		Outcome: "HELD", Rationale: h.Rationale, Status: h.Status, CreatedAt: controlplane.Time(h.CreatedAt), RequestedBy: h.Member, ReviewedBy: h.Reviewer,
	}
}

func (s *Server) decision(ctx context.Context, r request) (any, error) {
	h, err := s.Ledger.Hold(ctx, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return s.decisionOf(h), nil
}

// lastPage keeps an offset far from overflowing.
const lastPage = 1_000_000

// paging reads which rows of a list the query asks for.
func paging(query url.Values, usualLimit string) (limit, offset int, err error) {
	page, pageErr := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), usualLimit))
	if pageErr != nil || limitErr != nil || page < 1 || page > lastPage || limit < 1 || limit > controlplane.DecisionsPerPage {
		return 0, 0, invalid("page must be a number from 1, and limit one from 1 to %d", controlplane.DecisionsPerPage)
	}
	return limit, (page - 1) * limit, nil
}

func (s *Server) decisions(ctx context.Context, r request) (any, error) {
	limit, offset, err := paging(r.URL.Query(), "50")
	if err != nil {
		return nil, err
	}
	status := controlplane.Status(r.URL.Query().Get("status"))
	if !slices.Contains([]controlplane.Status{"", controlplane.Pending, controlplane.Approved, controlplane.Rejected}, status) {
		return nil, invalid("status must be PENDING_REVIEW, APPROVED or REJECTED")
	}
	found, err := s.Ledger.Holds(ctx, status, limit, offset)
	list := controlplane.DecisionList{Listing: listing("decisions", "snake")}
	for _, h := range found {
		list.Decisions = append(list.Decisions, s.decisionOf(h))
	}
	return list, err
}

func newReview(by *ledger.Key, action, reason string) (ledger.Review, error) {
	if action != controlplane.Approve && action != controlplane.Reject {
		return ledger.Review{}, invalid("action must be approve or reject")
	}
	return ledger.Review{By: by, Approve: action == controlplane.Approve, Rationale: reason}, nil
}

func (s *Server) reviewHold(ctx context.Context, r request) (any, error) {
	var body controlplane.Review
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	review, err := newReview(r.key, body.Action, body.Reason)
	if err != nil {
		return nil, err
	}
	h, err := s.Ledger.ReviewHold(ctx, r.PathValue("id"), review, s.latestPolicy(ctx).bypass())
	if err != nil {
		return nil, err
	}
	return controlplane.ReviewReceipt{OK: true, Status: h.Status, BypassWritten: !h.ExpiresAt.IsZero()}, nil
}
