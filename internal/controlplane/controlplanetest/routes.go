package controlplanetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
)

type route struct {
	// name is what a script calls the route.
	name, pattern string
	answer        func(*http.Request) (status int, body any)
}

func (s *Server) routes() []route {
	always := func(body any) func(*http.Request) (int, any) {
		return func(*http.Request) (int, any) { return http.StatusOK, body }
	}
	return []route{
		{"login", controlplane.RouteLogin, logIn},
		{"whoami", controlplane.RouteWhoAmI, func(r *http.Request) (int, any) { return http.StatusOK, member(r) }},
		{"hook-gate", controlplane.RouteHookGate, s.hookGate},
		{"hook-events", controlplane.RouteHookEvents, s.hookEvents},
		{"sop-rules", controlplane.RouteSOPRules, always(controlplane.Register{Listing: listing("rules"), InterventionMode: "TRANSPARENT"})},
		{"policy", controlplane.RoutePolicyResolve, always(controlplane.Policy{WorkspaceID: Workspace, InterventionMode: "TRANSPARENT"})},
		{"sync-config", controlplane.RouteSyncConfig, always(controlplane.SyncConfig{WorkspaceID: Workspace})},
		{"holds", controlplane.RouteRecordHolds, s.recordHolds},
		{"bypasses", controlplane.RouteBypasses, s.bypasses},
		{"decisions", controlplane.RouteDecisions, s.decisions},
		{"decision", controlplane.RouteDecision, s.decision},
		{"review", controlplane.RouteReview, s.review},
	}
}

func listing(key string) controlplane.Listing {
	return controlplane.Listing{OK: true, ListProperty: key}
}

func problem(status int) (int, any) {
	return status, controlplane.Problem{Message: http.StatusText(status)}
}

func member(r *http.Request) controlplane.Member {
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if key != DeveloperKey && key != AdminKey {
		return controlplane.Member{}
	}
	name := strings.TrimPrefix(key, "vk_")
	return controlplane.Member{MemberID: "mem_" + name, WorkspaceID: Workspace, Email: name + "@example.com", Role: strings.ToUpper(name), IsActive: true}
}

func logIn(r *http.Request) (int, any) {
	var login controlplane.PasswordLogin
	if json.UnmarshalRead(r.Body, &login) != nil || login != (controlplane.PasswordLogin{Email: "developer@example.com", Password: DeveloperPassword}) {
		return problem(http.StatusUnauthorized)
	}
	return http.StatusOK, controlplane.Token{AccessToken: DeveloperKey, ExpiresIn: 900}
}

func authorised(r *http.Request, route route) (int, any) {
	switch workspace := r.Header.Get("X-Workspace-Id"); {
	case member(r).MemberID == "" && route.pattern != controlplane.RouteLogin:
		return problem(http.StatusUnauthorized)
	case workspace != "" && workspace != Workspace:
		return problem(http.StatusForbidden)
	case r.Method == http.MethodPost && r.Header.Get("Content-Type") != "application/json":
		return problem(http.StatusBadRequest)
	}
	return route.answer(r)
}

func (s *Server) hookGate(r *http.Request) (int, any) {
	var asked controlplane.GateRequest
	if json.UnmarshalRead(r.Body, &asked) != nil || asked.ToolName == "" || len(asked.ToolName) > 128 || len(asked.SessionID) > 64 {
		return http.StatusBadRequest, controlplane.GateAnswer{Code: controlplane.CodeInvalidRequest, Reason: "invalid request"}
	}
	return http.StatusOK, controlplane.GateAnswer{Allowed: true, DecisionID: fmt.Sprint("hgd_", len(s.requests))}
}

func (s *Server) hookEvents(r *http.Request) (int, any) {
	var batch controlplane.EventBatch
	if json.UnmarshalRead(r.Body, &batch) != nil || len(batch.Events) > controlplane.MaxBatch {
		return problem(http.StatusBadRequest)
	}
	receipt := controlplane.EventReceipt{OK: true}
	for _, encoded := range batch.Events {
		var event controlplane.Event
		if json.Unmarshal(encoded, &event) != nil || event.Event == "" {
			receipt.Summary.Rejected++
			continue
		}
		receipt.Summary.Total++
		s.events = append(s.events, event)
	}
	return http.StatusOK, receipt
}

