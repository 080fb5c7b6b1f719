package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"intutic-gate/internal/doctor"
)

const codexConfig = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[features]
plugins = false
apps = false
[projects.%q]
trust_level = "trusted"
`

func codex() harness {
	return harness{
		name: "codex",
		args: []string{"exec", "--sandbox", "danger-full-access", "go"},
		configure: func(t *testing.T, s *scratch, modelURL string) []string {
			writeFile(t, s.inHome(".codex/config.toml"), fmt.Sprintf(codexConfig, modelURL, s.project))
			return []string{"MOCK_API_KEY=unused"}
		},
		trustHooks: trustCodexHooks,
		askIfUnapproved: func(t *testing.T, s *scratch) []string {
			writeFile(t, s.inHome(".codex/rules/default.rules"), `prefix_rule(pattern = ["touch"], decision = "prompt")`+"\n")
			return []string{"exec", "--sandbox", "danger-full-access", "go"}
		},
		shell: func(command string) toolCall { return toolCall{name: "exec_command", input: object("cmd", command)} },
		write: func(file, content string) toolCall {
			lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
			return toolCall{name: "apply_patch", input: "*** Begin Patch\n*** Add File: " + file + "\n" + lines + "\n*** End Patch\n", freeform: true}
		},
		api: modelAPI{
			route:   "/v1/responses",
			results: responsesResults,
			call: func(id string, c toolCall) []event {
				if c.freeform {
					return response(id, object("type", "custom_tool_call", "call_id", id, "name", c.name, "input", c.input))
				}
				return response(id, object("type", "function_call", "call_id", id, "name", c.name, "arguments", c.input))
			},
			finish: response("last", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`),
		},
	}
}

// trustCodexHooks saves what approving each hook under /hooks does.
func trustCodexHooks(t *testing.T, s *scratch) {
	t.Helper()
	hooks, err := doctor.ListCodexHooks(s.command(t, "codex", "app-server"), patience)
	if err != nil || len(hooks) == 0 {
		t.Fatalf("Codex lists no hook (error: %v)", err)
	}
	file := s.inHome(".codex/config.toml")
	config := readFile(t, file)
	for _, hook := range hooks {
		config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	writeFile(t, file, config)
}

func response(id, item string) []event {
	id = `"id":` + quote("resp_"+id)
	return []event{
		typed("response.created", `,"response":{`+id+`}`),
		typed("response.output_item.done", `,"item":`+item),
		typed("response.completed", `,"response":{`+id+`,"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`),
	}
}

func responsesResults(request []byte) (results []json.RawMessage, err error) {
	var body struct {
		Input []struct {
			Type   string
			Output json.RawMessage
		}
	}
	err = json.Unmarshal(request, &body)
	for _, item := range body.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			results = append(results, item.Output)
		}
	}
	return results, err
}
