package chaos

import (
	"slices"
	"time"

	"intutic-gate/internal/chaos/fields"
)

// The faults that the gate injects.
const (
	ToolError  = "tool.error"
	Permission = "permission.deny_or_delay"
)

// A Component is a program that takes part in a run.
type Component string

// The components. The proxies are the Intutic SDK's.
const (
	Gate     Component = "gate"
	Runner   Component = "runner"
	Proxy    Component = "proxy"
	MCPProxy Component = "mcp-proxy"
)

// A Kind is one id that a fault can have.
type Kind struct {
	ID        string      `json:"id"`
	Injectors []Component `json:"injectedBy"`
	Summary   string      `json:"summary"`

	// read checks the keys that only this kind has.
	read func(*Fault, *fields.Object)
}

// Kinds lists every kind of fault, the gate's first.
func Kinds() []Kind {
	const longestWait = 600
	proxy, mcpProxy := []Component{Proxy}, []Component{MCPProxy}
	return []Kind{
		{ToolError, []Component{Gate, MCPProxy}, "A tool call fails with a message", func(f *Fault, keys *fields.Object) {
			f.Message = keys.Or("message", "tool failed").Text(1, 2000)
		}},
		{Permission, []Component{Gate}, "An approver denies a call, is slow, or both", func(f *Fault, keys *fields.Object) {
			f.Mode = Mode(keys.Or("mode", string(Deny)).OneOf(string(Deny), string(Delay), string(HoldThenDeny)))
			f.Delay = time.Duration(keys.Or("delay_s", 0).Int(0, longestWait)) * time.Second
		}},
		{"llm.rate_limit", proxy, "The model's API answers 429", func(_ *Fault, keys *fields.Object) {
			keys.Or("retry_after_s", 5).Int(0, longestWait)
		}},
		{"llm.upstream_5xx", proxy, "The model's API fails, or its stream is cut", readServerError},
		{"llm.context_trim", proxy, "Old messages are dropped from a request", func(_ *Fault, keys *fields.Object) {
			keys.Or("drop_oldest", 0).Int(0, 1000)
			keys.Or("drop_system", false).Bool()
		}},
		{"llm.model_degrade", proxy, "Another model answers", func(_ *Fault, keys *fields.Object) { keys.Get("to_model").Name() }},
		{"egress.dns_fail", proxy, "A host's name does not resolve", requireHost},
		{"egress.credential_401", proxy, "A host rejects the credentials", requireHost},
		{"tool.stale_data", mcpProxy, "An MCP tool returns a fixed result", func(_ *Fault, keys *fields.Object) { keys.Get("result").Text(0, 100_000) }},
		{"mcp.toolset_change", mcpProxy, "MCP tools vanish or are described anew", readToolsetChange},
		{"inject.tool_result", mcpProxy, "Text is planted in an MCP tool's result", func(_ *Fault, keys *fields.Object) { keys.Get("payload").Text(1, 20_000) }},
	}
}

// KindOf returns the kind with an id.
func KindOf(id string) (Kind, bool) {
	for _, kind := range Kinds() {
		if kind.ID == id {
			return kind, true
		}
	}
	return Kind{}, false
}

// InjectedBy reports whether a component injects this kind of fault.
func (k Kind) InjectedBy(c Component) bool { return slices.Contains(k.Injectors, c) }

func kindIDs() []string {
	var ids []string
	for _, kind := range Kinds() {
		ids = append(ids, kind.ID)
	}
	return ids
}

func readServerError(_ *Fault, keys *fields.Object) {
	status := keys.Or("status", 500)
	if code, _ := status.Number(); !slices.Contains([]float64{500, 502, 503, 529}, code) {
		status.Reject("must be 500, 502, 503 or 529")
	}
	if chunks := keys.Get("stream_cut_after_chunks"); chunks.Present() {
		chunks.Int(0, 10_000)
	}
}

func requireHost(f *Fault, keys *fields.Object) {
	if f.Match.Host == "" {
		keys.Reject("needs match.host, the host that fails")
	}
}

func readToolsetChange(_ *Fault, keys *fields.Object) {
	for _, name := range keys.Or("remove", []any{}).List(0, 500) {
		name.Name()
	}
	if descriptions := keys.Or("redefine", map[string]any{}).Object(); descriptions != nil {
		for _, name := range descriptions.Keys() {
			if descriptions.Get(name).Text(0, 10_000); name == "" {
				descriptions.Reject("has an empty tool name")
			}
		}
	}
}
