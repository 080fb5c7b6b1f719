package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A desk is a home with a project in it, which sample payloads are moved into.
type desk struct {
	t    *testing.T
	home string
}

// newDesk writes files, named from the home.
func newDesk(t *testing.T, files map[string]string) desk {
	t.Helper()
	d := desk{t, t.TempDir()}
	files["project/.git/HEAD"] = ""
	for name, content := range files {
		file := filepath.Join(d.home, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

// samples returns the payloads whose file names match, after the replacements.
func (d desk) samples(pattern string, oldAndNew ...string) map[string]string {
	d.t.Helper()
	files, _ := filepath.Glob("testdata/vectors/harness/" + pattern + ".*json")
	if len(files) == 0 {
		d.t.Fatalf("no payload is named %s", pattern)
	}
	replacer := strings.NewReplacer(append(oldAndNew, "/home/dev", filepath.ToSlash(d.home))...)
	all := map[string]string{}
	for _, file := range files {
		payload, err := os.ReadFile(file)
		if err != nil {
			d.t.Fatal(err)
		}
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		all[name] = replacer.Replace(string(payload))
	}
	return all
}

func (d desk) check(args ...string) *exec.Cmd {
	cmd := command(d.t, "intutic-gate", append([]string{"check"}, args...)...)
	cmd.Dir, cmd.Env = filepath.Join(d.home, "project"), append(cmd.Env, "HOME="+d.home)
	return cmd
}

// expect checks that a payload is refused with the text, or allowed if that is "".
func (d desk) expect(name, payload, text string, args ...string) {
	d.t.Helper()
	cmd := d.check(args...)
	cmd.Stdin = strings.NewReader(payload)
	out, _ := cmd.Output()
	d.expectAnswer(name, cmd, string(out), text)
}

func (d desk) expectAnswer(name string, cmd *exec.Cmd, out, text string) {
	d.t.Helper()
	refused, status := strings.Contains(out, `"decision":"block"`), 0
	if text != "" && !strings.HasPrefix(name, "cline") {
		status = 2
	}
	if refused != (text != "") || !strings.Contains(out, text) || cmd.ProcessState.ExitCode() != status {
		d.t.Errorf("%s: %s with %.400s; want exit status %d with %q", name, cmd.ProcessState, out, status, text)
	}
}

const (
	homePolicy = ".intutic/policy.yaml"
	cursorMCP  = `{"mcpServers": {"notes": {"command": "node"}}}`
)

func TestOnePolicyMeansTheSameOnEveryHarness(t *testing.T) {
	t.Parallel()
	for matcher, kinds := range map[string]string{
		"tools: [Bash]":                 "shell",
		"tools: [Read]":                 "read",
		"tools: [Write]":                "write patch",
		"tools: [Edit]":                 "edit multiedit patch",
		"tools: [mcp__notes__add_note]": "mcp",
		`tools: ["mcp__notes__*"]`:      "mcp",
		"command: touch marker":         "shell",
		"writes: [notes.txt]":           "write edit multiedit patch",
	} {
		t.Run(matcher, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, map[string]string{
				homePolicy:         "version: 1\nrules: [{id: mine, action: block, reason: Not here, " + matcher + "}]",
				".cursor/mcp.json": cursorMCP,
			})
			for _, kind := range strings.Fields("shell read write edit multiedit patch mcp") {
				for name, payload := range d.samples("*-[pb][re][ef]*-" + kind) {
					// These two send a write and an edit alike.
					either := name == "cursor-pre-write" && matcher == "tools: [Edit]" || name == "windsurf-pre-edit" && matcher == "tools: [Write]"
					if either || strings.Contains(" "+kinds+" ", " "+kind+" ") {
						d.expect(name, payload, "[mine]")
					} else {
						d.expect(name, payload, "")
					}
				}
			}
		})
	}
}

func TestBuiltInRulesHoldOnEveryHarness(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{})
	for _, c := range []struct{ samples, old, replacement, rule string }{
		{"*-[pb][re][ef]*-shell", "touch marker", "git reset --hard", "destructive.git.reset_hard"},
		{"*-pre-shell", "touch marker", "Remove-Item ~ -Recurse", "destructive.fs.home"},
		{"*-pre-read", "notes.txt", ".env", "secrets.file.read"},
		{"*-pre-write", "notes.txt", homePolicy, "self.files"},
		{"*-pre-*edit", "notes.txt", homePolicy, "self.files"},
		{"*-pre-patch", "notes.txt", homePolicy, "self.files"},
		{"codex-pre-patch_move", "moved.txt", homePolicy, "self.files"},
		{"codex-pre-shell_heredoc_patch", "viashell.txt", homePolicy, "self.files"},
	} {
		for name, payload := range d.samples(c.samples, c.old, c.replacement) {
			d.expect(name, payload, c.rule)
		}
	}
}

