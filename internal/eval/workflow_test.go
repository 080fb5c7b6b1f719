package eval

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/plans"
	"intutic-gate/internal/testtool"
	"intutic-gate/internal/workflow"
)

const testsFirst = "requires_before: action:run_tests[ok] -> action:publish\n"

func newWorkflowScratch(t *testing.T, policy string) *scratch {
	t.Helper()
	s := newScratch(t)
	s.write(t, ".intutic/policy.yaml", "builtin: {'*': off}\n"+policy)
	s.config.SessionID = "s1"
	return s
}

// decode reads a plain call, made in the project.
func (s *scratch) decode(t *testing.T, payload string) *call.Call {
	t.Helper()
	event, err := harness.Decode([]byte(payload), harness.Environment{Getenv: s.config.Getenv, Dir: func() (string, error) { return s.project, nil }})
	if err != nil {
		t.Fatal(err)
	}
	return event.Call
}

// report gives the gate a plain call with a result.
func (s *scratch) report(t *testing.T, payload string) {
	t.Helper()
	if c := s.decode(t, payload); !c.Ran || !s.decide(c).Allowed() {
		t.Errorf("%s is not taken as a report", payload)
	}
}

func (s *scratch) ran(line string, outcome call.Outcome) {
	c := s.bash(line)
	c.Ran, c.Outcome = true, outcome
	s.decide(c)
}

