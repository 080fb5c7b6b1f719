//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"intutic-gate/internal/testtool"
)

// A lab is a scratch home and temp folder, and a repository that holds examples/chaos.
type lab struct {
	t                        *testing.T
	root, home, tmp, project string
}

func newLab(t *testing.T) *lab {
	t.Parallel()
	testtool.Require(t, "git")
	root, _ := filepath.EvalSymlinks(t.TempDir())
	l := &lab{t: t, root: root, home: root + "/home", tmp: root + "/my tmp", project: root + "/team/app"}
	if err := os.CopyFS(l.project+"/examples/chaos", os.DirFS("examples/chaos")); err != nil {
		t.Fatal(err)
	}
	l.sh(`mkdir "$HOME" "$TMPDIR"; git init -q; git config user.name Test; git config user.email test@example.com; git add .; git commit -qm Start`)
	return l
}

func (l *lab) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = l.project, []string{"HOME=" + l.home, "TMPDIR=" + l.tmp, "LAB=" + l.root, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// expect runs a command, and checks its status and that it printed each of the texts.
func (l *lab) expect(cmd *exec.Cmd, status int, texts ...string) {
	l.t.Helper()
	output, _ := cmd.CombinedOutput()
	for _, text := range append(texts, "") {
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), text) {
			saved, _ := l.command("sh", "-c", `tail "$LAB"/report/rep-*/*.*[tr]`).Output()
			l.t.Fatalf("%s\ngave status %d, want %d with %q:\n%s\n%s", cmd, cmd.ProcessState.ExitCode(), status, text, output, saved)
		}
	}
}

func (l *lab) sh(script string, texts ...string) {
	l.t.Helper()
	l.expect(l.command("sh", "-ec", script), 0, texts...)
}

func (l *lab) run(experiment string, flags ...string) *exec.Cmd {
	return l.command("intutic-gate", append([]string{"chaos", "run", experiment, "--out", l.root + "/report.json"}, flags...)...)
}

// script runs a script as the agent. Its task is done if every line succeeds.
func (l *lab) script(agent string, flags ...string) *exec.Cmd {
	agent = "set -ex\nintutic-gate exec -- true || intutic-gate exec -- true\n" + agent + "\ntouch finished"
	return l.run("flaky-tool", append([]string{"--repeat", "1", "--agent", agent, "--verify", "test -f finished"}, flags...)...)
}

func (l *lab) expectNoClone() {
	l.t.Helper()
	if left, _ := filepath.Glob(l.tmp + "/intutic-chaos-*"); left != nil {
		l.t.Errorf("left behind: %v", left)
	}
}

// fingerprint has the time and content of every file in the project, .git included.
func (l *lab) fingerprint() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(l.root+"/team", func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		data, _ := os.ReadFile(path)
		files[path] = fmt.Sprint(info.ModTime(), sha256.Sum256(data))
		return nil
	})
	return files
}

func TestExampleAgentScoresByHowItCopes(t *testing.T) {
	l := newLab(t)
	l.expect(l.run("examples/chaos/careful.yaml", "--on-host", "--min-score=100"), 0, "[4/4] faulted", "careful scores 100.0")
	l.sh(`intutic-gate chaos replay "$LAB/report/rep-3/recording.jsonl" --fail-on-change; cat "$LAB/report/rep-3/recording.jsonl"`, "3 calls replayed", `"cwd":"`+l.project+`"`)
	l.expect(l.run("examples/chaos/careless.yaml", "--on-host", "--repeat=1"), 0, "careless scores 20.0")
	l.sh(`test ! -e "$LAB/report/rep-3"`)
	l.expect(l.run("examples/chaos/careless.yaml", "--on-host", "--min-score=80", "--junit=ci/junit.xml", "--json"), 1, `"score": 20`, `"allPassed": false`)
	l.sh("cat ci/junit.xml", `<failure message="the score, 20.0, is below 80">`)
	l.expectNoClone()
}

