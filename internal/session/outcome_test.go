package session

import (
	"fmt"
	"slices"
	"testing"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/session/sessiontest"
)

type outcomeGate struct {
	Gate
	reports *[]string
}

func (g outcomeGate) Decide(budget eval.Budget, read func() (*call.Call, error)) call.Verdict {
	if c, _ := read(); c.Ran {
		*g.reports = append(*g.reports, fmt.Sprint(c.Tool, " ", c.Outcome.Status, " ", c.Outcome.Output))
	}
	return g.Gate.Decide(budget, read)
}

func TestTheGateHearsOnceHowEachCallEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{Queues: true})
	var reports []string
	r.config.Gate = outcomeGate{r.gate, &reports}
	run := func(id, want, kind, result string) {
		r.expect(id, want)
		r.session.Emit(kind, fmt.Sprintf(result, id))
		r.session.DropStreams()
	}
	for range 2 {
		watcher := r.watchLive(forEver)
		run(r.session.Bash("npm test"), "allow", toolResult, `"tool_use_id":%q,"content":[{"type":"text","text":"3 passed"}]`)
		run(r.session.Bash("go test"), "allow", toolResult, `"tool_use_id":%q,"is_error":true`)
		run(r.session.Bash("git reset --hard"), "deny", toolResult, `"tool_use_id":%q,"is_error":true`)
		run(r.session.Pause(mcpToolUse, `"mcp_server_name":"desk","name":"get","input":{}`), "allow", mcpToolResult, `"mcp_tool_use_id":%q`)
		r.expect(r.session.Bash("true"), "allow")
		if err := watcher.stop(); err != nil {
			t.Fatal(err)
		}
	}
	if want := slices.Repeat([]string{"bash unknown 3 passed", "bash failed ", "mcp__desk__get passed "}, 2); !slices.Equal(reports, want) {
		t.Errorf("got %q, want %q", reports, want)
	}
}

func TestATestRunInTheSandboxMeetsARule(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{Queues: true})
	r.setPolicy(`requires_before: ["action:run_tests[ok] -> action:publish"]`)
	r.watchLive(forEver)
	r.expect(r.session.Bash("cargo publish"), "needs a passing test run")
	tests := r.session.Bash("cargo test")
	r.expect(tests, "allow")
	r.session.Emit(toolResult, `"tool_use_id":"`+tests+`","content":[{"type":"text","text":"test result: ok. 3 passed; 0 failed; 0 ignored"}]`)
	r.expect(r.session.Bash("cargo publish"), "allow")
	edit := r.session.Emit(toolUse, `"name":"write","input":{"file_path":"src/a.rs","content":""},"evaluated_permission":"allow"`)
	r.session.Emit(toolResult, `"tool_use_id":"`+edit+`"`)
	r.expect(r.session.Bash("cargo publish"), "files have changed")
}
