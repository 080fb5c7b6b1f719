package e2e

import (
	"encoding/json"
	"testing"
)

const geminiSettings = `{
  // Gemini CLI reads comments, so install must keep them.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false}
}
`

func gemini() harness {
	headless := []string{"-p", "go", "-m", "gemini-2.5-pro"}
	return harness{
		name: "gemini",
		args: append(headless, "--approval-mode", "yolo"),
		configure: func(t *testing.T, s *scratch, modelURL string) []string {
			writeFile(t, s.inHome(".gemini/settings.json"), geminiSettings)
			return []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=unused", "GEMINI_CLI_TRUST_WORKSPACE=true"}
		},
		// Allowing one command offers the model the shell tool, which a headless run otherwise lacks.
		askIfUnapproved: func(*testing.T, *scratch) []string {
			return append(headless, "--allowed-tools", "run_shell_command(pwd)")
		},
		shell: func(command string) toolCall {
			return toolCall{name: "run_shell_command", input: object("command", command)}
		},
		write: func(file, content string) toolCall {
			return toolCall{name: "write_file", input: object("file_path", file, "content", content)}
		},
		api: modelAPI{
			route:   "/v1beta/models/{call}",
			results: geminiResults,
			call: func(_ string, c toolCall) []event {
				return geminiPart(`{"functionCall":{"name":` + quote(c.name) + `,"args":` + c.input + `}}`)
			},
			finish: geminiPart(`{"text":"done"}`),
		},
	}
}

func geminiPart(part string) []event {
	return []event{{data: `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[` + part + `]}}]}`}}
}

func geminiResults(request []byte) (results []json.RawMessage, err error) {
	var body struct {
		Contents []struct {
			Parts []struct {
				FunctionResponse *struct{ Response json.RawMessage }
			}
		}
	}
	err = json.Unmarshal(request, &body)
	for _, content := range body.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				results = append(results, part.FunctionResponse.Response)
			}
		}
	}
	return results, err
}
