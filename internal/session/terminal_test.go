package session

import (
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/session/sessiontest"
)

func TestTheShellIsFollowedToEachFolderThatItMayBeIn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command, output string
		failed          bool
		want            string
	}{
		{command: "cd src", want: "/w/app/src"},
		{command: "mkdir out && cd out && make 2>&1", want: "/w/app/out"},
		{command: "cd .. && npm test", failed: true, want: "/w"},
		{command: "cd", want: "/home/sandbox"},
		{command: "pushd /etc >/dev/null", want: "/etc"},
		{command: "(cd src && make)", failed: true, want: "/w/app"},
		{command: "bash -c 'cd src'; echo abcd 2>/dev/null", want: "/w/app"},
		{command: "cd src; ls", output: "bash: cd: src: No such file or directory", want: "/w/app"},
		{command: "cd src; ls -R", output: "./etcd: conf", want: "/w/app/src"},
		{command: "cd src 2>/dev/null; ls", want: "/w/app /w/app/src"},
		{command: "cd src >/dev/null 2>&1; ls", want: "/w/app /w/app/src"},
		{command: "make && cd out", failed: true, want: "/w/app /w/app/out"},
		{command: "cd /etc && make && cd /w/app", failed: true, want: "/etc /w/app"},
		{command: "cd /etc && make && cd /w/app", want: "/w/app"},
		{command: "[ -d src ] && cd src; ls", want: "/w/app /w/app/src"},
		{command: `cd "$X"`, want: "/w"},
		{command: "cd s*", want: "/w"},
		{command: "cd -", want: "/w"},
		{command: "popd", want: "/w /w/app"},
		{command: "cd 'src", want: "/w /w/app"},
		{command: "cd src; cat <<END", want: "/w /w/app"},
	} {
		shell := terminal{root: "/w"}
		dirs := shell.after(c.command, "/w/app", &event{Content: []byte(c.output), IsError: c.failed})
		if got := strings.Join(slices.Sorted(slices.Values(dirs)), " "); got != c.want {
			t.Errorf("after %q the folders are %q, want %q", c.command, got, c.want)
		}
	}
}

func TestAMoveThatIsInDoubtStillCounts(t *testing.T) {
	t.Parallel()
	const wipe = `"name":"bash","input":{"command":"rm -rf postgresql"}`
	for name, thread := range map[string]string{"in the same turn": "", "in a subagent": `,"session_thread_id":"sthr_1"`} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, sessiontest.Options{})
			before := r.session.Pause(toolUse, wipe+thread)
			r.session.Pause(toolUse, `"name":"bash","input":{"command":"cd /var/lib"}`+thread)
			after := r.session.Pause(toolUse, wipe+thread)
			r.poll()
			r.expect(before, "allow")
			r.expect(after, "/var/lib/postgresql")
		})
	}
	r := newRig(t, sessiontest.Options{})
	for _, c := range [][2]string{
		{"cd /var/lib && ls 2>/dev/null", "allow"}, {"rm -rf postgresql", "deny"}, {"rm -rf /workspace/build", "allow"},
		{"cd /workspace", "allow"}, {"rm -rf postgresql", "allow"},
		{"cd build 2>/dev/null", "allow"}, {"rm -rf *", "deny"},
	} {
		id := r.session.Bash(c[0])
		r.poll()
		r.expect(id, c[1])
	}
}

func TestACallIsJudgedWhereTheShellWasLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, sessiontest.Options{})
	// Each poll is a new process's, so the folder comes from the history.
	run := func(fields, want string) {
		t.Helper()
		id := r.session.Pause(toolUse, `"name":"bash",`+fields)
		r.poll()
		r.expect(id, want)
	}
	bash := func(command, want string) { t.Helper(); run(`"input":{"command":"`+command+`"}`, want) }
	bash("cd build", "allow")
	bash("rm -rf *", "allow")
	run(`"input":{"command":"rm -rf *"},"session_thread_id":"sthr_1"`, "deny")
	bash("cd /etc", "allow")
	bash("rm -rf nginx", "deny")
	bash("cd /tmp && rm -rf /", "deny")
	bash("rm -rf nginx", "deny")
	run(`"input":{"command":"rm -rf nginx","restart":true}`, "allow")
	bash("rm -rf nginx", "allow")
	bash("rm -rf *", "deny")
}
