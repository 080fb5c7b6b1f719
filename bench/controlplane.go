package main

import (
	"fmt"
	"net/http"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/team"
)

// roundTrip is far above a check's own time, so that a second one would show.
const roundTrip = 100 * time.Millisecond

// controlPlaneRows measure a gate that belongs to a team.
func controlPlaneRows(typical *workload) []row {
	return []row{
		{"Typical `check`, control plane 100 ms away", wallTime, check(bash("git status")).in(loggedIn(roundTrip)), 1.5 * roundTrip.Seconds(), nil},
		{"Typical `check`, control plane on loopback", wallTime, check(bash("git status")).in(loggedIn(0)), 2, typical},
		{"1,000-rule team policy", wallTime, check(bash("git status")).in(teamPolicy(1000)), 1.5, typical},
	}
}

// loggedIn is a login to a control plane that delays every answer. It serves until the run ends.
func loggedIn(delay time.Duration) setting {
	server := controlplanetest.Start()
	for _, route := range [...]string{controlplane.RouteHookGate, controlplane.RouteHookEvents, controlplane.RoutePolicyResolve, controlplane.RouteSyncConfig} {
		server.Script(route, controlplanetest.Answer{Delay: delay})
	}
	const register = `[{"id":"last-rule","toolPattern":"Bash","argPattern":"shopctl purge","action":"block"}]`
	server.Script(controlplane.RouteSOPRules, controlplanetest.Answer{Delay: delay, Status: http.StatusOK, Body: register})
	credentials := fmt.Sprintf(`{"controlPlaneUrl":%q,"apiKey":%q,"workspaceId":%q}`, server.URL, controlplanetest.DeveloperKey, controlplanetest.Workspace)
	return setting{files: map[string]string{"home/.intutic/credentials.json": credentials}, proof: check(bash("shopctl purge")).refusedBy("last-rule")}
}

// teamPolicy is the snapshot that a server's policy.yaml of n rules becomes.
func teamPolicy(n int) setting {
	s := policy(n)
	served, err := team.Parse("policy.yaml", s.files["project/.intutic/policy.yaml"], nil)
	var text []byte
	if err == nil {
		draft, _ := served.Resolve("", controlplane.Principal{}).Compile(controlplane.Reviews{}, time.Now())
		text, err = draft.Encode()
	}
	if err != nil {
		panic(err)
	}
	return setting{files: map[string]string{"home/.intutic/hooks/policy-snapshot.rules": string(text)}, proof: s.proof}
}
