package eval

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
)

const hookGateName = "hook-gate"

// hookGateTier asks the control plane.
type hookGateTier struct{ gate *Gate }

func (hookGateTier) Name() string { return hookGateName }

func (t hookGateTier) Check(ctx context.Context, c *Call) ([]call.Finding, error) {
	config := &t.gate.config
	if !config.Remote.UseHookGate || !config.Remote.governs(c) {
		return nil, nil
	}
	found := func(level call.Level, reason string) []call.Finding {
		return []call.Finding{{Level: level, Code: c.remote.answer.RefusalCode(), RuleID: c.remote.answer.RuleID, Reason: reason, Source: hookGateName}}
	}
	// A fault is no policy refusal, so it keeps its reason under OPAQUE.
	fault := func(reason string) ([]call.Finding, error) {
		if config.Observe {
			return found(call.Block, reason), nil
		}
		return nil, call.Fail(c.remote.answer.RefusalCode(), "%s", reason)
	}
	if c.Mode == Explaining {
		return []call.Finding{{Level: call.Off, Reason: "the control plane records each call that it is asked about", Source: "(not asked by explain)"}}, nil
	}
	t.gate.askHookGate(ctx, c)
	reply := <-c.remote.asked
	switch {
	case reply.panicked != nil:
		return nil, reply.panicked
	case reply.err != nil && !config.Remote.FailClosed:
		c.remote.unchecked = true
		return found(call.Warn, "the call ran without the control plane's verdict: "+reply.err.Error()), nil
	}
	c.remote.answer = reply.answer
	switch answer := reply.answer; {
	case reply.err != nil:
		return fault("no verdict: " + reply.err.Error() + "; retry, and tell the user if it happens again")
	case answer.Allowed:
		return nil, nil
	case answer.Code == controlplane.CodeInvalidRequest, answer.Code == controlplane.CodeInsufficientScope:
		return fault(cmp.Or(answer.Reason, "the control plane answered "+answer.Code))
	default:
		return found(call.Block, cmp.Or(answer.Reason, "the control plane's policy does not allow this call")), nil
	}
}

type hookGateReply struct {
	answer controlplane.GateAnswer
	// err means that there is no verdict.
	err      error
	panicked error
}

// askHookGate sends the question, unless it is on its way or not to be asked.
func (g *Gate) askHookGate(ctx context.Context, c *Call) {
	if c.remote.asked != nil || !g.config.Remote.UseHookGate || c.Mode == Explaining {
		return
	}
	request := controlplane.GateRequest{ToolName: wireName(c), ToolInput: []byte(c.Serialised()), SessionID: c.SessionID, HarnessType: harnessType(c.Harness)}
	replies := make(chan hookGateReply, 1)
	c.remote.asked = replies
	go func() {
		var reply hookGateReply
		ctx, cancel := share(ctx, 0.85)
		defer func() {
			// Left alone, a panic here would end the process with no verdict.
			if cause := recover(); cause != nil {
				reply.panicked = fmt.Errorf("%v", cause)
			}
			cancel()
			replies <- reply
		}()
		reply.answer, reply.err = g.config.Remote.Client.HookGate(ctx, request)
	}()
}

// wireName is the tool's name as called, except that a control plane knows an
// MCP tool only as mcp__SERVER__TOOL.
func wireName(c *Call) string {
	for _, name := range c.Names() {
		if strings.HasPrefix(name, "mcp__") && len(c.Readings) <= 1 {
			return name
		}
	}
	return c.Tool
}

func harnessType(harness string) string { return controlplane.WireID(cmp.Or(harness, "generic")) }

// stamp gives the hook gate's refusal the ids under which the control plane has filed it.
func (r *callRemote) stamp(v *call.Verdict) {
	if !r.answer.Allowed && !v.Allowed() {
		v.IncidentID, v.DecisionID = r.answer.IncidentID, cmp.Or(r.answer.DecisionID, v.DecisionID)
	}
}
