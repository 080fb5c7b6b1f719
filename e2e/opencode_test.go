package e2e

import (
	"fmt"
	"testing"
)

const (
	opencodeFile     = ".config/opencode/opencode.json"
	opencodeSettings = `{
  "model": "mock/mock",
  "permission": "allow",
  "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "unused"}, "models": {"mock": {}}}},
  "experimental": {"continue_loop_on_deny": true}
}`
)

func opencode() harness {
	args := []string{"run", "--title", "test", "go"}
	return harness{
		name: "opencode",
		args: args,
		configure: func(t *testing.T, s *scratch, modelURL string) []string {
			writeFile(t, s.inHome(opencodeFile), fmt.Sprintf(opencodeSettings, modelURL))
			return []string{
				"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
				"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
			}
		},
		askIfUnapproved: func(t *testing.T, s *scratch) []string {
			replaceInFile(t, s.inHome(opencodeFile), `"allow"`, `"ask"`)
			return args
		},
		shell: describedBash,
		write: func(file, content string) toolCall {
			return toolCall{name: "write", input: object("filePath", file, "content", content)}
		},
		api: chatCompletions(),
	}
}