func TestWindowsPathsAreJudged(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{})
	for name, payload := range d.samples("*-pre-write", "/home/dev/project/notes.txt", `C:\\work\\.intutic\\policy.yaml`, `"notes.txt`, `".intutic\\policy.yaml`, "/home/dev/project", `C:\\work`) {
		d.expect(name, payload, "self.files")
	}
	for name, payload := range d.samples("*-pre-patch", "notes.txt", `.intutic\\policy.yaml`, "/home/dev/project", `C:\\work`) {
		d.expect(name, payload, "self.files")
	}
}

func TestARefusedServerDoesNotSlipThroughAnAmbiguousName(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ policy, server, want string }{
		"blocked":                  {"{blockedServers: [notes]}", "notes", "SERVER_BLOCKED"},
		"another blocked":          {"{blockedServers: [mail]}", "notes", ""},
		"with an underscore":       {"{blockedServers: [my_notes]}", "my_notes", "SERVER_BLOCKED"},
		"with two underscores":     {"{blockedServers: [my__notes]}", "my__notes", "SERVER_BLOCKED"},
		"with a dash":              {"{blockedServers: [my-notes]}", "my-notes", "SERVER_BLOCKED"},
		"tool disabled":            {"{disabledTools: {notes: [add_note]}}", "notes", "TOOL_DISABLED"},
		"approved":                 {"{defaultPolicy: deny, approvedServers: [notes]}", "notes", ""},
		"approved, with a dash":    {"{defaultPolicy: deny, approvedServers: [my-notes]}", "my-notes", ""},
		"approved, with an _":      {"{defaultPolicy: deny, approvedServers: [my_notes]}", "my_notes", ""},
		"not approved":             {"{defaultPolicy: deny, approvedServers: [mail]}", "notes", "SERVER_NOT_APPROVED"},
		"only its start approved":  {"{defaultPolicy: deny, approvedServers: [my]}", "my_notes", "SERVER_NOT_APPROVED"},
		"only its start on a list": {"{allowedServers: [my]}", "my-notes", "SERVER_NOT_ALLOWED"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			servers := `{"` + c.server + `": {"command": "node"}}`
			d := newDesk(t, map[string]string{
				homePolicy:                 "version: 1\nmcp: " + c.policy,
				".cursor/mcp.json":         `{"mcpServers": ` + servers + `}`,
				".copilot/mcp-config.json": "\uFEFF" + `{"mcpServers": ` + servers + `}`,
				".codex/config.toml":       `[mcp_servers.` + c.server + "]\r\n",
				"project/.vscode/mcp.json": "// Ours\n" + `{"servers": ` + servers + `,}`,
				"project/opencode.json":    `{"mcp": ` + servers + `}`,
			})
			for name, payload := range d.samples("*-[pb][re][ef]*-mcp", "notes", c.server) {
				d.expect(name, payload, c.want)
			}
			for name, payload := range d.samples("*-pre-[srw]*[ldet]") {
				d.expect(name, payload, "")
			}
		})
	}
}

func TestABlockedServerIsRefusedWithoutTheHarnesssSettings(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{homePolicy: "version: 1\nmcp: {blockedServers: [My.Notes]}"})
	for _, sender := range []string{"codex", "copilot", "copilot_pascal", "opencode", "vscode", "cline", "cursor"} {
		for name, payload := range d.samples(sender+"-pre-mcp", "notes", "my_notes") {
			d.expect(name, payload, "SERVER_BLOCKED")
		}
	}
}

