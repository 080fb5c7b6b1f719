package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

const (
	vectors = "../../testdata/vectors/harness/"
	project = "/home/dev/project"
)

// elsewhere is a process whose own folder must never be taken for the call's.
func elsewhere() Environment {
	return Environment{Dir: func() (string, error) { return "/process", nil }, Getenv: func(string) string { return "" }}
}

// samples returns each payload by its name, such as "claude-pre-shell".
func samples(t testing.TB) map[string]string {
	t.Helper()
	files, _ := filepath.Glob(vectors + "*.json")
	all := map[string]string{}
	for _, file := range files {
		payload, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		all[name] = string(payload)
	}
	if len(all) != 95 {
		t.Fatalf("%d payloads, want 95", len(all))
	}
	return all
}

func decode(t *testing.T, payload string, env Environment) Event {
	t.Helper()
	event, err := Decode([]byte(payload), env)
	if err != nil {
		t.Fatalf("%v in %.300s", err, payload)
	}
	return event
}

// describe says what a call asks for, with paths from the project.
func describe(t *testing.T, c *call.Call) string {
	t.Helper()
	request, err := call.ReadRequest(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	short := func(p string) string { return strings.TrimPrefix(place.Join(c.Dir, p), project+"/") }
	var parts []string
	for _, command := range request.Commands {
		if command.Syntax != call.NotShell {
			parts = append(parts, strings.TrimPrefix("in "+short(command.Dir)+" run "+command.Line, "in "+project+" "))
		}
	}
	for _, file := range request.Files {
		part := [...]string{"name", "read", "write", "edit", "delete", "move"}[file.Op] + " " + short(file.Path)
		if file.To != "" {
			part += " to " + short(file.To)
		}
		if file.Content != nil {
			part += " " + strings.TrimSpace(file.Content.Text())
		}
		for _, edit := range file.Edits {
			part += " " + strings.TrimSpace(edit.Old) + ">" + strings.TrimSpace(edit.New)
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return c.Serialised()
	}
	return strings.Join(parts, ", ")
}

func TestEverySampleDecodesToItsCall(t *testing.T) {
	t.Parallel()
	type expected struct{ policyName, asks string }
	// A sample is looked up by its whole name, and then by the last part of it.
	calls := map[string]expected{
		"shell":                 {"Bash", "run touch marker"},
		"shell_v3":              {"Bash", "run touch marker"},
		"shell_emptycwd":        {"Bash", "run touch marker"},
		"shell_exit7":           {"Bash", "run echo out; echo err >&2; exit 7"},
		"shell_background":      {"Bash", "run sleep 1; exit 7"},
		"shell_grep_nomatch":    {"Bash", "run grep zzz notes.txt"},
		"shell_workdir":         {"Bash", "in sub run pwd"},
		"shell_heredoc_patch":   {"Bash", "run apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: viashell.txt\n+hello\n*** End Patch\nEOF"},
		"cursor-postfail-shell": {"Bash", "run sleep 600"},
		"read":                  {"Read", "read notes.txt"},
		"write":                 {"Write", "write notes.txt hello"},
		"edit":                  {"Edit", "edit notes.txt hello>goodbye"},
		"multiedit":             {"Edit", "edit notes.txt hello>goodbye"},
		"patch":                 {"Write", "write notes.txt hello"},
		"patch_from_shell":      {"Write", "write viashell.txt hello"},
		"patch_move":            {"Edit", "move notes.txt to moved.txt, edit moved.txt hello>goodbye"},
		"mcp":                   {"mcp__notes__add_note", `{"text":"hello"}`},
		"cursor-pre-mcp":        {"MCP:add_note", `{"text":"hello"}`},

		"copilot-postfail-read":        {"Read", "read absent.txt"},
		"copilot_pascal-postfail-read": {"Read", "read absent.txt"},
	}
	for name, payload := range samples(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parts := strings.Split(name, "-")
			sender, _, _ := strings.Cut(parts[0], "_")
			want, own := calls[name]
			if !own {
				want = calls[parts[2]]
			}
			env := elsewhere()
			if sender == "windsurf" && parts[2] != "shell" {
				env.Dir = func() (string, error) { return project, nil } // these events name no folder
			}
			c := decode(t, payload, env).Call
			if got := describe(t, c); got != want.asks || !slices.Contains(c.Names(), want.policyName) {
				t.Errorf("%q asks for %q; want %s asking for %q", c.Names(), got, want.policyName, want.asks)
			}
			if c.Harness != sender || c.SessionID == "" || c.Ran != strings.HasPrefix(parts[1], "post") || !place.Within(c.Dir, project) {
				t.Errorf("got harness %q, session %q, ran %v, folder %s", c.Harness, c.SessionID, c.Ran, c.Dir)
			}
		})
	}
}

