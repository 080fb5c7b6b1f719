package e2e

import (
	"encoding/json"
	"testing"
)

func copilot() harness {
	return harness{
		name: "copilot",
		args: []string{"-p", "go", "--allow-all-tools"},
		configure: func(t *testing.T, s *scratch, modelURL string) []string {
			writeFile(t, s.inHome(".copilot/config.json"), `{"trustedFolders":[`+quote(s.project)+`]}`)
			return []string{
				"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_PROVIDER_API_KEY=unused",
				"COPILOT_MODEL=mock", "COPILOT_AUTO_UPDATE=false",
			}
		},
		askIfUnapproved: func(*testing.T, *scratch) []string { return []string{"-p", "go"} },
		shell:           describedBash,
		write: func(file, content string) toolCall {
			return toolCall{name: "create", input: object("path", file, "file_text", content)}
		},
		api: chatCompletions(),
	}
}

func describedBash(command string) toolCall {
	return toolCall{name: "bash", input: object("command", command, "description", "Run a command")}
}

// chatCompletions is the protocol of Copilot CLI and OpenCode.
func chatCompletions() modelAPI {
	stream := func(id, delta, finishReason string) []event {
		chunk := func(choice string) event {
			return event{data: `{"id":` + quote("chat_"+id) + `,"object":"chat.completion.chunk","created":1,"model":"mock","choices":[{"index":0,` + choice + `}]}`}
		}
		return []event{chunk(`"delta":{"role":"assistant",` + delta + `}`), chunk(`"delta":{},"finish_reason":` + quote(finishReason)), {data: "[DONE]"}}
	}
	return modelAPI{
		route:   "/v1/chat/completions",
		results: chatResults,
		call: func(id string, c toolCall) []event {
			return stream(id, `"tool_calls":[{"index":0,"id":`+quote(id)+`,"type":"function","function":`+object("name", c.name, "arguments", c.input)+`}]`, "tool_calls")
		},
		finish: stream("last", `"content":"done"`, "stop"),
	}
}

func chatResults(request []byte) (results []json.RawMessage, err error) {
	var body struct {
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	err = json.Unmarshal(request, &body)
	for _, message := range body.Messages {
		if message.Role == "tool" {
			results = append(results, message.Content)
		}
	}
	return results, err
}
