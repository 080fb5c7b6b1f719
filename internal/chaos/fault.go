package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/chaos/fields"
)

// A Mode is how a permission fault answers.
type Mode string

// The modes.
const (
	Deny         Mode = "deny"
	Delay        Mode = "delay"
	HoldThenDeny Mode = "hold_then_deny"
)

// A Fault is one entry of a plan. Of one that a proxy injects, only ID is sure to be set.
type Fault struct {
	ID    string
	Match Match
	// AfterCalls is how many covered calls pass first.
	AfterCalls int
	// Times is how often it fires; 0 for no limit.
	Times int
	// Message belongs to [ToolError]; Mode and Delay to [Permission].
	Message string
	Mode    Mode
	Delay   time.Duration

	// source is the entry as read, with its defaults, so that a proxy's keys pass through.
	source any
}

// A Match narrows a fault to some calls.
type Match struct{ Tool, Host, Model string }

// MarshalJSON writes the fault as it was read, with defaults filled in.
func (f Fault) MarshalJSON() ([]byte, error) { return json.Marshal(f.source, json.Deterministic(true)) }

// ReadFault reads a fault strictly: every key must be known and right, whoever injects it.
func ReadFault(entry fields.Value) Fault { return readFault(entry, true) }

func readFault(entry fields.Value, strict bool) Fault {
	const mostCalls = 10_000
	keys := entry.Object()
	if keys == nil {
		return Fault{}
	}
	f := Fault{ID: keys.Get("id").OneOf(kindIDs()...), source: entry.Data()}
	kind, known := KindOf(f.ID)
	if !known || !strict && !kind.InjectedBy(Gate) {
		return f
	}
	if match := keys.Get("match"); match.Present() {
		f.Match = readMatch(match.Object())
	}
	f.AfterCalls = keys.Or("after_calls", 0).Int(0, mostCalls)
	if times := keys.Get("times"); times.Present() {
		f.Times = times.Int(1, mostCalls)
	}
	kind.read(&f, keys)
	if strict {
		keys.RejectOthers()
	}
	return f
}

func readMatch(keys *fields.Object) Match {
	if keys == nil {
		return Match{}
	}
	optional := func(key string) string {
		if value := keys.Get(key); value.Present() {
			return value.Name()
		}
		return ""
	}
	match := Match{Tool: optional("tool"), Host: optional("host"), Model: optional("model")}
	keys.RejectOthers()
	return match
}

// OfGate reports whether the fault is of a kind that the gate injects.
func (f Fault) OfGate() bool { return slices.Contains([]string{ToolError, Permission}, f.ID) }

// Covers reports whether the gate counts a call of the tool towards this fault.
func (f Fault) Covers(tool string) bool {
	// An MCP tool's errors are the MCP proxy's to inject.
	if !f.OfGate() || f.Match.Host != "" || f.Match.Model != "" || f.ID == ToolError && strings.HasPrefix(tool, MCPPrefix) {
		return false
	}
	if suffix, open := strings.CutPrefix(f.Match.Tool, "*"); open {
		return strings.HasSuffix(tool, suffix)
	}
	return f.Match.Tool == "" || f.Match.Tool == tool
}

// MCPPrefix opens the name of an MCP server's tool.
const MCPPrefix = "mcp__"

func (f Fault) holds() bool { return f.Mode == Delay || f.Mode == HoldThenDeny }
