package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// An audience is the roles that a route is for.
type audience int

const (
	anyRole audience = iota
	writers
	reviewers
)

// A request is a call on the API by a known key.
type request struct {
	*http.Request
	w   http.ResponseWriter
	key *ledger.Key
}

// created marks an answer that is sent with the status 201.
type created struct{ body any }

func (s *Server) addAPI() {
	s.mux.HandleFunc("GET /healthz", s.healthz)
	s.mux.HandleFunc(controlplane.RouteHookGate, s.answerHookGate)
	route := func(pattern string, who audience, answer func(context.Context, request) (any, error)) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := databaseContext(r)
			defer cancel()
			var body any
			key, err := s.admit(r, who)
			if err == nil {
				body, err = answer(ctx, request{r, w, key})
			}
			switch made, isNew := body.(created); {
			case err != nil:
				s.writeProblem(w, r, err)
			case isNew:
				writeJSON(w, http.StatusCreated, made.body)
			default:
				writeJSON(w, http.StatusOK, body)
			}
		})
	}
	route(controlplane.RouteWhoAmI, anyRole, s.whoAmI)
	route(controlplane.RouteSOPRules, anyRole, s.sopRules)
	route(controlplane.RoutePolicyResolve, anyRole, s.resolvePolicy)
	route(controlplane.RouteSyncConfig, anyRole, s.syncConfig)
	route(controlplane.RouteHookEvents, writers, s.addEvents)
	route(controlplane.RouteGateLiveness, reviewers, s.gateLiveness)

	route(controlplane.RouteRecordHolds, writers, s.fileHolds)
	route(controlplane.RouteBypasses, anyRole, s.bypasses)
	route(controlplane.RouteDecisions, anyRole, s.decisions)
	route(controlplane.RouteDecision, anyRole, s.decision)
	route(controlplane.RouteReview, reviewers, s.reviewHold)

	route(controlplane.RouteCapturePlan, writers, s.capturePlan)
	route(controlplane.RouteSessionPlan, anyRole, s.sessionPlan)
	route(controlplane.RoutePlan, anyRole, s.plan)
	route(controlplane.RoutePlans, anyRole, s.plans)
	route(controlplane.RouteApprovedPlans, anyRole, s.approvedPlans)
	route(controlplane.RouteApprovePlan, reviewers, s.reviewPlan)
	route(controlplane.RouteRejectPlan, reviewers, s.reviewPlan)
	route(controlplane.RouteClosePlan, reviewers, s.reviewPlan)

	s.mux.HandleFunc(controlplane.RouteLogin, func(w http.ResponseWriter, r *http.Request) {
		s.writeProblem(w, r, invalid("this server has no passwords; log in with an API key from `intutic-gate keys create`"))
	})
	s.mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		s.writeProblem(w, r, ledger.Refuse(ledger.NotFound, "this server has no route %.20s %.200s", r.Method, r.URL.Path))
	})
}

func (s *Server) healthz(w http.ResponseWriter, _ *http.Request) {
	status, health := http.StatusOK, struct {
		Status  string `json:"status"`
		Version string `json:"version"`
		Uptime  int    `json:"uptime"`
	}{"ok", s.Version, int(s.Now().Sub(s.started).Seconds())}
	if s.databaseDown.Load() {
		status, health.Status = http.StatusServiceUnavailable, "database unreachable"
	}
	writeJSON(w, status, health)
}

// admit returns the request's key, if that may use the route now.
func (s *Server) admit(r *http.Request, who audience) (*ledger.Key, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, ledger.ErrUnknown
	}
	now, trust := s.Now(), keyTrust
	if who == reviewers {
		trust = 0
	}
	key, err := s.identify(r, strings.TrimSpace(secret), now, trust)
	if err != nil {
		return nil, err
	}
	switch workspace := r.Header.Get("X-Workspace-Id"); {
	case workspace != "" && workspace != s.Workspace:
		return nil, ledger.Refuse(ledger.Forbidden, "this server's workspace is %s, not %.80q; correct the workspace id, or leave it out", s.Workspace, workspace)
	case who == reviewers && !key.Role.Reviews():
		return nil, ledger.Refuse(ledger.Forbidden, "this is for an OWNER, ADMIN or EM, and the key's role is %s", key.Role)
	case who == writers && !key.Role.Writes():
		return nil, ledger.Refuse(ledger.Forbidden, "a %s key only reads; a gate needs one with the role DEVELOPER", key.Role)
	}
	return key, s.byKey.take(key.ID, now, 1)
}

func invalid(format string, args ...any) error { return ledger.Refuse(ledger.Invalid, format, args...) }

// body reads a JSON body. The largest call fits, whatever its escapes.
func (r request) body() (body []byte, err error) {
	if kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(kind), "application/json") {
		return nil, invalid("the Content-Type must be application/json")
	}
	if r.ContentLength > call.MaxPayload {
		return nil, &http.MaxBytesError{Limit: call.MaxPayload}
	}
	// A length that is only claimed reserves little.
	if 0 <= r.ContentLength && r.ContentLength <= 64<<10 {
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	} else {
		body, err = io.ReadAll(http.MaxBytesReader(r.w, r.Body, call.MaxPayload))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		err = invalid("the body did not arrive whole: %v", err)
	}
	return body, err
}

func (r request) decode(into any) error {
	body, err := r.body()
	if err == nil {
		if err = decodeJSON(body, into); err != nil {
			err = invalid("the body is not the JSON object that this route takes: %.300s", strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	return err
}

// decodeJSON takes what JavaScript would, so that one odd row does not cost a whole batch.
func decodeJSON(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func encodeJSON(value any) []byte {
	// What is sent was either made here or has been decoded once, so it encodes.
	text, _ := json.Marshal(value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	writeJSONText(w, status, encodeJSON(body))
}

func writeJSONText(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func (s *Server) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	status, reason := s.explain(w, r, err)
	problem := controlplane.Problem{Message: http.StatusText(status), Detail: reason}
	switch status {
	case http.StatusUnauthorized:
		problem.Detail = ""
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusBadRequest:
		problem.Code = controlplane.CodeInvalidRequest
	case http.StatusNotFound:
		problem.Code = "E_NOT_FOUND"
	case http.StatusConflict:
		problem.Code = "E_CONFLICT"
	}
	writeJSON(w, status, problem)
}

func listing(property, rowCase string) controlplane.Listing {
	return controlplane.Listing{OK: true, ListProperty: property, RowCase: rowCase}
}
