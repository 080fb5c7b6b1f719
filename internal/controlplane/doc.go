// Package controlplane speaks to an Intutic control plane, hosted or our own:
// the bodies of its routes, a [Client] for them, and the login that it uses.
// The bodies are the same types for a client and for a server.
package controlplane

// The routes, as patterns for an http.ServeMux.
const (
	RouteLogin         = "POST /api/v1/auth/login"
	RouteWhoAmI        = "GET /api/v1/auth/me"
	RouteHookGate      = "POST /api/v1/hook-gate"
	RouteHookEvents    = "POST /api/v1/hook-events"
	RouteSOPRules      = "GET /api/v1/sop/rules"
	RoutePolicyResolve = "GET /api/v1/policy/resolve"
	RouteSyncConfig    = "POST /api/v1/sync/config"
	RouteRecordHolds   = "POST /api/v1/decisions"
	RouteBypasses      = "GET /api/v1/decisions/approved-bypasses"
	RouteDecisions     = "GET /api/v1/decisions"
	RouteDecision      = "GET /api/v1/decisions/{id}"
	RouteReview        = "POST /api/v1/decisions/{id}/review"
)

// MaxBatch is the most events, or holds, that one request may carry.
const MaxBatch = 500
