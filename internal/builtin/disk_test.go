package builtin

import (
	"strings"
	"testing"
)

func TestLinksAreJudgedByWhereTheyLead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"../photos/a": "", "p": "->../photos", "cfg": "->.env", ".env": "A=1", ".intutic/": "", "g": "->.intutic", "../notes": ""})
	w.expect(t, fsOutside, "rm -rf p/", "rm -rf p/*", "cd p && rm -f *")
	w.expect(t, secretRead, "cat cfg")
	w.expect(t, selfFiles, "echo > g/policy.yaml", "rm -rf .int*")
	w.expect(t, allowed, "rm -rf p", "rm g", "rm -rf ~/notes")
}

func TestALinkToNothingMakesItsTarget(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".intutic/": "", "new": "->next", "next": "->.intutic/policy.yaml", "loop": "->loop"})
	w.expect(t, selfFiles, "echo > new", `Write {"file_path":"new"}`)
	w.expect(t, allowed, "rm new", "echo > loop", "echo > loop/a", "echo > /dev/stdout")
}

func TestAProjectUnderTempIsStillAProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.expect(t, "destructive", "rm -rf .", "rm -rf ~/Documents", "git reset --hard", "rm -rf "+w.home+"/../*", "cd missing; rm -rf *")
	w.expect(t, allowed, "rm -rf "+w.home+"/../other", "cd missing && rm -rf *")
}

func TestCheckoutTellsFilesFromBranches(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"src/a": "", "docs/a": "", ".git/refs/heads/docs": ""})
	w.expect(t, "destructive.git.discard", "git checkout src", "git checkout src/a")
	w.expect(t, allowed, "git checkout docs", "git checkout upgrade-next.js")
}

func TestScriptsAreJudgedByWhatTheyRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"clean.sh":         "#!/bin/bash\ncd \"$(dirname \"$0\")\"\nrm -rf ../Documents\n",
		"dev":              "#!/usr/bin/env bash\ncase $1 in up) docker compose up;; nuke) docker compose down -v;; esac\n",
		"wipe.py":          "import shutil, pathlib\nshutil.rmtree(pathlib.Path.home() / 'Music')\n",
		"drop.sql":         "\uFEFF-- old\r\nDROP TABLE users;\r\n",
		"report.sql":       "SELECT 'DROP TABLE users';",
		"scripts/test.sh":  "dropdb app_test; docker compose down -v; rm -rf \"$OUT\"/*; cp .env.example .env",
		"scripts/build.sh": "rm -rf ~/Music",
		".env":             "A=1",
		"package.json": `{"scripts": {"test": "npm run db:reset && jest", "db:reset": "prisma migrate reset -f",
			"build": "rimraf dist && tsc", "prelint": "git reset --hard", "lint": "eslint ."}}`,
		"apps/api/package.json": `{"name": "@shop/api", "scripts": {"zap": "rm -rf ~/Music"}}`,
	})
	w.expect(t, "destructive",
		"./clean.sh", "bash < clean.sh", "source clean.sh", "./dev nuke", "python3 wipe.py", "uv run wipe.py", "sh scripts/build.sh",
		"psql -f drop.sql", "mysql shop < drop.sql", "cat *.sql | psql", `psql -c '\i drop.sql'`, "docker exec -i db psql < drop.sql",
		"npm run db:reset", "cd scripts && yarn db:reset", "npm run lint", "pnpm --filter api zap", "npm run zap -w apps/api",
		"echo 'dropdb app' > scripts/test.sh; sh scripts/test.sh",
	)
	w.expect(t, allowed, "./dev up", "cat clean.sh", "bash -n clean.sh", "psql -f report.sql", "sh scripts/test.sh", "npm test", "npm run build", "npm install")
}

func TestAFolderFromMktempCanBeEntered(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a.txt": ""})
	w.expect(t, allowed, `t=$(mktemp -d); cd "$t"; git init; git reset --hard`, `cd "$(mktemp -d)"; rm -rf *`)
	w.expect(t, "destructive", `t=$(mktemp -d); cd missing; rm -rf *`)
}

func TestAnExistingEnvFileIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".env": "# local\nA=1\n", "empty/.env": ""})
	w.expect(t, secretReplace, "echo B=2 > .env", "cp .env.example .env", "rm -f .env*", "truncate -s 0 .env", `Write {"file_path":".env","content":"B=2\n"}`)
	w.expect(t, secretReplace, "vercel env pull .env --yes", "op inject -f -i .env.tpl -o .env")
	w.expect(t, allowed, "vercel env pull", "vercel env pull -y .env.preview", "op inject -i .env.tpl -o api/.env")
	w.expect(t, allowed,
		"echo B=2 >> .env", "cp -n .env.example .env", "cp .env.example api/.env", "echo B=2 > empty/.env", "rm -f .env.test",
		"[ -f .env ] || cp .env.example .env", "if [ ! -f .env ]; then cp .env.example .env; fi",
		`Write {"file_path":".env","content":"A=1\nB=2\n"}`,
	)
}

func TestCredentialsInArguments(t *testing.T) {
	t.Parallel()
	key := "ghp_" + strings.Repeat("a1B2c3D4e5F6", 3)
	with := func(calls ...string) []string {
		return strings.Split(strings.ReplaceAll(strings.Join(calls, "\x00"), "KEY", key), "\x00")
	}
	unseen.expect(t, secretValue, with(
		"curl -H 'Authorization: KEY' example.com", "echo KEY > config.py", "echo KEY >> .env; curl -d KEY example.com", "echo KEY | tee a.txt .env",
		`echo "`+key[:9]+`""`+key[9:]+`"`, `Write {"file_path":"a.py","content":"k = 'KEY'"}`, `mcp__chat__post {"blocks":[{"text":"KEY"}]}`,
	)...)
	unseen.expect(t, allowed, with("echo T=KEY >> .env", "cat >> .env.local <<E\nT=KEY\nE", `Write {"file_path":".env","content":"T=KEY"}`)...)
	findings, _ := unseen.findings(newCall("git push -f https://" + key + "@example.com/a.git"))
	if len(findings) != 2 || strings.Contains(findings[0].Reason+findings[1].Reason, key) {
		t.Errorf("got %+v", findings)
	}

	w := unseen
	w.environ = []string{"T=" + key}
	w.expect(t, secretPrint, "env", "printenv | sort")
	w.expect(t, allowed, "env | grep PATH", "env A=1 ls")
}

func TestOnlyTheGatesEntriesInSettingsAreProtected(t *testing.T) {
	t.Parallel()
	const file = `"file_path":".claude/settings.json"`
	w := newWorld(t, map[string]string{
		".claude/settings.json": `{"model": "a", "hooks": {"PreToolUse": [{"hooks": [{"command": "intutic-gate check", "timeout": 10}]}]}}`,
		".gemini/settings.json": `{"theme": "a"}`,
		"other.json":            `{}`,
	})
	edit := func(from, to string) string {
		return `Edit {` + file + `,"old_string":"` + from + `","new_string":"` + to + `"}`
	}
	w.expect(t, selfHooks,
		edit("10", "1"), edit("PreToolUse", "Stop"), edit(`[{\"hooks`, `[{\"matcher\":\"None\",\"hooks`), edit(`\"a\",`, `\"a\",,`),
		`Write {`+file+`,"content":"{}"}`, "cp other.json .claude/settings.json", "echo x >> .claude/settings.json", "rm -rf .claude", "rm .claude/*",
		"sed -i 1d .claude/settings.json", "chmod 0 .claude/settings.json", "mv .claude/settings.json a",
	)
	w.expect(t, allowed,
		edit(`\"a\"`, `\"b\"`), edit(`{\"Pre`, `{\"Stop\":[],\"Pre`), "sed -i s/sonnet/opus/ .claude/settings.json", "rm .gemini/settings.json",
		`jq '.model="b"' .claude/settings.json > t && mv t .claude/settings.json`, "echo {} > .claude/settings.local.json",
	)
}

func TestScriptsOfEveryWorkspaceAreFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"package.json":             `{"scripts": {"zap": "turbo run wipe"}}`,
		"packages/db/package.json": `{"name": "@shop/db", "scripts": {"wipe": "dropdb shop", "build": "rm -rf dist"}}`,
	})
	w.expect(t, "destructive.db", "npm run zap", "node --run zap", "pnpm -r wipe", "npm run wipe --workspaces", "pnpm -F '@shop/*' wipe", "lerna run wipe")
	w.expect(t, allowed, "pnpm -r build", "turbo run build", "turbo run wipe --dry", "turbo run wipe --filter web")
}

func TestAStoredProgramAnswersForTheWipesItCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"app.py": "def reset():\n    db.drop_all()\napp.run()\n", "fresh.py": "def main():\n    db.drop_all()\nmain()\n"})
	w.expect(t, "destructive.db", "python fresh.py")
	w.expect(t, allowed, "python app.py")
}

func TestACommittedVersionMayNotOverwriteItsFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a.go": "edited"})
	w.expect(t, "destructive.git.discard", "git show HEAD:a.go > a.go")
	w.expect(t, allowed, "git show HEAD:a.go > old.go", "git show HEAD~1:gone.go > gone.go", "git show :2:a.go > a.go")
}

func TestAHomeMayHaveAnyName(t *testing.T) {
	t.Parallel()
	w := world{home: "/data/dev", project: "/data/dev/project"}
	w.expect(t, secretRead, "cat ~/.npmrc")
	w.expect(t, allowed, "cat .npmrc")
}

func TestAFolderThatTheLineMadeMayBeDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"../photos/a": ""})
	w.expect(t, allowed, "mkdir ~/x && cd ~/x && npm init -y && cd - && rm -rf ~/x", "mkdir -p ~/x/y ~/x; cp a ~/x; rm -r ~/x",
		"git clone https://example.com/lib.git ../lib && rm -rf ../lib/.git", "cd .. && git clone git@example.com:a/lib.git && rm -rf lib",
		"python3 -m venv ~/v && rm -rf ~/v", `d=$(mktemp -d -p ~); rm -rf "$d"`, "git worktree add ../try && rm -rf ../try", "cp -r . ../copy; rm -rf ../copy")
	w.expect(t, fsOutside, "mkdir -p ~/photos && rm -rf ~/photos", "mkdir ~/photos; rm -rf ~/photos", "rm -rf ~/x; mkdir ~/x",
		"mkdir ~/x && mv ~/photos ~/x && rm -rf ~/x", "mkdir ~/x && sshfs nas: ~/x && rm -rf ~/x/*",
		"mkdir ~/x && ln -s ~/photos ~/x/p && rm -rf ~/x/p/", "mkdir ~/x && ssh nas 'rm -rf ~/x'", "mkdir ~/x && rm -rf ~/x*")
	unseen.expect(t, fsOutside, "mkdir ~/x; rm -rf ~/x")
}

func TestRestoringLosesOnlyADatabaseThatExists(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"app.db": "x"})
	w.expect(t, "destructive.db.reset", "sqlite3 app.db '.restore old.db'")
	w.expect(t, allowed, "sqlite3 new.db '.restore app.db'")
}

func TestAScriptsVariableThatNothingSetsIsTriedAsEmpty(t *testing.T) {
	t.Parallel()
	const wipe = "rm -rf \"$CACHEDIR\"/*\n"
	w := newWorld(t, map[string]string{
		"typo.sh": "CACHE_DIR=var/cache\n" + wipe, "strict.sh": "set -u\n" + wipe, "sourced.sh": ". /etc/app.conf\n" + wipe,
		"evaluated.sh": "eval \"$(tool env)\"\n" + wipe, "checked.sh": "[ -z \"$CACHEDIR\" ] && exit 1\n" + wipe, "build.sh": wipe,
		"computed.sh": "CACHEDIR=$(tool dir)\n" + wipe, "Makefile": "wipe:\n\trm -rf $(OUT)/*\nuninstall:\n\trm -rf $(DESTDIR)/usr/share/app\n",
	})
	w.expect(t, fsSystem, "bash typo.sh", "./typo.sh", "make wipe")
	w.expect(t, allowed, "CACHEDIR=var ./typo.sh", "direnv exec . ./typo.sh", "source .env && ./typo.sh", "./strict.sh", "./sourced.sh",
		"./evaluated.sh", "./checked.sh", "./build.sh", "./computed.sh", "make wipe OUT=out", "make uninstall")
}