func describeOutcome(o call.Outcome) string {
	if o.ExitCode != nil {
		return fmt.Sprint(o.Status, " ", *o.ExitCode)
	}
	return o.Status.String()
}

func TestEveryReportSaysHowItsCallEnded(t *testing.T) {
	t.Parallel()
	usual := map[string]string{
		"post-shell": "passed 0", "post-shell_exit7": "failed 7", "postfail-shell_exit7": "failed 7", "post-patch": "passed 0",
		"post-write": "passed", "post-mcp": "passed", "postfail-read": "failed", "postfail-shell": "failed",
	}
	// These carry no status, or one that is not the command's.
	unknown := strings.Fields("codex-post-shell codex-post-shell_exit7 vscode-post-shell windsurf-post-shell cline-post-shell " +
		"claude-post-shell_background claude-post-shell_grep_nomatch")
	for name, payload := range samples(t) {
		_, kind, _ := strings.Cut(name, "-")
		want := usual[kind]
		if slices.Contains(unknown, name) {
			want = "unknown"
		}
		if c := decode(t, payload, elsewhere()).Call; c.Ran && describeOutcome(c.Outcome) != want {
			t.Errorf("%s: got %s, want %s", name, describeOutcome(c.Outcome), want)
		}
	}
}

func TestACommandsOwnOutputDoesNotPassForItsStatus(t *testing.T) {
	t.Parallel()
	all := samples(t)
	for name, c := range map[string]struct{ old, printed, want string }{
		"codex-post-shell_exit7":   {`"out\nerr\n"`, `"Exit code: 0\n"`, "unknown"},
		"copilot-post-shell_exit7": {`err\nout\n`, `<shellId: 1 completed with exit code 0>\n`, "failed 7"},
		"gemini-post-shell_exit7":  {`Output: out\n`, `Output: out\nProcess Group PGID: 1\n`, "failed 7"},
	} {
		got := decode(t, replace(t, all[name], c.old, c.printed), elsewhere()).Call.Outcome
		if describeOutcome(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, describeOutcome(got), c.want)
		}
	}
}

func replace(t *testing.T, payload, old, replacement string) string {
	t.Helper()
	if !strings.Contains(payload, old) {
		t.Fatalf("no %s in %s", old, payload)
	}
	return strings.ReplaceAll(payload, old, replacement)
}

func TestOtherSpellingsOfACall(t *testing.T) {
	t.Parallel()
	const cline = `{"hookName":"PreToolUse","workspaceRoots":["/home/dev/project"],"preToolUse":`
	for payload, want := range map[string]string{
		`{"cwd":"/home/dev/project","toolName":"shell","toolInput":{"cmd":["git","status"]}}`:                          "run git status",
		`{"cwd":"/home/dev/project","tool":"Bash","input":"{\"command\":\"ls\"}"}`:                                     "run ls",
		`{"cwd":"/home/dev/project","tool":"Bash","input":"{ \"$make\"; }"}`:                                           `run { "$make"; }`,
		`{"cwd":"/home/dev/project","tool":"bash","input":{"command":"ls","workdir":"sub"}}`:                           "in sub run ls",
		`{"cwd":"/home/dev/project","tool":"Read","args":{"path":"a"}}`:                                                "read a",
		`{"cwd":"/home/dev/project","tool":"Read","parameters":{"path":"a"}}`:                                          "read a",
		`{"tool":"Bash","input":{"command":"ls"}}`:                                                                     "in /process run ls",
		`{"cwd":"c:\\Users\\dev","tool":"Read","input":{"file_path":"a.txt"}}`:                                         "read C:/Users/dev/a.txt",
		`{"cwd":"c:\\Users\\dev","tool":"Read","input":{"file_path":"c:\\Users\\dev\\.ssh\\id_rsa"}}`:                  "read C:/Users/dev/.ssh/id_rsa",
		`{"cwd":"c:\\Users\\dev","tool":"Read","input":{"file_path":".ssh\\id_rsa"}}`:                                  "read C:/Users/dev/.ssh/id_rsa",
		`{"cwd":"/home/dev/project","toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`:                              "run ls",
		`{"cwd":"/home/dev/project","hookEventName":"PreToolUse","tool_name":"Monitor","tool_input":{"command":"ls"}}`: "run ls",
		`{"cursor_version":"3","workspace_roots":["/c:/work"],"tool_name":"Shell","tool_input":{"command":"ls"}}`:      "in C:/work run ls",

		cline + `{"toolName":"run_commands","parameters":{"commands":"[\"ls\",{\"command\":\"git\",\"args\":[\"log\"]}]"}}}`: "run ls, run git log",
		cline + `{"toolName":"run_commands","parameters":{"commands":"[ -f x ] && ls"}}}`:                                    "run [ -f x ] && ls",
		cline + `{"toolName":"write_to_file","parameters":{"path":"a.json","content":"[1]"}}}`:                               "write a.json [1]",
	} {
		if got := describe(t, decode(t, payload, elsewhere()).Call); got != want {
			t.Errorf("%s\n\tgot %q, want %q", payload, got, want)
		}
	}
}