type hold struct {
	asked     controlplane.Hold
	decision  controlplane.Decision
	decidedBy string
	decidedAt time.Time
}

func (s *Server) recordHolds(r *http.Request) (int, any) {
	var batch controlplane.HoldBatch
	if json.UnmarshalRead(r.Body, &batch) != nil || len(batch.Holds) > controlplane.MaxBatch {
		return problem(http.StatusBadRequest)
	}
	var receipt controlplane.HoldReceipt
	for _, encoded := range batch.Holds {
		h := new(hold)
		if json.Unmarshal(encoded, &h.asked) != nil || h.asked.V != 1 || h.asked.HoldID == "" {
			receipt.Dropped++
			continue
		}
		h.decision = controlplane.Decision{
			EntryID: fmt.Sprint("entry_", len(s.holds)+1), WorkspaceID: Workspace, SessionID: h.asked.SessionID,
			OriginalToolCall: encoded, HijackedToolCall: jsontext.Value("null"), Status: controlplane.Pending, CreatedAt: h.asked.At,
		}
		s.holds = append(s.holds, h)
		receipt.Accepted++
		receipt.EntryIDs = append(receipt.EntryIDs, h.decision.EntryID)
	}
	return http.StatusOK, receipt
}

func (s *Server) bypasses(*http.Request) (int, any) {
	list := controlplane.BypassList{Listing: listing("bypasses")}
	for _, h := range s.holds {
		if h.decision.Status == controlplane.Approved && s.bypassTTL != 0 {
			list.Bypasses = append(list.Bypasses, controlplane.Bypass{
				WorkspaceID: Workspace, RuleID: h.asked.RuleID, HoldKey: h.asked.HoldKey, HoldID: h.asked.HoldID,
				DecidedBy: h.decidedBy, DecidedAt: controlplane.Time(h.decidedAt), ExpiresAt: controlplane.Time(h.decidedAt.Add(s.bypassTTL)),
			})
		}
	}
	return http.StatusOK, list
}

// decisions puts every row on the first page.
func (s *Server) decisions(r *http.Request) (int, any) {
	list := controlplane.DecisionList{Listing: listing("decisions")}
	status, page := controlplane.Status(r.FormValue("status")), r.FormValue("page")
	for _, h := range slices.Backward(s.holds) {
		if (status == "" || status == h.decision.Status) && (page == "" || page == "1") {
			list.Decisions = append(list.Decisions, h.decision)
		}
	}
	return http.StatusOK, list
}

func (s *Server) find(r *http.Request) *hold {
	for _, h := range s.holds {
		if id := r.PathValue("id"); id == h.asked.HoldID || id == h.decision.EntryID {
			return h
		}
	}
	return nil
}

func (s *Server) decision(r *http.Request) (int, any) {
	if h := s.find(r); h != nil {
		return http.StatusOK, h.decision
	}
	return problem(http.StatusNotFound)
}

func (s *Server) review(r *http.Request) (int, any) {
	var review controlplane.Review
	h, reviewer := s.find(r), member(r)
	switch {
	case reviewer.Role != "ADMIN":
		return http.StatusForbidden, controlplane.Problem{Message: "Forbidden", Detail: "only OWNER, ADMIN and EM review"}
	case json.UnmarshalRead(r.Body, &review) != nil || review.Action != controlplane.Approve && review.Action != controlplane.Reject:
		return problem(http.StatusBadRequest)
	case h == nil:
		return problem(http.StatusNotFound)
	case h.decision.Status != controlplane.Pending:
		return problem(http.StatusConflict)
	}
	h.decision.Status, h.decision.Rationale, h.decidedBy, h.decidedAt = controlplane.Rejected, review.Reason, reviewer.Email, time.Now()
	if review.Action == controlplane.Approve {
		h.decision.Status = controlplane.Approved
	}
	return http.StatusOK, controlplane.ReviewReceipt{OK: true, Status: h.decision.Status, BypassWritten: review.Action == controlplane.Approve && s.bypassTTL != 0}
}