func (s *scratch) approvePlan(t *testing.T, text string) {
	t.Helper()
	gate := New(s.config)
	steps, err := plans.ReadSteps([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := gate.Plans().Capture(t.Context(), gate.PlanSession(s.project), steps)
	if err == nil {
		_, err = gate.Plans().Review(t.Context(), p.ID, holds.Review{Approve: true})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks each call, which is a plain call's JSON or else a command line.
func (s *scratch) expect(t *testing.T, want call.Code, calls ...string) {
	t.Helper()
	for _, text := range calls {
		c := s.bash(text)
		if strings.HasPrefix(text, `{"`) {
			c = s.decode(t, text)
		}
		if v := s.decide(c); v.Code != want {
			t.Errorf("%s\ngot %q (%s), want %q", text, v.Code, v.Reason, want)
		}
	}
}

func (s *scratch) expectReason(t *testing.T, line, part string) {
	t.Helper()
	if v := s.decide(s.bash(line)); !strings.Contains(v.Reason, part) || (part == "") != v.Allowed() {
		t.Errorf("%s\ngot %q, want a reason with %q", line, v.Reason, part)
	}
}

func TestScope(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "scope_paths: [app/, 'docs/**/*.md', 'web/[id]', go.mod, ~/notes]\n")
	for _, name := range []string{"app/a.go", "lib/a.go", "lib/b.txt", "docs/a.md"} {
		s.write(t, "project/"+name, "")
	}
	s.write(t, "project/package.json", `{"scripts": {"build": "rm -rf dist && tsc > build.log", "stamp": "date > lib/version"}}`)
	s.write(t, "project/fix.diff", "--- a/lib/a.go\n+++ b/lib/a.go\n@@ -1 +1 @@\n-a\n+b\n")
	if err := errors.Join(os.Symlink("../lib", s.project+"/app/out"), os.Symlink("../lib/new.go", s.project+"/app/dangling"), os.Symlink("app", s.project+"/in")); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "",
		`echo x > app/a.go`, `cd app && rm -rf old && mv a.go b.go`, `cp lib/a.go app/`, `cp lib/*.go app/`, `sed -i s/a/b/ app/*.go go.mod`,
		`echo x > docs/deep/er/a.md`, `touch 'web/[id]/page.tsx'`, `echo x > in/a.go`, `rm app/out`, `echo x >> ~/notes/today`,
		`make > /dev/null 2> /tmp/errors`, `rm -rf /tmp/scratch`, `echo x > /dev/stderr`, `cat lib/a.go; grep -r x lib`, `git commit -am 'rm lib/a.go'`,
		`echo x > "$OUT"`, `echo x > app/$NAME`, `echo x > docs/$NAME`, `npm run build`, `ssh host 'rm /srv/x'`, `find app -name '*.tmp' -delete`,
		`gofmt -l lib`, `gofmt -w app`, `black --check .`, `git apply --check fix.diff`, `mkdir -p app/new docs/deep lib`,
		`{"tool":"Read","input":{"file_path":"lib/a.go"}}`, `{"tool":"Write","input":{"file_path":"/tmp/a.txt"}}`,
	)
	s.expect(t, workflow.CodeOutOfScope,
		`echo x > lib/a.go`, `echo x > application`, `echo x > app/../lib/a.go`, `cd lib && touch c.go`, `rm lib/a.go`, `rm -rf docs`, `rm -rf .`,
		`mv lib/a.go app/`, `mv app/a.go lib/`, `cp app/*.go lib/`, `sed -i s/a/b/ */a.go`, `tee lib/x < app/a.go`, `echo x > docs/a.txt`,
		`echo x > app/out/a.go`, `echo x > app/dangling`, `ln -s ../lib app/l && echo x > app/l/a.go`, `echo x > lib/$NAME`, `echo x > ~/other`,
		`bash -c 'echo x > lib/a.go'`, `python3 -c 'open("lib/a.go", "w")'`, `chmod +x lib/a.go`, `git rm lib/a.go`, `git mv app/a.go lib/`,
		`git checkout -- lib/a.go`, `find . -name '*.go' -delete`, `tar xf a.tar`, `curl -o lib/x https://example.com`, `npm run stamp`,
		`git apply fix.diff`, `patch -p1 < fix.diff`, `npx prettier --write .`, `ruff format lib`, `mkdir -p lib/new`, `rmdir lib/old`,
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: lib/a.go\n*** End Patch\nEOF",
		`{"tool":"apply_patch","input":{"input":"*** Begin Patch\n*** Update File: app/a.go\n*** Move to: lib/c.go\n*** End Patch"}}`,
		`{"tool":"edit","input":{"filePath":"lib/a.go"}}`, `{"tool":"write_to_file","input":{"path":"lib/a.go"}}`,
		`{"tool":"Write","input":{"file_path":"app/`+strings.Repeat("a/../", 200)+`../lib/a.go"}}`,
	)
	v := s.decide(s.decode(t, `{"tool":"move_file","input":{"source":"./lib/a.go","destination":"app/out/x"}}`))
	if !slices.Equal(v.Scope.Paths, []string{"./lib/a.go", "app/out/x"}) || v.RuleID != "scope_paths.policy.yaml" {
		t.Errorf("got %+v", v)
	}
	s.expectReason(t, `echo x > app/out/a.go`, "through a link, to "+s.project+"/lib/a.go")
}

func TestAProjectCannotWidenAScope(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "scope_paths: [app, lib]\n")
	s.write(t, "project/.intutic/policy.yaml", "scope_paths: [app, web]\n")
	s.write(t, "project/.intutic/sops/more.md", "---\nscope_paths: /lib/parts/\nscope_paths_mode: enforce\n---\n")
	s.expect(t, "", `touch app/a lib/parts/a`)
	s.expect(t, workflow.CodeOutOfScope, `touch web/a`, `touch lib/a`)
}

func TestShadowRulesOnlyReport(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, testsFirst+"plan_approval: strict\nworkflow_mode: shadow\n")
	s.write(t, "project/.intutic/sops/team/app.md", "---\nscope_paths: app\n---\n")
	d := New(s.config).Evaluate(t.Context(), s.bash("npm publish > lib/log"), Deciding)
	var ids []string
	for _, f := range d.Advisories() {
		ids = append(ids, f.RuleID)
	}
	want := []string{"plan_approval.policy.yaml", "requires_before.action:run_tests[ok]->action:publish", "scope_paths.Local SOP: team/app.md"}
	if !d.Verdict.Allowed() || !slices.Equal(ids, want) {
		t.Errorf("got %+v with %q", d.Verdict, ids)
	}
}