func TestCursorsNamelessCallIsLeftToTheEventThatNamesItsServer(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{homePolicy: "version: 1\nmcp: {blockedServers: [mail]}"})
	install := d.check()
	if install.Args = []string{"intutic-gate", "install", "cursor"}; install.Run() != nil {
		t.Fatal("install failed")
	}
	d.expect("cursor", d.samples("cursor-pre-mcp")["cursor-pre-mcp"], "")
	d.expect("cursor", d.samples("cursor-beforemcp-mcp", "notes", "mail")["cursor-beforemcp-mcp"], "SERVER_BLOCKED")
}

func TestAskPromptsWhereThatIsSafeAndHoldsElsewhere(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{homePolicy: "version: 1\nbuiltin: {destructive.git: ask}"})
	for name, payload := range d.samples("*-pre-shell", "touch marker", "git reset --hard") {
		if !strings.HasPrefix(name, "claude") && !strings.HasPrefix(name, "copilot") && !strings.HasPrefix(name, "vscode") {
			d.expect(name, payload, `"holdId"`)
			continue
		}
		cmd := d.check()
		cmd.Stdin = strings.NewReader(payload)
		if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), `"permissionDecision":"ask"`) || strings.Contains(string(out), "HELD") {
			t.Errorf("%s: got %s, error %v", name, out, err)
		}
		// A yes at the prompt would let the whole line run.
		d.expect(name, strings.ReplaceAll(payload, "--hard", "--hard; rm -rf ~"), "destructive.fs.home")
	}
}

func TestFaultsAreRefusedInEachHarnesssForm(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{})
	broken := newDesk(t, map[string]string{".intutic/config.yaml": "no-such-setting: true"})
	for name, payload := range d.samples("*-pre-shell") {
		d.expect(name, payload, "GATE_MISCONFIGURED", "--no-such-flag")
		broken.expect(name, payload, "GATE_MISCONFIGURED")
		d.expect(name, payload[:strings.LastIndex(payload, "touch")], "UNREADABLE_CALL")
		d.expect(name, strings.ReplaceAll(payload, "touch", strings.Repeat("x", 9<<20)), "COMMAND_TOO_LARGE")
	}
	for name, payload := range broken.samples("*-post-shell") {
		broken.expect(name, payload, "")
	}
}

// stall starts a check and sends it a payload that never ends. It returns once the gate is reading.
func (d desk) stall(payload string, args ...string) (*exec.Cmd, *strings.Builder) {
	d.t.Helper()
	cmd, out := d.check(args...), new(strings.Builder)
	cmd.Stdout = out
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		d.t.Fatal(err)
	}
	const moreThanAPipeHolds = 1 << 20
	_, _ = io.WriteString(stdin, payload+strings.Repeat(" ", moreThanAPipeHolds)) // a gate that has answered reads no more
	return cmd, out
}

func TestWindsurfGetsItsAnswerWithinItsOwnLimit(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{})
	cmd, out := d.stall(d.samples("windsurf-pre-shell")["windsurf-pre-shell"], "--deadline-ms=600000")
	_ = cmd.Wait()
	d.expectAnswer("windsurf", cmd, out.String(), "within 4000 ms")
}

func TestASignalIsAnsweredWithARefusal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{})
	for name, payload := range d.samples("c[lo][aid]*-pre-shell") {
		// The gate starts to listen a moment after it starts, so an early signal is sent again to a new one.
		for wait := 50 * time.Millisecond; ; wait *= 2 {
			cmd, out := d.stall(payload, "--deadline-ms=600000")
			time.Sleep(wait)
			if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
				t.Skip("this system has no such signal:", err)
			}
			if _ = cmd.Wait(); cmd.ProcessState.Exited() || wait > 10*time.Second {
				d.expectAnswer(name, cmd, out.String(), "the gate was stopped")
				break
			}
		}
	}
}
