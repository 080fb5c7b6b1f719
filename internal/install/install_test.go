package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func newMachine(t *testing.T) Machine {
	root := filepath.ToSlash(t.TempDir())
	m := Machine{
		Home: root + "/home", Project: root + "/project", StateDir: filepath.ToSlash(t.TempDir()), SystemRoot: root + "/system",
		Binary: "/opt/bin/intutic-gate", Deadline: 9 * time.Second,
		Getenv: func(string) string { return "" }, OnPath: func(string) bool { return false },
	}
	save(t, m.Home+"/keep", "")
	save(t, m.Project+"/keep", "")
	return m
}

func save(t *testing.T, file, text string) {
	t.Helper()
	if err := writeFile(file, text, 0o640); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// apply carries out changes that must all have one action, and returns the first.
func apply(t *testing.T, changes []Change, want Action) Change {
	t.Helper()
	for i := range changes {
		if changes[i].Apply(); changes[i].Action != want {
			t.Fatalf("%s is %s (%s), want %s", changes[i].File, changes[i].Action, changes[i].Error, want)
		}
	}
	return changes[0]
}

func listing(m Machine) (paths []string) {
	_ = filepath.WalkDir(filepath.Dir(m.Home), func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	return paths
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs a POSIX shell, links and modes")
	}
}

func TestEveryHarnessInstallsOnceAndLeavesNoTrace(t *testing.T) {
	m := newMachine(t)
	before := listing(m)
	for _, m.Windows = range []bool{false, true} {
		for _, m.Binary = range []string{"/opt/bin/intutic-gate", `/o'pt/my "bin"/$x/gate`, "C:/Users/Zoë O’Neil/intutic-gate.exe"} {
			for _, h := range All() {
				for _, scope := range []Scope{User, Project} {
					added := apply(t, h.Install(m, scope), Added)
					apply(t, h.Install(m, scope), Unchanged)
					want := target{Machine: m, scope: scope}.program()
					if e := h.Entries(m, scope); len(e) != 1 || e[0].Command == nil || e[0].MissesOutcomes || e[0].Unreadable != "" || e[0].Binary != want {
						t.Errorf("%s, %s: read back %+v, want a sound entry for %s", h.Name, scope, e, want)
					}
					if text := load(t, added.File); scope == Project && strings.Contains(text, m.Binary[:5]) {
						t.Errorf("%s: a project's entry names this machine:\n%s", h.Name, text)
					}
					apply(t, h.Uninstall(m, scope), Removed)
					apply(t, h.Uninstall(m, scope), Absent)
					if after := listing(m); !slices.Equal(before, after) {
						t.Fatalf("%s, %s: left %q", h.Name, scope, after)
					}
				}
			}
		}
	}
}

func TestEntriesHaveEachHarnesssOwnKeys(t *testing.T) {
	m := newMachine(t)
	const (
		plain   = `"command":"/opt/bin/intutic-gate check"`
		guarded = `"command":"/opt/bin/intutic-gate check || exit 2"`
		after   = `[{"hooks":[{"type":"command",` + plain + `,"timeout":10}]}]`
		before  = `[{"hooks":[{"type":"command",` + plain + `,"onFailure":"block","timeout":10}]}]`
		bash    = `[{"type":"command","bash":"/opt/bin/intutic-gate check","timeoutSec":10}]`
		surf    = `[{` + guarded + `,"show_output":true}]`
	)
	for _, c := range []struct {
		harness Harness
		want    string
	}{
		{claude(), `{"hooks":{"PreToolUse":` + before + `,"PostToolUse":` + after + `,"PostToolUseFailure":` + after + `}}`},
		{codex(), `{"hooks":{"PreToolUse":` + before + `,"PostToolUse":` + after + `}}`},
		{gemini(), `{"hooks":{"BeforeTool":[{"hooks":[{"type":"command",` + guarded + `,"timeout":10000}]}],` +
			`"AfterTool":[{"hooks":[{"type":"command",` + plain + `,"timeout":10000}]}]}}`},
		{copilot(), `{"version":1,"hooks":{"preToolUse":[{"type":"command","bash":"/opt/bin/intutic-gate check || exit 2","timeoutSec":10}],` +
			`"postToolUse":` + bash + `,"postToolUseFailure":` + bash + `}}`},
		{cursor(), `{"version":1,"hooks":{"preToolUse":[{` + plain + `,"failClosed":true,"timeout":10}],` +
			`"beforeMCPExecution":[{` + plain + `,"failClosed":true,"timeout":10}],` +
			`"postToolUse":[{` + plain + `,"timeout":10}],"postToolUseFailure":[{` + plain + `,"timeout":10}]}}`},
		{windsurf(), `{"hooks":{"pre_run_command":` + surf + `,"pre_write_code":` + surf + `,"pre_read_code":` + surf +
			`,"pre_mcp_tool_use":` + surf + `,"post_run_command":[{` + plain + `,"show_output":true}]}}`},
	} {
		file := apply(t, c.harness.Install(m, User), Added).File
		if got := string(readSettings(file).AppendJSON(nil)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.harness.Name, got, c.want)
		}
	}
}

