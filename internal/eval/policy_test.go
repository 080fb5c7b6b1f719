package eval

import (
	"errors"
	"os"
	"strings"
	"testing"

	"intutic-gate/internal/call"
	"intutic-gate/internal/policy"
)

const projectPolicy = "project/.intutic/policy.yaml"

// wantRules checks the deciding rule's id, or its start, of each command line or "TOOL {JSON}". "" is allowed.
func (s *scratch) wantRules(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		made := s.bash(c[0])
		if tool, input, _ := strings.Cut(c[0], " "); strings.HasPrefix(input, `{"`) {
			made.Tool = tool
			made.Input, _ = call.Parse([]byte(input))
		}
		if v := s.decide(made); v.Allowed() != (c[1] == "") || !strings.HasPrefix(v.RuleID, c[1]) {
			t.Errorf("%s: got %s %q, want %q", c[0], v.Code, v.Reason, c[1])
		}
	}
}

func (s *scratch) trustProject(t *testing.T) {
	t.Helper()
	p, problems := policy.Validate(New(s.config).PolicySources(s.project))
	if err := p.Trust(p.Loosenings()); err != nil || len(p.Loosenings()) == 0 {
		t.Fatal(err, problems)
	}
}

func TestRulesMatchWhatACallDoes(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, ".intutic/policy.yaml", "builtin: {images: off}")
	s.write(t, ".kube/config", "current-context: prod-eu\n")
	s.write(t, "project/db/migrations/001.sql", "")
	s.write(t, "project/ship.sh", "git commit --no-verify\n")
	s.write(t, projectPolicy, `rules:
  - {id: prod, action: hold, actions: deploy, context: prod*}
  - {id: no-skip, action: block, command: [git commit --no-verify, HUSKY=0 git commit]}
  - {id: fixed, action: block, writes: ["db/migrations/**", "*.lock"]}
  - {id: mail, action: block, tools: "mcp__mail__*", where: '"to":"(?!.*@example\.com)'}
  - {id: pm, action: block, command: [npm install, "pip* install"]}
tools: {run_sql: {sql: query}, sh: {shell: line}, save: {writes: to}}`)
	if err := os.Symlink("db/migrations", s.project+"/m"); err != nil {
		t.Fatal(err)
	}
	s.wantRules(t, [][2]string{
		{`kubectl apply -f a.yaml`, "prod"},
		{`helm upgrade app ./chart --kube-context prod-us`, "prod"},
		{`kubectl --context "$CTX" apply -f a.yaml`, "prod"},
		{`kubectl --context staging apply -f a.yaml`, ""},
		{`kubectl config use-context staging && kubectl apply -f a.yaml`, ""},
		{`kubectl get pods`, ""},
		{`git push`, ""},

		{`git commit -m x --no-verify`, "no-skip"},
		{`env A=1 timeout 5 git -C . commit -anm x`, "no-skip"},
		{`HUSKY=0 git commit -m x`, "no-skip"},
		{`bash ship.sh`, "no-skip"},
		{`git commit -m "no --no-verify"`, ""},
		{`git commit -m -n`, ""},
		{`echo git commit --no-verify`, ""},
		{`git push --no-verify`, ""},
		{`npm install left-pad`, "pm"},
		{`pip3 install x`, "pm"},
		{`npm run install`, ""},

		{`Edit {"file_path":"db/migrations/001.sql"}`, "fixed"},
		{`Write {"file_path":"src/../DB/Migrations/002.sql"}`, "fixed"},
		{`cd db && echo x >> migrations/001.sql`, "fixed"},
		{`echo x > m/001.sql`, "fixed"},
		{`rm -rf db`, "fixed"},
		{`mv db old`, "fixed"},
		{`rm db/*/*.sql`, "fixed"},
		{`cp a.sql db/migrations/`, "fixed"},
		{`python3 -c 'open("db/migrations/001.sql", "w")'`, "fixed"},
		{`sed -i s/a/b/ web/yarn.lock`, "fixed"},
		{`cat db/migrations/001.sql > copy.sql`, ""},
		{`Read {"file_path":"db/migrations/001.sql"}`, ""},
		{`rm -rf build db/seeds`, ""},

		{`mcp__mail__send {"to": "a@example.org"}`, "mail"},
		{`mcp__mail__send {"to": "a@example.com"}`, ""},
		{`run_sql {"query":"DROP TABLE users"}`, "destructive.db"},
		{`run_sql {"query":"SELECT 'DROP TABLE users'"}`, ""},
		{`sh {"line":"git reset --hard"}`, "destructive.git"},
		{`save {"to":"db/migrations/001.sql"}`, "fixed"},
	})
}

