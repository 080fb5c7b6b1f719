package harness

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/call"
)

// A reaction is what a harness does with an answer.
type reaction string

const (
	goesOn  reaction = "goes on"
	stops   reaction = "stops, with the reason"
	prompts reaction = "prompts"
	// misreads covers a call that runs though refused, a lost reason, a hang and a skipped prompt.
	misreads reaction = "misreads"
)

const reason = "it would \"lose\" work\n<here>"

// react is each harness's rule for reading a hook's answer, as observed or documented.
func react(sender string, a Answer, reason string) reaction {
	var object map[string]any
	if len(a.Stdout) > 0 && json.Unmarshal(a.Stdout, &object) != nil {
		return misreads
	}
	says := func(in map[string]any, key string) bool {
		text, _ := in[key].(string)
		return strings.Contains(text, reason)
	}
	nested, _ := object["hookSpecificOutput"].(map[string]any)
	asksNested := !a.Refuses && len(object) == 1 && nested["permissionDecision"] == "ask" && nested["hookEventName"] == "PreToolUse" && says(nested, "permissionDecisionReason")
	exits2 := a.Refuses && strings.Contains(a.Stderr, reason) && !json.Valid([]byte(a.Stderr))
	silent := !a.Refuses && len(a.Stdout) == 0 && a.Stderr == ""
	var stopped, asked bool
	switch sender {
	case "claude", "vscode":
		stopped, asked = exits2, asksNested
	case "gemini":
		stopped = exits2 && object["decision"] == "block" && says(object, "reason")
	case "copilot", "copilot_pascal":
		stopped = object["permissionDecision"] == "deny" && says(object, "permissionDecisionReason") && nested == nil
		if asked = asksNested; sender == "copilot" {
			asked = !a.Refuses && object["permissionDecision"] == "ask" && says(object, "permissionDecisionReason")
		}
	case "cursor":
		stopped = a.Refuses && object["permission"] == "deny" && says(object, "user_message") && says(object, "agent_message")
		silent = !a.Refuses && len(object) == 1 && object["permission"] == "allow"
	case "cline", "cline_cli":
		stopped = !a.Refuses && object["cancel"] == true && says(object, "errorMessage")
	default:
		stopped = exits2
	}
	switch {
	case stopped:
		return stops
	case asked:
		return prompts
	case silent:
		return goesOn
	}
	return misreads
}

func TestEachHarnessUnderstandsEachVerdict(t *testing.T) {
	t.Parallel()
	canAsk := []string{"claude", "copilot", "copilot_pascal", "vscode"}
	for name, payload := range samples(t) {
		sender, _, _ := strings.Cut(name, "-")
		event := decode(t, payload, elsewhere())
		wants := map[call.Level]reaction{call.Off: goesOn, call.Warn: goesOn, call.Ask: stops, call.Hold: stops, call.Block: stops}
		if slices.Contains(canAsk, sender) {
			wants[call.Ask] = prompts
		}
		for level, want := range wants {
			answer := event.Answer(call.Verdict{Level: level, Code: call.CodeBuiltIn, Reason: reason})
			if event.Call.Ran {
				if answer.Refuses || len(answer.Stdout)+len(answer.Stderr) > 0 {
					t.Errorf("%s: a report is answered with %+v", name, answer)
				}
			} else if got := react(sender, answer, reason); got != want {
				t.Errorf("%s, %s: the harness %s, want it %s; stdout %s", name, level, got, want, answer.Stdout)
			}
		}
	}
}

func TestNobodyIsAskedWhoMayNotBeThere(t *testing.T) {
	t.Parallel()
	payload := samples(t)["claude-pre-shell"]
	for name, changed := range map[string]string{
		"prompts bypassed": replace(t, payload, `"default"`, `"bypassPermissions"`),
		"prompts denied":   replace(t, payload, `"default"`, `"dontAsk"`),
		"another event":    replace(t, payload, `"PreToolUse"`, `"PermissionRequest"`),
		"borrowed payload": `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`,
		"plain call":       `{"tool_name":"Bash","tool_input":{"command":"ls"}}`,
	} {
		event := decode(t, changed, elsewhere())
		if event.Call.CanAsk || !event.Answer(call.Verdict{Level: call.Ask, Reason: reason}).Refuses {
			t.Errorf("%s: the call is not refused", name)
		}
	}
}