func TestWhatCountsAsAPass(t *testing.T) {
	t.Parallel()
	const green, red = "Test Suites: 1 passed, 1 total\nTests:  3 passed, 3 total\n", "Tests:  1 failed, 2 passed, 3 total\n"
	const none, hidden, failed, unreported = "has had none", "hid its result", "last one failed", "no exit status"
	zero := func(output string) call.Outcome { return call.Exited(0, output) }
	silent := func(output string) call.Outcome { return call.Outcome{Output: output} }
	for _, c := range []struct {
		line    string
		outcome call.Outcome
		problem string
	}{
		{`npm test`, zero(""), ""},
		{`cd web && CI=1 timeout 60 npx vitest run 2>&1`, zero(""), ""},
		{`python3 -m pytest -q > out.txt && echo done`, zero(""), ""},
		{`set -o pipefail; go test ./... | tee out.txt`, zero(""), ""},
		{`docker compose exec app pytest`, zero(""), ""},
		{`intutic-gate exec -- make test`, zero(""), ""},
		{`node --test`, zero(""), ""},
		{`./ci.sh`, zero(""), ""},
		{`npm test 2>&1 | tail -20`, zero(green), ""},
		{`npm test | tail -n 5`, zero("Tests:  3 passed, 3 total"), ""},
		{`npm test > out.txt 2>&1; tail -20 out.txt`, zero(green), ""},
		{`npm test; git status`, zero(green), ""},
		{`npm test`, silent(green), ""},
		{`make test && echo 'exit code 0'`, silent("fine\nexit code 0\n"), ""},
		{`make test`, silent(`{"output":"fine","metadata":{"exit_code":0}}`), ""},
		{`make test`, silent("Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nfine"), ""},

		{`echo jest`, zero("jest"), none},
		{`grep -r pytest .`, zero(green), none},
		{`npm test -- --listTests`, zero(""), none},
		{`pytest --help`, zero(""), none},
		{`cargo test --no-run`, zero(""), none},
		{`mvn verify -DskipTests`, zero(""), none},
		{`echo 'exit 0' > test.sh; sh test.sh`, zero(""), none},
		{`cd /tmp/other && npm test`, zero(""), none},
		{`npm test || true`, zero(""), hidden},
		{`npm test || true`, zero(green), hidden},
		{`true || npm test`, zero(""), hidden},
		{`npm test &`, zero(green), hidden},
		{`! npm test`, zero(""), hidden},
		{`npm test; echo done`, zero("done"), hidden},
		{`npm test | tail -1`, zero("Ran all test suites."), hidden},
		{`npm test | tail -1`, zero("Tests:  3 passed, 3 total"), hidden},
		{`go test ./... | grep ^ok`, zero("ok  \ta\t0.1s"), hidden},
		{`go test ./... | head -1`, zero("ok  \ta\t0.1s"), hidden},
		{`npm test > /dev/null; cat old.txt`, zero(green), hidden},
		{`make test; echo 'Tests: 3 passed'`, zero("Tests: 3 passed"), hidden},
		{`docker run -d app pytest`, zero(""), hidden},
		{`python3 -c 'import os; os.system("pytest")'`, zero(""), hidden},
		{`./lax.sh`, zero(""), hidden},
		{`npm test | tail`, zero(red), failed},
		{`make test 2>&1 | tail`, zero("ok  \ta\t0.1s\nmake: *** [Makefile:3: test] Error 1"), failed},
		{`npm test`, call.Exited(1, green), failed},
		{`make test`, silent("Exit code: 2\nOutput:\n" + green), failed},
		{`go test -run None ./...`, zero("ok  \ta\t0.1s [no tests to run]"), "no test to run"},
		{`make test`, silent("all good"), unreported},
		{`echo 'exit code 0' && make test`, silent("exit code 0\nbroken"), unreported},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			s := newWorkflowScratch(t, testsFirst)
			s.write(t, "project/package.json", `{"scripts": {"test": "jest"}}`)
			s.write(t, "project/ci.sh", "#!/bin/sh\nset -e\npytest\necho passed\n")
			s.write(t, "project/lax.sh", "#!/bin/sh\npytest\necho passed\n")
			s.ran(c.line, c.outcome)
			s.expectReason(t, "npm publish", c.problem)
		})
	}
}