func TestTimeoutOutlastsTheDeadline(t *testing.T) {
	for deadline, want := range map[time.Duration]time.Duration{100: 10, 9000: 10, 9001: 11, 20000: 21} {
		if got := (target{Machine: Machine{Deadline: deadline * time.Millisecond}}).timeout(); got != want*time.Second {
			t.Errorf("a deadline of %d ms gets %v, want %d s", deadline, got, want)
		}
	}
}

func TestPresenceAndFoldersFollowTheMachine(t *testing.T) {
	m := newMachine(t)
	save(t, m.Home+"/.cursor/mcp.json", "{}")
	save(t, m.Home+"/elsewhere/config.toml", "")
	m.OnPath = func(program string) bool { return program == "gemini" }
	m.Getenv = func(name string) string { return when(name == "CODEX_HOME", m.Home+"/elsewhere") }
	var present []string
	for _, h := range All() {
		if h.Present(m) {
			present = append(present, h.Name)
		}
	}
	if want := []string{"codex", "gemini", "cursor"}; !slices.Equal(present, want) {
		t.Errorf("found %q, want %q", present, want)
	}
	if file := codex().Install(m, User)[0].File; file != m.Home+"/elsewhere/hooks.json" {
		t.Errorf("CODEX_HOME is ignored: %s", file)
	}
}

func TestWritesGoThroughLinksAndKeepTheMode(t *testing.T) {
	needUnix(t)
	m := newMachine(t)
	dotfile, link := m.Home+"/dotfiles/claude.json", m.Home+"/.claude/settings.json"
	save(t, dotfile, "{}\n")
	save(t, m.Home+"/.claude/keep", "")
	if err := os.Symlink("../dotfiles/claude.json", link); err != nil {
		t.Fatal(err)
	}
	apply(t, claude().Install(m, User), Added)
	if info, _ := os.Stat(dotfile); !strings.Contains(load(t, dotfile), gateName) || info.Mode() != 0o640 {
		t.Errorf("the link's target has mode %v and holds %s", info.Mode(), load(t, dotfile))
	}
	m.StateDir += "/lost" // with no receipt, the link and its target still stay
	apply(t, claude().Uninstall(m, User), Removed)
	if to, _ := os.Readlink(link); to == "" || load(t, dotfile) != "{}\n" {
		t.Errorf("the link leads to %q, and the file holds %q", to, load(t, dotfile))
	}
}

func TestAChangeMadeMeanwhileIsNotOverwritten(t *testing.T) {
	m := newMachine(t)
	changes := claude().Install(m, User)
	save(t, changes[0].File, `{"model":"new"}`)
	if c := apply(t, changes, Failed); load(t, c.File) != `{"model":"new"}` {
		t.Errorf("the file now holds %s", load(t, c.File))
	}
}

func TestSomeoneElsesScriptIsLeftAlone(t *testing.T) {
	m := newMachine(t)
	const theirs = "#!/bin/sh\nlint\n"
	pre, post := m.Home+"/Documents/Cline/Hooks/PreToolUse", m.Home+"/Documents/Cline/Hooks/PostToolUse"
	save(t, post, theirs)
	changes := cline().Install(m, User)
	apply(t, changes[:1], Added)
	apply(t, changes[1:], Absent)
	if e := cline().Entries(m, User); len(e) != 1 || !e[0].MissesOutcomes || e[0].Command == nil {
		t.Errorf("read back %+v, want a sound entry that misses outcomes", e)
	}
	save(t, pre, theirs)
	apply(t, cline().Install(m, User)[:1], Failed)
	apply(t, cline().Uninstall(m, User), Absent)
	if load(t, pre) != theirs || load(t, post) != theirs {
		t.Error("their hooks were changed")
	}
}
