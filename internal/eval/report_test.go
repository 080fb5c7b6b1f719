package eval

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/snapshot"
)

func kinds(events []controlplane.Event) string {
	var all []string
	for _, e := range events {
		all = append(all, string(e.Event))
	}
	return strings.Join(all, " ")
}

func (j *joined) writeSnapshot(lines ...snapshot.Line) {
	j.t.Helper()
	if err := (snapshot.Draft{Generated: j.now, Lines: lines}).Write(j.config.SnapshotPath); err != nil {
		j.t.Fatal(err)
	}
}

func onCommand(id string, level call.Level, pattern string) snapshot.Line {
	return snapshot.Line{ID: id, Level: level, Subject: "command", Reason: "Because", Pattern: pattern}
}

func TestEachOutcomeHasItsEvents(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	long := onCommand("sop.long", call.Block, " essay ")
	long.Reason = strings.Repeat("😀x", 600)
	j.writeSnapshot(onCommand("sop.w", call.Warn, " pip "), onCommand("sop.s", call.Shadow, " sudo "), onCommand("sop.h", call.Hold, " ship "), onCommand("sop.b", call.Block, " halt "), long)
	for _, c := range []struct {
		call *call.Call
		want string
	}{
		{j.bash("ls"), `^tool_allowed: \n$`},
		{j.bash("sudo pip list"), `^tool_flagged: Because \[sop.w\] verb=sudo\ntool_would_block: Because \[sop.s\]\ntool_allowed: \n$`},
		{j.bash("PIN=hunter2 pip list"), `^tool_flagged: Because \[sop.w\] verb=PIN\n`},
		{j.bash("echo ship it"), `^tool_held: Because \[sop.h\]\n$`},
		{j.bash("echo halt"), `^tool_blocked: Because \[sop.b\]\n$`},
		{j.bash("essay"), `^tool_blocked: 😀x.* \[sop.long\]\n$`},
		{j.bash("git reset --hard"), `^tool_blocked: git reset .* \[destructive.git.reset_hard\]\n$`},
		{j.bash("echo 'open"), `^tool_blocked: .+\n$`},
		{j.tool("read_file", `{"path":"a"}`), `^$`},
		{j.tool("read_file", `{"path":"~/.ssh/id_rsa"}`), `^tool_blocked: .*secrets.file`},
		{&call.Call{Tool: "Bash", Dir: j.project, Ran: true}, `^$`},
	} {
		j.decide(c.call)
		got := ""
		for _, e := range j.events() {
			got += string(e.Event) + ": " + e.Reason + "\n"
			if e.ToolName != c.call.Tool || e.GateSource != "sdk" || e.WorkspaceID != "ws_test" || e.SessionID != "s1" || e.HarnessType != "generic" ||
				len(e.EventID) != 32 || e.Timestamp.IsZero() || len(e.ToolInput) == 0 || len(utf16.Encode([]rune(e.Reason))) > 512 {
				t.Errorf("%s: the event is %+v", c.call.Serialised(), e)
			}
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q", c.call.Serialised(), got)
		}
	}
}

func TestACallThatWasNotReadIsReportedWithoutArguments(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	New(j.config).Commit(t.Context(), Failed(call.Fail(call.CodeUnreadable, "stdin is empty")))
	if e := j.lastEvent(); e.Event != controlplane.ToolBlocked || e.Reason != "stdin is empty" || e.ToolInput != nil {
		t.Errorf("got %+v", e)
	}
	j.decide(j.bash(strings.Repeat("x", call.MaxCommand+1)))
	if e := j.lastEvent(); e.Event != controlplane.ToolBlocked || e.ToolInput != nil {
		t.Errorf("got %.300v", e)
	}
}

func TestBypassesAndDisabledGuardsAreReportedEachTime(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	j.config.SkipDestructive = true
	j.writeSnapshot(onCommand("sop.b", call.Block, " halt "))
	for range 2 {
		g := New(j.config)
		d := g.Evaluate(t.Context(), j.bash("ls"), Deciding)
		g.reportBypass(d.Call, "sop.h", "admin@example.com", "hold_1")
		g.Commit(t.Context(), d)
		if events := j.events(); kinds(events) != "guards_disabled hold_approved_bypass_used tool_allowed" || events[1].Reason != "approved by admin@example.com in hold_1 [sop.h]" {
			t.Errorf("got %+v", events)
		}
	}
}