func TestOneStatusDoesNotSpeakForSeveralCommands(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, testsFirst)
	s.report(t, `{"tool":"run_commands","input":{"commands":["npm test","true"]},"result":{"exitCode":0}}`)
	s.expectReason(t, "npm publish", "hid its result")
}

func TestWhatMakesAPassStale(t *testing.T) {
	t.Parallel()
	for stale, lines := range map[bool][]string{
		true: {
			`echo x > a.go`, `cp /tmp/a.go src/cache/`, `mv a.go b.go`, `rm -r src/build`, `sed -i s/a/b/ a.go`, `gofmt -w .`, `patch -p1 < /tmp/unseen`,
			`git checkout main`, `git -C src stash`, `git reset --hard`, `git rebase main`, `python3 -c 'open("a.py", "w")'`, `npm test && echo x >> a.go`,
		},
		false: {
			`ls`, `git add -A && git commit -m x`, `git checkout -b release`, `git restore --staged a.go`, `git stash list`, `git -C /tmp/other pull`,
			`echo x > /tmp/notes`, `echo x > ~/notes`, `rm -rf dist node_modules`, `make > build.log`, `echo x >> a.go && npm test`, `grep 'git pull' README`,
		},
	} {
		for _, line := range lines {
			t.Run(line, func(t *testing.T) {
				t.Parallel()
				s := newWorkflowScratch(t, testsFirst)
				s.ran("npm test", call.Exited(0, ""))
				s.ran(line, call.Exited(0, ""))
				s.expectReason(t, "npm publish", map[bool]string{true: "files have changed"}[stale])
			})
		}
	}
}

func TestAPassIsForOneSessionOneDayAndOneCheckout(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, testsFirst)
	s.write(t, "project/nested/.git/HEAD", "")
	s.ran("npm test", call.Exited(0, ""))
	s.expect(t, "", "npm publish", "cd ../infra && npm publish", "npm publish && echo x > published")
	s.expectReason(t, "cd nested && npm publish", "has had none")
	s.expectReason(t, "echo x > a.go && npm publish", "this call first changes files (a.go)")
	if v := s.decide(s.bash("cd nested && npm publish")); v.Scope.Step != "action:run_tests" || !slices.Equal(v.Scope.Tools, []string{"action:publish"}) {
		t.Errorf("got %+v", v)
	}
	for _, shift := range []time.Duration{24 * time.Hour, -time.Hour} {
		s.config.Now = func() time.Time { return time.Now().Add(shift) }
		s.expectReason(t, "npm publish", "out of date")
	}
	s.config.Now = time.Now
	for _, s.config.SessionID = range []string{"s2", ""} {
		s.expectReason(t, "npm publish", "has had none")
		s.ran("npm test", call.Exited(0, ""))
		s.expect(t, "", "npm publish")
	}
}

func TestARunThatHasStartedReplacesAPass(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, testsFirst)
	s.ran("npm test", call.Exited(0, ""))
	s.expect(t, "", "npm test")
	s.expectReason(t, "npm publish", "never reported")

	// Edits made meanwhile stand, however they race and however often the run is reported.
	var edits sync.WaitGroup
	for i := range 8 {
		edits.Go(func() { s.ran(fmt.Sprintf("touch %d.go", i), call.Exited(0, "")) })
	}
	edits.Wait()
	for range 2 {
		c := s.bash("npm test")
		c.Ran, c.Outcome, c.UseID = true, call.Exited(0, ""), "use_1"
		s.decide(c)
		s.expectReason(t, "npm publish", "files have changed")
	}
}

