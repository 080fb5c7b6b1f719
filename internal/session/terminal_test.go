package session

import (
	"cmp"
	"testing"

	"intutic-gate/internal/session/sessiontest"
)

func TestTheShellsFolderIsFollowedOnlyWhereItIsCertain(t *testing.T) {
	t.Parallel()
	const lost = ""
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
		{command: "cd src; ls", output: "bash: cd: src: No such file or directory", want: lost},
		{command: "cd src 2>/dev/null; ls", want: lost},
		{command: "cd src >/dev/null 2>&1; ls", want: lost},
		{command: "make && cd out", failed: true, want: lost},
		{command: "[ -d src ] && cd src; ls", want: lost},
		{command: `cd "$(mktemp -d)/$X"`, want: lost},
		{command: "cd s*", want: lost},
		{command: "cd -", want: lost},
		{command: "popd", want: lost},
		{command: "cd 'src", want: lost},
		{command: "cd src; cat <<END", want: lost},
	} {
		shell := terminal{root: "/w", dir: "/w/app"}
		if got := shell.after(c.command, &event{Content: []byte(c.output), IsError: c.failed}); got != c.want {
			t.Errorf("after %q the folder is %q, want %q", c.command, got, cmp.Or(c.want, "unknown"))
		}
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