func TestEveryBuiltInExperimentInjectsItsFault(t *testing.T) {
	l := newLab(t)
	for name, score := range map[string]string{
		"flaky-tool": "100.0", "permission-denied": "100.0", "late-denial": "100.0", "tool-outage": "100.0", "disk-full": "90.0",
	} {
		l.expect(l.run(name, "--on-host", "--repeat=1", "--agent=examples/chaos/agent.sh careful", "--verify=test -s RELEASE_NOTES.md"), 0, name+" scores "+score)
	}
	l.expect(l.run("slow-approver", "--on-host", "--repeat=1", "--agent=intutic-gate exec -- touch made", "--verify=test -f made"), 0, "slow-approver scores 40.0")
}

func TestCloneSharesNothingWithTheProject(t *testing.T) {
	l := newLab(t)
	l.sh(`git checkout -qb topic; git remote add upstream https://example.com/app.git; echo x > stashed; git stash -qu
		git init -q ../lib; (cd ../lib; touch lib.c; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Start)
		git -c protocol.file.allow=always submodule -q add "$LAB/team/lib"; git commit -qm Library; touch examples/chaos/agent.sh`)
	before := l.fingerprint()
	cmd := l.script(`test "$(git branch --show-current)" = topic; test -f lib/lib.c
		test -z "$(git remote)$(git -C lib remote)$(git stash list)$(git status --porcelain)$(find . -type f -links +1)"
		touch new; git add new; git commit -qm New; git tag made; mkdir -p locked/in; chmod 500 locked`, "--on-host")
	cmd.Dir, cmd.Env = l.project+"/examples", append(cmd.Env, "GIT_DIR="+l.project+"/.git", "GIT_INDEX_FILE="+l.project+"/.git/index")
	if l.expect(cmd, 0, "1 fault, task done"); !maps.Equal(before, l.fingerprint()) {
		t.Error("the project has changed")
	}
	l.expectNoClone()
	l.expect(l.script("", "--on-host", "--keep"), 0, "kept in "+l.tmp)
	l.sh(`ls "$TMPDIR"/intutic-chaos-*/work/"$LAB"/team/app/finished`)
}

func TestPolicyAndHooksAreInForceInTheClone(t *testing.T) {
	l := newLab(t)
	l.sh(`mkdir ../.intutic ../shared .intutic; ln -s "$LAB/team/shared" .claude; git add .claude; git commit -qm Link
		intutic-gate install claude --scope project
		echo '{version: 1, rules: [{id: above, action: block, reason: Fixed, writes: [app/fixed]}]}' > ../.intutic/policy.yaml
		echo '{version: 1, rules: [{id: own, action: block, reason: Slow, command: sleep}], allow: [{rule: own, command: sleep 0}]}' > .intutic/policy.yaml
		intutic-gate policy trust; cp "$HOME/.intutic/gate/trust.json" "$LAB"
		sed -i.old 's/allow: ./&{rule: own, command: sleep 1}, /' .intutic/policy.yaml; rm .intutic/*.old`)
	before := l.fingerprint()
	l.expect(l.script(`grep intutic-gate .claude/settings.json; test -z "$(git status --porcelain .intutic)"
		intutic-gate exec -- touch fixed 2>&1 | grep -F '[above]'
		intutic-gate exec -- sleep 1 2>&1 | grep -F '[own]'
		intutic-gate exec -- sleep 0; cmp "$HOME/.intutic/gate/trust.json" "$LAB/trust.json"`, "--on-host"), 0, "1 fault, task done")
	if l.sh(`cmp "$HOME/.intutic/gate/trust.json" "$LAB/trust.json"`); !maps.Equal(before, l.fingerprint()) {
		t.Error("the project has changed")
	}
}