func TestChangesThatNoCallShowsAreFoundOnDisk(t *testing.T) {
	t.Parallel()
	for _, withGit := range []bool{true, false} {
		s := newWorkflowScratch(t, testsFirst)
		s.write(t, "project/src/a.go", "")
		s.write(t, "project/.gitignore", "bin/\n")
		if withGit {
			command := exec.CommandContext(t.Context(), "sh", "-c", `"$0" init -q && "$0" add .`, testtool.Require(t, "git"))
			command.Dir, command.Env = s.project, []string{"HOME=" + s.config.Home}
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		// The clock stands still, and each file is stamped between the run and the question.
		start := time.Now().Add(time.Hour)
		at := func(minutes time.Duration) {
			s.config.Now = func() time.Time { return start.Add(minutes * time.Minute) }
		}
		touch := func(name string, minutes time.Duration) {
			if err := os.Chtimes(s.project+"/"+name, time.Time{}, start.Add(minutes*time.Minute)); err != nil {
				t.Fatal(err)
			}
		}
		at(0)
		s.ran("npm test", call.Exited(0, ""))
		at(2)
		s.write(t, "project/dist/app.js", "")
		touch("dist/app.js", 1)
		s.expectReason(t, "npm publish", "")
		touch("src/a.go", 1)
		s.expectReason(t, "npm publish", "files have changed since the last one (src/a.go)")
		if !withGit {
			continue
		}
		s.ran("npm test", call.Exited(0, ""))
		at(4)
		s.write(t, "project/bin/app", "")
		touch("bin/app", 3)
		s.ran("cp /tmp/app bin/app", call.Exited(0, ""))
		s.expectReason(t, "npm publish", "")
		if err := os.Remove(s.project + "/src/a.go"); err != nil {
			t.Fatal(err)
		}
		touch("src", 3)
		s.expectReason(t, "npm publish", "(src/a.go)")
	}
}

func TestWithoutARuleNoOutcomeIsKept(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "")
	s.expect(t, "", "npm test")
	s.ran("npm test", call.Exited(0, ""))
	if _, err := os.Stat(s.config.StateDir + "/tests"); err == nil {
		t.Error("a test run was stored")
	}
}

func TestBeforeApprovalASessionCanOnlyLookAndPlan(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "plan_approval: required\n")
	s.expect(t, "",
		`{"tool":"Read","input":{"file_path":"a"}}`, `{"tool":"TodoWrite"}`, `{"tool":"ExitPlanMode"}`, `intutic-gate plan show`,
		`echo '[]' | intutic-gate plan capture --session-id s1`, "intutic-gate plan capture <<'EOF'\n- tool: Edit\nEOF",
		`{"tool":"shell","input":{"command":["bash","-lc","echo '[]' | intutic-gate plan capture"]}}`,
	)
	s.expect(t, workflow.CodeNotApproved,
		`ls`, `{"tool":"Write","input":{"file_path":"a"}}`, `{"tool":"mcp__wiki__read"}`, `{"tool":"mcp_wiki_search"}`, `{"tool":"search","input":{"path":"a","content":"x"}}`,
		`intutic-gate plan show; make`, `intutic-gate plan show > a.go`, `echo "$(make)" | intutic-gate plan capture`, `intutic-gate exec -- make`,
	)
	s.approvePlan(t, `["Tidy up"]`)
	s.expect(t, "", `make`, `{"tool":"mcp__wiki__read"}`)
	s.config.Now = func() time.Time { return time.Now().Add(7 * 24 * time.Hour) }
	s.expect(t, workflow.CodeNotApproved, `make`)
	s.config.Now, s.config.SessionID = time.Now, "s2"
	s.expect(t, workflow.CodeNotApproved, `make`)
}

