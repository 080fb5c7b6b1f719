package call

// A Code names the kind of a refusal. Codes are part of the user contract.
type Code string

// The gate could not judge the call.
const (
	CodeUnreadable    Code = "UNREADABLE_CALL"
	CodeMisconfigured Code = "GATE_MISCONFIGURED"
	CodeCrashed       Code = "GATE_CRASHED"
	CodeTooLarge      Code = "COMMAND_TOO_LARGE"
	CodeDeadline      Code = "GATE_DEADLINE"
)

// A rule refused the call.
const (
	CodeBuiltIn  Code = "BUILT_IN_RULE"
	CodeSnapshot Code = "SNAPSHOT"
	CodeSSOGroup Code = "SSO_GROUP"
	CodeHeld     Code = "HELD"
)

// The MCP registry or allowlist refused the call.
const (
	CodeSnapshotUnverified Code = "POLICY_SNAPSHOT_UNVERIFIED"
	CodeServerBlocked      Code = "SERVER_BLOCKED"
	CodeServerHeld         Code = "SERVER_HELD"
	CodeServerNotApproved  Code = "SERVER_NOT_APPROVED"
	CodeServerNotAllowed   Code = "SERVER_NOT_ALLOWED"
	CodeToolDisabled       Code = "TOOL_DISABLED"
)
