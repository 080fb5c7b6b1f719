package harness

import "intutic-gate/internal/call"

// codex is Codex CLI. It runs a call that is answered with an ask.
type codex struct{}

func (codex) recognises(payload *call.Value) bool {
	return has(payload, "turn_id") && has(payload, "hook_event_name")
}

func (codex) decode(payload *call.Value, _ Environment) draft {
	d := decodeHook("codex", payload)
	d.StartDir = payload.Get("workspace_cwd").Text()
	return d
}

func (codex) answer(v call.Verdict) Answer { return hookAnswer(v) }