func TestAHarnessWithNoReadToolLooksThroughItsShellWithoutAPlan(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "plan_approval: strict\n")
	s.expectReason(t, `ls`, "with the tools that read and search")
	s.config.Harness = "codex"
	looking := []string{
		`ls -la && git status --short`, `bash -lc 'rg -n "a|b" src | head -50'`, `sed -n '1,200p' a.go`, `nl -ba a.go | sed -n '10,+5p;/^func/,/^}/p'`,
		`rg --files | sort | uniq -c`, `find . -name '*.go' -exec wc -l {} +`, `git -C src log --oneline -5 2>/dev/null`, `git branch -a`, `git branch --show-current`,
		`awk -F: 'NR>=10 || NF {print $1}' a`, `for f in *.go; do echo "$f"; cat "$f"; done`, `[ -f a ] && /bin/cat a`, `command -v go`, `git ls-files | xargs grep -n x`,
	}
	acting := []string{
		`make`, `ls > a`, `ls | tee a`, `cat $(make)`, `sed -i s/a/b/ a`, `sed -n 'w b' a`, `sed 's/a/b/e' a`, `sort -o a b`, `uniq a b`, `tree -o a`, `rg --pre ./x a`,
		`find . -fprint a`, `find . -name a -delete`, `find . -exec make \;`, `git branch new`, `git tag v1`, `git stash`, `git diff --output=a`, `git -c core.pager=make log`,
		`GIT_EXTERNAL_DIFF=make git diff`, `awk '{print > "b"}' a`, `awk 'BEGIN {system("make")}'`, `awk -f x a`, `bin/ls`, `ssh host ls`, `sudo ls`, `$CMD`, `ls | xargs make`,
	}
	s.expect(t, "", looking...)
	s.expect(t, workflow.CodeNotApproved, acting...)
	s.approvePlan(t, `[{"tool": "Bash", "command": "npm test"}]`)
	s.expect(t, "", looking...)
	s.expect(t, workflow.CodeOffPlan, acting...)
	s.config.Harness = ""
	s.expect(t, "", looking...)
}

func TestAStrictPlanBindsCommandsAndPaths(t *testing.T) {
	t.Parallel()
	s := newWorkflowScratch(t, "plan_approval: strict\n")
	s.write(t, "project/package.json", `{"scripts": {"ship": "date > stamp && npm publish", "other": "ls"}}`)
	s.approvePlan(t, `
steps:
  - {tool: edit, paths: [src/]}
  - {tool: Bash, command: npm ci && npm test}
  - {command: [git commit -m *, git push origin work, npm run ship, rm old.txt]}
  - {toolName: mcp__tracker__close}`)
	s.expect(t, "",
		`npm test`, `cd web && npm test 2>&1 | tail -5`, `bash -c 'npm ci'`, `git commit -m "Fix it"`, `git push origin work`, `npm run ship`, `rm old.txt`,
		`ls; git status`, `echo x > src/a`, `{"tool":"Edit","input":{"file_path":"src/a"}}`, `{"tool":"mcp__tracker__close"}`,
	)
	s.expect(t, workflow.CodeOffPlan,
		`npm install left-pad`, `npm test; make`, `npm test $(make)`, `git push --force origin work`, `git push origin main`, `npm run other`, `rm src/a`,
		`npm test > lib/a`, `echo x > lib/a`, `sh -c "$CODE"`, `python3 -c 'print(1)'`, `find . -exec make \;`, `sudo npm test`,
		`{"tool":"Edit","input":{"file_path":"lib/a"}}`, `{"tool":"Write","input":{"file_path":"src/a"}}`, `{"tool":"mcp__tracker__open"}`,
	)
	s.expectReason(t, `npm test; make all`, "no step for `make all`")

	// A step that names only the shell admits routine work.
	s.approvePlan(t, `[{"tool": "Bash"}]`)
	s.expect(t, "", `make`, `npm test`, `echo x > lib/a`)
	s.expect(t, workflow.CodeOffPlan, `git push`, `npm run ship`, `terraform destroy`, `{"tool":"Edit","input":{"file_path":"src/a"}}`)
	s.approvePlan(t, `[{"tool": "Bash", "actions": ["deploy"]}]`)
	s.expect(t, "", `git push`)
	s.expect(t, workflow.CodeOffPlan, `git push --force`)
}