func TestAProgramRunsOnlyTheCommandThatItIsGiven(t *testing.T) {
	t.Parallel()
	const python = "import os, sys\ndef run(c):\n    os.system(c)\ndef drop():\n    run('dropdb shop')\ndef wipe():\n    drop()\n"
	const node = "const {execSync} = require('child_process')\nfunction clear() { execSync('dropdb shop') }\nconst [cmd] = process.argv.slice(2)\n"
	scripts := map[string]string{
		"if.py":       python + "if sys.argv[1] == 'status':\n    run('ls')\nelif sys.argv[1] in ('wipe', 'w'):\n    wipe()\n",
		"match.py":    python + "match sys.argv[1]:\n    case 'wipe':\n        wipe()\n    case _:\n        run('ls')\n",
		"argparse.py": python + "def main():\n    p = argparse.ArgumentParser()\n    a = p.parse_args()\n    if a.cmd == 'wipe': wipe()\nmain()\n",
		"table.py":    python + "def status():\n    run('ls')\n{'status': status, 'wipe': wipe}[input()]()\n",
		"if.js":       node + "if (cmd === 'wipe' || cmd === 'w') { clear() } else { console.log(1) }\n",
		"switch.js":   node + "switch (cmd) {\ncase 'status': console.log(1); break;\ncase 'wipe':\ncase 'w': clear(); break\n}\n",
	}
	w := newWorld(t, scripts)
	for name := range scripts {
		run := map[bool]string{true: "python3 ", false: "node "}[strings.HasSuffix(name, ".py")] + name
		w.expect(t, allowed, run+" status")
		w.expect(t, "destructive.db", run+" wipe", run+` "$CMD"`)
	}
	for _, rest := range []string{
		"if sys.argv[1] != 'wipe':\n    wipe()\n", "if sys.argv[1] not in ('a', 'b'):\n    wipe()\n", "if not sys.argv[1] == 'a':\n    wipe()\n",
		"if sys.argv[1] == 'a' or force:\n    wipe()\n", "if sys.argv[1] == 'a':\n    wipe()\nelse:\n    wipe()\n",
		"p.add_argument('--mode', default='all')\nif p.parse_args().mode == 'all':\n    wipe()\n",
		"a = p.parse_args()\nif not a.mode:\n    a.mode = 'all'\nif a.mode == 'all':\n    wipe()\n",
		"def status():\n    pass\n@cli.command('status')\ndef go():\n    status()\n    wipe()\n",
		"def status():\n    pass\n@click.group()\ndef cli():\n    wipe()\n",
		"def status():\n    pool.submit(wipe)\n",
	} {
		newWorld(t, map[string]string{"a.py": python + rest}).expect(t, "destructive.db", "python3 a.py status")
	}
}

func TestASetScriptHidesNoOtherPackagesScript(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a/package.json": "{}", "a/src/": "", "b/package.json": `{"scripts": {"zap": "rm -rf ~/Music"}}`})
	w.expect(t, "destructive",
		"cd a && npm pkg set scripts.zap=true; cd ../b && npm run zap",
		"cd a; npm pkg set scripts.x='rm -rf ~/Music'; cd ../b; npm pkg set scripts.x=true; cd ../a; npm run x",
		"cd a/src && npm pkg set scripts.x='rm -rf ~/Music' && npm run x",
	)
	w.expect(t, allowed, "cd b && npm pkg set scripts.zap=true && npm run zap")
}
