package e2e

import (
	"encoding/json"
	"testing"
)

func claude() harness {
	headless := []string{"-p", "go", "--permission-mode", "default"}
	return harness{
		name: "claude",
		args: append(headless, "--allowedTools", "Bash,Read,Write,Edit"),
		configure: func(_ *testing.T, s *scratch, modelURL string) []string {
			return []string{
				"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=unused", "CLAUDE_CODE_TMPDIR=" + s.tmp,
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
			}
		},
		askIfUnapproved: func(*testing.T, *scratch) []string { return headless },
		shell:           func(command string) toolCall { return toolCall{name: "Bash", input: object("command", command)} },
		write: func(file, content string) toolCall {
			return toolCall{name: "Write", input: object("file_path", file, "content", content)}
		},
		api: modelAPI{
			route:   "/v1/messages",
			results: anthropicResults,
			call: func(id string, c toolCall) []event {
				return anthropicMessage(id, "tool_use", `{"type":"tool_use","id":`+quote(id)+`,"name":`+quote(c.name)+`,"input":{}}`,
					object("type", "input_json_delta", "partial_json", c.input))
			},
			finish: anthropicMessage("last", "end_turn", `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`),
		},
	}
}

// anthropicMessage streams a message of one content block.
func anthropicMessage(id, stopReason, block, delta string) []event {
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	return []event{
		typed("message_start", `,"message":{"id":`+quote("msg_"+id)+`,"type":"message","role":"assistant","model":"mock","content":[],`+usage+`}`),
		typed("content_block_start", `,"index":0,"content_block":`+block),
		typed("content_block_delta", `,"index":0,"delta":`+delta),
		typed("content_block_stop", `,"index":0`),
		typed("message_delta", `,"delta":{"stop_reason":`+quote(stopReason)+`},`+usage),
		typed("message_stop", ""),
	}
}

func anthropicResults(request []byte) (results []json.RawMessage, err error) {
	var body struct {
		Messages []struct{ Content json.RawMessage }
	}
	err = json.Unmarshal(request, &body)
	for _, message := range body.Messages {
		var blocks []struct {
			Type    string
			Content json.RawMessage
		}
		_ = json.Unmarshal(message.Content, &blocks) // plain text has none
		for _, block := range blocks {
			if block.Type == "tool_result" {
				results = append(results, block.Content)
			}
		}
	}
	return results, err
}
