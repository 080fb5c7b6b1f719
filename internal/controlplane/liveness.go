package controlplane

// RouteGateLiveness answers with a [Liveness].
const RouteGateLiveness = "GET /api/v1/governance/gate-liveness"

// A Liveness says which of a workspace's gates still report.
type Liveness struct {
	// WindowHours is how long a gate may send nothing before it is silent.
	WindowHours int          `json:"windowHours"`
	Gates       []GateHealth `json:"gates"`
}

// A GateHealth is the state of one harness's gates.
type GateHealth struct {
	HarnessType string `json:"harnessType"`
	// Kind is hook or sdk, and Status reporting or silent.
	Kind     string `json:"kind"`
	Status   string `json:"status"`
	LastSeen Time   `json:"lastSeen"`
	// AgentLastSeen is about Intutic's daemon, which our own server does not follow.
	AgentLastSeen *Time `json:"agentLastSeen"`
	AlertOpen     bool  `json:"alertOpen"`
	// Members, which only our own server sends, has the same for each Member.
	Member  string       `json:"member,omitempty"`
	Members []GateHealth `json:"members,omitempty"`
}