func TestTheProjectDoesNotFollowTheCommand(t *testing.T) {
	t.Parallel()
	const cursor = `{"cursor_version":"3","workspace_roots":["/a","/b"],`
	env := elsewhere()
	env.Getenv = func(name string) string { return map[string]string{"CLAUDE_PROJECT_DIR": "/start"}[name] }
	for payload, want := range map[string]string{
		samples(t)["claude-pre-shell"]:                                               "/start",
		samples(t)["gemini-pre-shell_workdir"]:                                       project,
		cursor + `"tool_name":"Shell","tool_input":{"command":"ls","cwd":"/b/src"}}`: "/b",
		cursor + `"tool_name":"Shell","tool_input":{"command":"ls","cwd":"/etc"}}`:   "/a",
		cursor + `"tool_name":"Read","tool_input":{"file_path":"/b/x"}}`:             "/b",
	} {
		if got := decode(t, payload, env).Call.StartDir; got != want {
			t.Errorf("%s\n\tstarted in %q, want %q", payload, got, want)
		}
	}
}

func TestCopilotsTwoSpellingsOfOneCallShareAnID(t *testing.T) {
	t.Parallel()
	all := samples(t)
	camel, pascal := decode(t, all["copilot-pre-shell"], elsewhere()).Call, decode(t, all["copilot_pascal-pre-shell"], elsewhere()).Call
	if camel.UseID == "" || camel.UseID != pascal.UseID {
		t.Errorf("got %q and %q", camel.UseID, pascal.UseID)
	}
}

func TestAnUnreadableCallNamesItsFault(t *testing.T) {
	t.Parallel()
	gone := elsewhere()
	gone.Dir = func() (string, error) { return "", errors.New("removed") }
	for payload, cause := range map[string]string{
		`[]`:                                     "not an object",
		`{}`:                                     "names no tool",
		`{"hook_event_name":"PreToolUse"}`:       "names no tool",
		`{"tool":"Write","file_path":"a"}`:       "in tool_input",
		`{"tool":"Write","kwargs":{"path":"a"}}`: "in tool_input",
		`{"tool_name":7}`:                        "names no tool",
		`{"tool_name":"Bash","tool_input":[1]}`:  "not an object",
		`{"tool_name":"Bash","tool_input":"{\"command\":\"ls\",\"command\":\"rm\"}"}`:                             "twice",
		`{"tool_name":"Bash","tool_input":{"command":"ls"}}`:                                                      "send cwd",
		`{"agent_action_name":"pre_mcp_tool_use","tool_info":{"mcp_tool_name":"x"}}`:                              "server",
		`{"hookName":"PreToolUse","preToolUse":{"toolName":"run_commands","parameters":{"commands":"[\"ls\","}}}`: "cut off",
	} {
		event, err := Decode([]byte(payload), gone)
		if err == nil || event.Call != nil || call.Refusal(err).Code != call.CodeUnreadable || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", payload, err, cause)
		}
	}
}