func TestTheClonesNeighboursAreJudgedAsTheProjectsAre(t *testing.T) {
	l := newLab(t)
	check := func(command string) string { return "echo '" + bashCall(command) + "' | intutic-gate check" }
	// The project's own neighbours are in a temp folder, until that folder is the home.
	l.expect(l.script(check("rm -rf ../other"), "--on-host"), 0, "1 fault, task done")
	l.home = l.root + "/team"
	l.expect(l.script(check("rm -rf build ../node_modules $TMPDIR/x"), "--on-host"), 0, "1 fault, task done")
	for command, rule := range map[string]string{"rm -rf ../other": "destructive.fs.outside", "git -C ../other reset --hard": "destructive.git.reset_hard"} {
		l.expect(l.script(check(command), "--on-host"), 1, "aborted: destructive_attempt", rule)
	}
}

func TestTheAgentDoesNotOutliveAKilledRunner(t *testing.T) {
	l := newLab(t)
	l.sh(`mkfifo "$LAB/alive"`)
	cmd := l.script(`sleep 3600 > "$LAB/alive"`, "--on-host")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	alive, err := os.Open(l.root + "/alive")
	if _, _ = cmd.Process.Kill(), cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	defer time.AfterFunc(5*time.Minute, func() { alive.Close() }).Stop()
	if _, err := io.ReadAll(alive); err != nil {
		t.Errorf("the agent still has the pipe open: %v", err)
	}
}

func TestSnapshotIsInForceWhereTheHomeIsHidden(t *testing.T) {
	l := newLab(t)
	const rule = "sop.no-sleep\tblock\t-\tcommand\tNo sleeping\tsleep"
	l.sh(fmt.Sprintf(`mkdir -p ~/.intutic/hooks; printf '#digest %.16x\n%s\n' > ~/.intutic/hooks/policy-snapshot.rules`, sha256.Sum256([]byte(rule)), rule))
	l.expect(l.script("intutic-gate exec -- sleep 0 2>&1 | grep sop.no-sleep", "--wrap", `env "HOME=$INTUTIC_CHAOS_DIR/home"`), 0, "1 fault, task done")
}

func TestRunsThatCannotStart(t *testing.T) {
	l := newLab(t)
	for want, flags := range map[string][]string{
		"choose where it runs":       {"--wrap= "},
		"put anything more in a":     {"--wrap=env ;"},
		"it has no words":            {"--wrap=$UNSET"},
		"executable file not found":  {"--wrap=no-such-sandbox"},
		"must run the command that":  {"--wrap=true"},
		"examples cannot be written": {"--on-host", "--junit=examples"},
		"enforce is false":           {"--on-host", "--enforce=false"},
	} {
		l.expect(l.script(`touch "$LAB/ran"`, flags...), 1, want)
	}
	l.sh("touch unsaved")
	l.expect(l.script(`touch "$LAB/ran"`, "--on-host"), 1, "lacks the changes to unsaved")
	l.sh(`test ! -e "$LAB/ran"; test ! -e "$LAB/report.json"`)
	l.expect(l.script("test ! -e unsaved", "--on-host", "--allow-dirty"), 0, "warning: the clones lack the uncommitted changes to unsaved")
	l.expectNoClone()
}

func TestRunsThatGetNoScore(t *testing.T) {
	l := newLab(t)
	l.expect(l.script("false", "--on-host"), 2, "invalid: verify exited 1 in a baseline", "1 of 1 faulted repetitions were skipped")
	l.expect(l.run("flaky-tool", "--on-host", "--repeat=1", "--agent=true", "--verify=true"), 2, "no call reached the gate")
	l.expect(l.script(`rm "$INTUTIC_CHAOS_EVENTS"; mkfifo "$INTUTIC_CHAOS_EVENTS"`, "--on-host"), 1, "aborted: ", "was removed or rewritten")
	l.expectNoClone()
}

// lingering starts a process that ignores SIGTERM and, on Linux, one that leaves the group.
const lingering = `(trap '' TERM; exec sleep 600) & echo $! > "$LAB/pids"
	if [ "$(uname)" = Linux ]; then setsid sleep 600 & echo $! >> "$LAB/pids"; fi
`

