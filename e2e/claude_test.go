package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

func TestClaudeCode(t *testing.T) {
	testHarness(t, harness{
		program:        "claude",
		approvedArgs:   []string{"-p", "go", "--permission-mode", "default", "--allowedTools", "Bash"},
		unapprovedArgs: []string{"-p", "go", "--permission-mode", "default"},
		setUp:          setUpClaude,
		api: modelAPI{
			route:      "/v1/messages",
			toolResult: anthropicToolResult,
			callShell: func(command string) []event {
				return anthropicMessage("tool_use",
					`{"type":"tool_use","id":"toolu_1","name":"Bash","input":{}}`,
					`{"type":"input_json_delta","partial_json":`+quote(`{"command":`+quote(command)+`}`)+`}`)
			},
			finish: anthropicMessage("end_turn", `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`),
		},
	})
}

func setUpClaude(t *testing.T, s *scratch, modelURL string) []string {
	hook := `{"type":"command","command":` + quote(s.hookCommand()) + `,"timeout":10,"onFailure":"block"}`
	writeFile(t, filepath.Join(s.home, ".claude", "settings.json"), `{"hooks":{"PreToolUse":[{"hooks":[`+hook+`]}]}}`)
	return []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=unused",
		"CLAUDE_CODE_TMPDIR=" + s.tmp,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1",
	}
}

// anthropicMessage streams a message of one content block.
func anthropicMessage(stopReason, block, delta string) []event {
	typed := func(name, fields string) event { return event{name, `{"type":` + quote(name) + fields + `}`} }
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	id := quote("msg_" + stopReason)
	return []event{
		typed("message_start", `,"message":{"id":`+id+`,"type":"message","role":"assistant","model":"mock","content":[],`+usage+`}`),
		typed("content_block_start", `,"index":0,"content_block":`+block),
		typed("content_block_delta", `,"index":0,"delta":`+delta),
		typed("content_block_stop", `,"index":0`),
		typed("message_delta", `,"delta":{"stop_reason":`+quote(stopReason)+`},`+usage),
		typed("message_stop", ""),
	}
}

func anthropicToolResult(request []byte) (string, error) {
	var body struct {
		Messages []struct {
			Content json.RawMessage `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(request, &body); err != nil {
		return "", err
	}
	for _, message := range body.Messages {
		var blocks []struct {
			Type    string          `json:"type"`
			Content json.RawMessage `json:"content"`
		}
		if json.Unmarshal(message.Content, &blocks) != nil {
			continue // plain text, not blocks
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				return string(block.Content), nil
			}
		}
	}
	return "", nil
}