func TestABrokenPayloadIsRefusedInItsSendersForm(t *testing.T) {
	t.Parallel()
	for name, payload := range samples(t) {
		sender, kind, _ := strings.Cut(name, "-")
		if kind != "pre-shell" {
			continue
		}
		whole := strings.TrimSuffix(strings.TrimSpace(payload), "}")
		for fault, broken := range map[string]string{
			"cut off":       payload[:strings.LastIndex(payload, "touch")],
			"duplicate key": whole + `,"x":1,"x":2}`,
			"trailing text": payload + "{}",
			"too deep":      whole + `,"x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}",
			"too large":     strings.ReplaceAll(payload, "touch", strings.Repeat("x", call.MaxPayload))[:call.MaxPayload+1],
		} {
			event, err := Decode([]byte(broken), elsewhere())
			if err == nil {
				t.Errorf("%s, %s: no error", name, fault)
			} else if verdict := call.Refusal(err); react(sender, event.Answer(verdict), verdict.Reason) != stops {
				t.Errorf("%s, %s: not stopped by %+v", name, fault, event.Answer(verdict))
			}
		}
	}
}

func TestAnOutsizedReportRefusesNothing(t *testing.T) {
	t.Parallel()
	for name, output := range map[string]string{"claude-post-mcp": "saved", "gemini-post-shell_exit7": "Output:", "copilot-post-mcp": "saved", "opencode-post-mcp": "saved"} {
		payload := replace(t, samples(t)[name], output, strings.Repeat("x", call.MaxPayload))
		event := decode(t, payload[:call.MaxPayload+1], elsewhere())
		if answer := event.Answer(call.Verdict{Level: call.Block}); !event.Call.Ran || event.Call.Outcome.Status != call.Unknown || answer.Refuses {
			t.Errorf("%s: got %+v, answered with %+v", name, event.Call.Outcome, answer)
		}
	}
}

func TestAnEventAboutNoToolGoesOn(t *testing.T) {
	t.Parallel()
	for sender, payload := range map[string]string{
		"claude":   `{"hook_event_name":"UserPromptSubmit","prompt":"rm -rf /"}`,
		"copilot":  `{"sessionId":"s","timestamp":1,"cwd":"/","prompt":"hello"}`,
		"cursor":   `{"cursor_version":"3","hook_event_name":"beforeSubmitPrompt","prompt":"hello"}`,
		"windsurf": `{"agent_action_name":"pre_user_prompt","tool_info":{"user_prompt":"hello"}}`,
		"cline":    `{"hookName":"TaskStart","taskStart":{}}`,
	} {
		if got := react(sender, decode(t, payload, elsewhere()).Answer(call.Verdict{Level: call.Block}), ""); got != goesOn {
			t.Errorf("%s %s", sender, got)
		}
	}
}

func TestOnlyWindsurfShortensTheDeadline(t *testing.T) {
	t.Parallel()
	for name, payload := range samples(t) {
		limit := decode(t, payload, elsewhere()).Limit
		if short := strings.HasPrefix(name, "windsurf"); (limit == ShortestLimit) != short || Glimpse([]byte(payload[:len(payload)/2])).Limit != limit {
			t.Errorf("%s: limit %v", name, limit)
		}
	}
}

func TestALineEchoesItsID(t *testing.T) {
	t.Parallel()
	event := decode(t, `{"id":{"n":12345678901234567890},"tool":"x"}`, elsewhere())
	for level, want := range map[call.Level]string{call.Off: `"decision":"allow"}`, call.Hold: `"decision":"block",`} {
		if line := string(event.Line(call.Verdict{Level: level})); !strings.HasPrefix(line, `{"id":{"n":12345678901234567890},`+want) || strings.Count(line, "\n") != 1 {
			t.Errorf("got %q", line)
		}
	}
}