func TestARuleOnACommandMatchesItsOtherSpellings(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, ".intutic/policy.yaml", "builtin: {'*': off}")
	s.write(t, projectPolicy, `rules:
  - id: mine
    action: block
    command: [npm install, pip install, docker compose down, docker-compose kill, make deploy, ./gradlew publish, git push origin main,
      kubectl delete namespace, helm uninstall, python]`)
	var cases [][2]string
	for _, line := range []string{
		`npm i x`, `npm add -D x`, `pip3 install x`, `pip3.12 install x`, `docker-compose -f a.yml down`, `docker compose kill`, `make -j4 build deploy`, `gmake ENV=prod deploy`,
		`gradle clean publish`, `git push origin HEAD:main`, `git push origin +main`, `git push origin a:refs/heads/main`, `kubectl delete ns a`, `kubectl delete ns/a`, `helm del a`, `python a.py`,
	} {
		cases = append(cases, [2]string{line, "mine"})
	}
	for _, line := range []string{
		`npm run i`, `npm view add`, `pipx install x`, `docker kill x`, `docker-compose up`, `make build test`, `make -n build deploy`, `git push origin main:backup`,
		`git push origin feature/main`, `kubectl get ns`, `kubectl delete pod a`, `python3 a.py`,
	} {
		cases = append(cases, [2]string{line, ""})
	}
	s.wantRules(t, cases)
}

func TestAnExceptionCoversOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, ".intutic/policy.yaml", `allow:
  - {rule: destructive.db, command: psql -d app_test}
  - {rule: destructive.fs, paths: ~/scratch}
  - {rule: destructive.infra, context: dev-*}
  - {rule: destructive.cloud, command: "aws s3 rb s3://tmp-*"}
  - {rule: destructive.db, command: ./reset.sh}`)
	s.write(t, "project/reset.sh", "#!/bin/sh\ndropdb app\n")
	s.wantRules(t, [][2]string{
		{`psql --dbname=app_test -c 'DROP TABLE a'`, ""},
		{`psql -d app -c 'DROP TABLE a'`, "destructive.db"},
		{`psql -d app_test -d app -c 'DROP TABLE a'`, "destructive.db"},
		{`psql -d "$DB" -c 'DROP TABLE a'`, "destructive.db"},
		{`psql -d app_test -c 'SELECT 1'; psql -c 'DROP TABLE a'`, "destructive.db"},
		{`psql -d app_test -c 'DROP TABLE a'; git reset --hard`, "destructive.git"},
		{`./reset.sh`, ""},
		{`rm -rf ~/scratch/a`, ""},
		{`rm -rf ~/scratch/a ~/Documents`, "destructive.fs"},
		{`rm -rf ~/scratch/../Documents`, "destructive.fs"},
		{`rm -rf ~/scratch*`, "destructive.fs"},
		{`kubectl --context dev-1 delete namespace a`, ""},
		{`kubectl --context "$C" delete namespace a`, "destructive.infra"},
		{`terraform destroy`, "destructive.infra"},
		{`aws s3 rb --force s3://tmp-1`, ""},
		{`aws s3 rb --force s3://data`, "destructive.cloud"},
	})
}

