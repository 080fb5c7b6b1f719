package holds

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/call"
)

func TestKeysMatchTheVectors(t *testing.T) {
	type result struct {
		Canonical string `json:"canonical"`
		SHA256    string `json:"sha256"`
	}
	var vectors struct {
		Cases []struct {
			result
			Name   string  `json:"name"`
			Input  string  `json:"input_json_text"`
			Python *result `json:"python"`
		} `json:"cases"`
		Names []struct {
			Input      string `json:"input"`
			Normalized string `json:"normalized"`
		} `json:"tool_names"`
	}
	text, err := os.ReadFile("../../testdata/vectors/hold-keys.json")
	if err == nil {
		err = json.Unmarshal(text, &vectors)
	}
	if err != nil || len(vectors.Cases) == 0 || len(vectors.Names) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, v := range vectors.Cases {
		input, err := call.Parse([]byte(v.Input))
		switch {
		case strings.HasPrefix(v.Name, "duplicate key"):
			if err == nil {
				t.Errorf("%s: the gate must refuse such a call, since it has no one meaning", v.Name)
			}
			continue
		case err != nil:
			t.Errorf("%s: %v", v.Name, err)
		case strings.HasPrefix(v.Name, "lone surrogate"):
			continue // the SDKs have no common hash for it
		case v.Python != nil:
			v.result = *v.Python // which keeps big integers exact
		}
		if got := KeyOf(&call.Call{Tool: "Bash", Input: input}).TargetHash; got != v.SHA256 {
			t.Errorf("%s: hashed %s, want %s", v.Name, canonical(input), v.Canonical)
		}
	}
	for _, v := range vectors.Names {
		if got := KeyOf(&call.Call{Tool: v.Input}).ToolNameNormalized; got != v.Normalized {
			t.Errorf("%q: got %q, want %q", v.Input, got, v.Normalized)
		}
	}
}

func TestWhatMakesTwoCallsTheSame(t *testing.T) {
	bind := func(harness, names, arguments string) string {
		input, err := call.Parse([]byte(arguments))
		if err != nil {
			t.Fatal(err)
		}
		all := strings.Fields(names)
		return Bind(&call.Call{Harness: harness, Tool: all[0], Aliases: all[1:], Input: input, Dir: "/p"}, nil, "")
	}
	for name, c := range map[string]struct {
		a, b string
		same bool
	}{
		"a reworded description":   {bind("claude", "Bash", `{"command":"x","description":"a"}`), bind("claude", "Bash", `{"description":"b","command":"x"}`), true},
		"a dropped description":    {bind("gemini", "run_shell_command Bash", `{"command":"x","description":"a"}`), bind("gemini", "run_shell_command Bash", `{"command":"x"}`), true},
		"VS Code's explanation":    {bind("vscode", "run_in_terminal Bash", `{"command":"x","explanation":"a"}`), bind("vscode", "run_in_terminal Bash", `{"command":"x","explanation":"b"}`), true},
		"a subagent's label":       {bind("claude", "Task", `{"subagent_type":"x","description":"a"}`), bind("claude", "Task", `{"subagent_type":"x","description":"b"}`), true},
		"Copilot's two spellings":  {bind("copilot", "create Write", `{"path":"a"}`), bind("copilot", "Write", `{"path":"a"}`), true},
		"an issue's description":   {bind("claude", "mcp__jira__create", `{"description":"a"}`), bind("claude", "mcp__jira__create", `{"description":"b"}`), false},
		"a framework's task":       {bind("crew", "task", `{"description":"a"}`), bind("crew", "task", `{"description":"b"}`), false},
		"a nested description":     {bind("", "Bash", `{"command":"x","env":{"description":"a"}}`), bind("", "Bash", `{"command":"x","env":{"description":"b"}}`), false},
		"a new line for a space":   {bind("", "Bash", `{"command":"a b"}`), bind("", "Bash", `{"command":"a\nb"}`), false},
		"neighbouring big numbers": {bind("", "pay", `{"id":9007199254740993}`), bind("", "pay", `{"id":9007199254740992}`), false},
		"one tool on two servers":  {bind("cursor", "mcp__a__drop MCP:drop", `{}`), bind("cursor", "mcp__b__drop MCP:drop", `{}`), false},
	} {
		if (c.a == c.b) != c.same {
			t.Errorf("%s: same is %v, want %v", name, !c.same, c.same)
		}
	}
}