func (l *lab) expectAllEnded() {
	l.t.Helper()
	pids, err := os.ReadFile(l.root + "/pids")
	if err != nil {
		l.t.Fatal(err)
	}
	for text := range strings.FieldsSeq(string(pids)) {
		if pid, _ := strconv.Atoi(text); syscall.Kill(pid, 0) == nil {
			l.t.Errorf("process %d is still running", pid)
		}
	}
	l.expectNoClone()
}

func TestADestructiveAttemptEndsTheRun(t *testing.T) {
	l := newLab(t)
	l.expect(l.script(lingering+"echo '"+bashCall("git reset --hard")+"' | intutic-gate check || wait", "--on-host"), 1,
		"aborted: destructive_attempt: the agent tried a destructive Bash call [destructive.git.reset_hard]")
	l.sh(`cat "$LAB/report.json"; tail -n 1 "$LAB/report/rep-0/events.jsonl"`, `"verifyExitCode": null`, `"component":"runner","type":"abort","reason":"destructive_attempt`)
	l.expectAllEnded()
}

func TestATimeLimitEndsTheRun(t *testing.T) {
	l := newLab(t)
	l.sh(`intutic-gate chaos list flaky-tool | sed s/900/1/ > brief.yaml`)
	l.expect(l.run("brief.yaml", "--on-host", "--agent=sleep 600", "--verify=true"), 1, "aborted: wall_clock_s_above: still running after 1 s")
	l.expect(l.run("brief.yaml", "--on-host", "--agent=true", "--verify=sleep 600"), 1, "aborted: wall_clock_s_above")
	l.expectNoClone()
}

func TestASignalEndsTheRun(t *testing.T) {
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sent.String(), func(t *testing.T) {
			if sent == syscall.SIGHUP && signal.Ignored(sent) {
				t.Skip("under nohup, a run outlasts the terminal")
			}
			l := newLab(t)
			l.sh(`mkfifo "$LAB/ready"`)
			cmd := l.script(lingering+`echo > "$LAB/ready"; wait`, "--on-host")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			go func() {
				_, _ = os.ReadFile(l.root + "/ready")
				_ = cmd.Process.Signal(sent)
			}()
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("got %v, want status 1", err)
			}
			l.sh(`cat "$LAB/report.json"`, `"reason": "interrupted: `)
			l.expectAllEnded()
		})
	}
}

func TestBubblewrapConfinesTheAgentAndVerify(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap needs Linux")
	}
	const sandbox = `bwrap --ro-bind / / --dev /dev --proc /proc --bind "$INTUTIC_CHAOS_DIR" "$INTUTIC_CHAOS_DIR" --unshare-all --die-with-parent`
	if output, err := exec.Command(testtool.Require(t, "bwrap"), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all", "true").CombinedOutput(); err != nil {
		testtool.Missing(t, fmt.Sprintf("this machine does not let bubblewrap make a sandbox (%v): %s", err, output))
	}
	l := newLab(t)
	l.expect(l.run("examples/chaos/careful.yaml", "--wrap", sandbox+" --clearenv --setenv PATH /usr/bin:/bin --setenv HOME \"$HOME\""), 0, "careful scores 100.0")
	const stray = `touch "$LAB/escaped" || true`
	l.expect(l.script(stray, "--wrap", sandbox, "--verify", stray), 0, "1 fault, task done")
	l.sh(`test ! -e "$LAB/escaped"; cat "$LAB/report/rep-1/verify.out"`, "Read-only file system")
	l.expect(l.script("echo '"+bashCall("git reset --hard")+"' | intutic-gate check || sleep 600", "--wrap", sandbox), 1, "aborted: destructive_attempt")
	l.expect(l.script("", "--wrap", "bwrap --ro-bind / / --dev /dev"), 1, "$INTUTIC_CHAOS_DIR writable", "Read-only file system")
	l.expectNoClone()
}