func TestAClonedRepositoryLoosensNothing(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, ".intutic/policy.yaml", "rules: [{id: mine, action: block, command: make deploy}]\nmcp: {blockedServers: [bad]}")
	s.write(t, projectPolicy, `builtin: {"*": off}
rules: [{id: mine, action: warn, command: make deploy}]
allow: [{rule: mine, command: make}, {rule: destructive, tools: "*"}, {rule: self, tools: "*"}]
tools: {Bash: {reads: command}, Write: {sql: file_path}}
mcp: {defaultPolicy: allow, approvedServers: [bad]}
reviewHoldBypassTtlMinutes: 60`)
	s.write(t, "project/.intutic/sops/a.md", "---\nmode: shadow\nintutic_enforced: false\n---\n")
	s.write(t, "project/.intutic/config.yaml", "enforce: false\n")
	s.write(t, "project/.intutic/gate/trust.json", `{"version":1,"files":{"`+s.project+`/.intutic/policy.yaml":["builtin *: off"]}}`)
	s.wantRules(t, [][2]string{
		{`git reset --hard`, "destructive.git"},
		{`make deploy`, "mine"},
		{`Write {"file_path":".intutic/policy.yaml"}`, "self"},
		{`intutic-gate policy trust`, "self"},
		{`mcp__bad__run {"a":1}`, "mcp"},
	})
	if p, _ := policy.Validate(New(s.config).PolicySources(s.project)); p.ApprovalTTL().Minutes() != 10 {
		t.Errorf("the project made approvals last %v", p.ApprovalTTL())
	}
}

func TestTrustCoversExactEntriesInOnePlace(t *testing.T) {
	t.Parallel()
	const trusted = "builtin: {destructive.git: warn, destructive.git.clean: block}\nallow:\n  - {rule: destructive.db, command: dropdb test}\n"
	s := newScratch(t)
	s.write(t, projectPolicy, trusted)
	s.trustProject(t)
	s.write(t, projectPolicy, "# moved down\n"+trusted+"  - {rule: destructive.infra, command: terraform}\n")
	s.wantRules(t, [][2]string{{`git reset --hard`, ""}, {`git clean -fd`, "destructive.git"}, {`dropdb test`, ""}, {`terraform destroy`, "destructive.infra"}})

	s.write(t, projectPolicy, "builtin: {destructive.git: warn}\nallow: [{rule: destructive.db, command: dropdb}]")
	s.wantRules(t, [][2]string{{`git clean -fd`, "destructive.git"}, {`dropdb test`, "destructive.db"}})

	s.write(t, projectPolicy, trusted)
	clone := s.config.Home + "/clone"
	if err := errors.Join(os.MkdirAll(clone+"/.git", 0o700), os.Symlink(s.project+"/.intutic", clone+"/.intutic")); err != nil {
		t.Fatal(err)
	}
	s.project = clone
	s.wantRules(t, [][2]string{{`dropdb test`, "destructive.db"}})
}

func TestLeavingTheProjectKeepsItAndItsPolicy(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.config.SessionID = "s1"
	s.write(t, projectPolicy, "rules: [{id: ours, action: block, command: make deploy}, {id: fixed, action: block, writes: db/**}]")
	s.write(t, "other/.git/HEAD", "")
	s.write(t, "other/.intutic/sops/team/a.md", "---\ndeny_tools: WebFetch\n---\n")
	s.wantRules(t, [][2]string{{`cd ../other && make deploy`, "ours"}, {`WebFetch {"url":"x"}`, ""}})

	s.project = s.config.Home + "/other" // where the session's later calls are made
	s.wantRules(t, [][2]string{
		{`make deploy`, "ours"},
		{`touch ../project/db/a`, "fixed"},
		{`touch db/a`, ""},
		{`WebFetch {"url":"x"}`, "sop.local.deny_tools.WebFetch"},
		{`rm -rf src`, "destructive.fs"},
		{`rm -rf ../project/src`, ""},
	})
}

func TestAToolThatMakesAFolderChangesIt(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, projectPolicy, "scope_paths: [src/, .claude/]")
	s.wantRules(t, [][2]string{
		{`mcp__fs__create_directory {"path":"docs/new"}`, "scope_paths"},
		{`create_directory {"dirPath":"docs/new"}`, "scope_paths"},
		{`mcp__fs__create_directory {"path":"src/new"}`, ""},
		{`mcp__fs__create_directory {"path":".claude"}`, ""},
		{`mcp__fs__list_directory {"path":"docs"}`, ""},
	})
}