func TestTheSnapshotsHealthIsReportedOnceAnHour(t *testing.T) {
	t.Parallel()
	const file = ".intutic/hooks/policy-snapshot.rules"
	for want, prepare := range map[string]func(*joined){
		"snapshot_absent":  func(*joined) {},
		"snapshot_empty":   func(j *joined) { j.writeSnapshot() },
		"snapshot_invalid": func(j *joined) { j.write(t, file, "#digest 0\n") },
		"snapshot_stale":   func(j *joined) { j.writeSnapshot(onCommand("a", call.Block, "zz")); j.now = j.now.AddDate(0, 0, 9) },
		"snapshot_format_newer": func(j *joined) {
			draft := snapshot.Draft{Generated: j.now, Records: [][]string{{"@format", "4"}}, Lines: []snapshot.Line{onCommand("a", call.Block, "zz")}}
			_ = draft.Write(j.config.SnapshotPath)
		},
	} {
		j := newJoined(t)
		prepare(j)
		for range 3 {
			j.decide(j.tool("read_file", `{}`))
			j.now = j.now.Add(40 * time.Minute)
		}
		if got := kinds(j.events()); got != want+" "+want {
			t.Errorf("got %s, want %s twice", got, want)
		}
	}
}

func TestNoCredentialReachesAnEventOrAFile(t *testing.T) {
	t.Parallel()
	token, password := "ghp_"+strings.Repeat("aB3xK9", 6), "plum-tree-91"
	j := newJoined(t)
	j.writeSnapshot(onCommand("sop.w", call.Warn, "."), onCommand("sop.h", call.Hold, " shopctl "))
	for _, c := range []*call.Call{
		j.bash("curl -H 'Authorization: token " + token + "' https://example.com"),
		j.bash(token),
		j.bash("echo '" + token),
		j.bash("shopctl deploy --password " + password),
		j.bash("echo " + controlplanetest.DeveloperKey),
		j.bash("echo FRUIT=" + password + " >> .env"),
		j.bash("cat >> .env <<EOF\nFRUIT=" + password + "\nEOF"),
		j.tool("Write", `{"file_path":".env","content":"FRUIT=`+password+`"}`),
		j.tool("Edit", `{"file_path":".env","old_string":"A=1","new_string":"FRUIT=`+password+`"}`),
		j.tool("Write", `{"file_path":"`+token+`","content":""}`),
		j.tool("Fetch", `{"url":"https://ada:`+password+`@example.com","`+token+`":1}`),
		j.tool(token, `{"password":"`+password+`"}`),
	} {
		j.decide(c)
	}
	j.answer(controlplane.RouteHookGate, 200, `{"allowed":false,"reason":"saw `+token+` from `+controlplanetest.DeveloperKey+`"}`)
	if v := j.decide(j.bash("ls")); strings.Contains(v.Reason, token) || strings.Contains(v.Reason, controlplanetest.DeveloperKey) {
		t.Errorf("the verdict says %q", v.Reason)
	}
	check := func(where, text string, secrets ...string) {
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s holds a credential: %s", where, text[max(0, at-200):at+len(secret)])
			}
		}
	}
	err := filepath.WalkDir(j.config.StateDir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, readErr := os.ReadFile(file)
			check(file, string(text), token, password)
			err = readErr
		}
		return err
	})
	if events := j.events(); err != nil || len(events) < 13 {
		t.Errorf("%d events, error %v", len(events), err)
	}
	check("an event", strings.Join(j.asked(controlplane.RouteHookEvents), "\n"), token, password, controlplanetest.DeveloperKey)
}

func TestNoFaultOfTheSpoolChangesAVerdict(t *testing.T) {
	t.Parallel()
	j := newJoined(t)
	starts := 0
	j.config.Remote.StartCourier = func() error { starts++; return errors.New("no more processes") }
	if v := j.decide(j.bash("ls")); !v.Allowed() || starts != 1 {
		t.Errorf("got %+v after %d starts", v, starts)
	}
	j.write(t, "a-file", "")
	j.config.StateDir = j.config.Home + "/a-file/gate"
	if v := j.decide(j.bash("ls")); !v.Allowed() || starts != 1 {
		t.Errorf("got %+v after %d starts", v, starts)
	}
}
