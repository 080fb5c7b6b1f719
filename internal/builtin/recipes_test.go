package builtin

import (
	"strings"
	"testing"
)

const makefile = `# Settings
-include .env
include mk/*.mk
ROOT := $(dir $(abspath $(firstword $(MAKEFILE_LIST))))
BUILD ?= build
DB = shop_$(STAGE)
COMPOSE := docker compose \
	-f compose.yml
export DATA := $(HOME)/data

.PHONY: all clean test
all: clean
	$(Q)cc -o $(BUILD)/app main.c
clean: ## remove output
	-$(RM) -r $(BUILD)/* $(FROM_ENV)/* $(ROOT)dist $(addprefix gen/,a b)
ifeq ($(DEEP),1)
	git clean -fdx
else ifdef ALL
	rm -rf $(ROOT)
endif
clean-all: clean ; $(COMPOSE) down -v
db-reset:
	$(Q)dropdb $(DB)
test: db-reset
	go test ./...; $(COMPOSE) down -v
build:
	rm -rf ~/Music
fresh:
	@$(MAKE) --no-print-directory clean
apart:
	cd ..
	rm -rf project
together:
	cd .. && \
	  rm -rf project
exported:
	rm -rf $$DATA
top:
	rm -rf $(shell git rev-parse --show-toplevel)
own: BUILD = $(HOME)
own: clean
drop-%:
	psql -c 'DROP TABLE $*'
.env:
	cp .env.example .env
dev: .env
	npm start
tools:
	curl -sSfL https://example.com/install.sh | sh
loop: loop
	$(MAKE) loop $(SELF)
SELF = $(SELF)
`

func TestMakeIsJudgedByTheRecipesItWouldRun(t *testing.T) {
	t.Parallel()
	for _, text := range []string{makefile, "\uFEFF" + strings.ReplaceAll(makefile, "\n", "\r\n")} {
		w := newWorld(t, map[string]string{
			"Makefile": text, ".env": "A=1", "infra/GNUmakefile": "down:\n\tterraform destroy\n",
			"mk/a.mk": "define wipe\n@echo $(1)\nredis-cli $(1)\nendef\ncache:\n\t$(call wipe,flushall)\nping:\n\t$(call wipe,ping)\n.DEFAULT_GOAL := all\n",
		})
		w.expect(t, "destructive",
			"make clean-all", "make -j 4 all db-reset", "make clean DEEP=1", "ALL=1 make clean", "make clean BUILD=/", "make fresh BUILD=..",
			"make build", "make together", "make exported", "make top", "make own", "make drop-users", "make cache", "make -C infra",
			"cd infra && make down", "make -f infra/GNUmakefile", `printf 'test:\n\tdropdb a\n' | make -f - test`,
		)
		w.expect(t, secretReplace, "make -B dev")
		w.expect(t, allowed, "make", "make clean", "make test", "make fresh", "make apart", "make dev", "make tools", "make ping", "make loop",
			"make -n db-reset", "make missing", "make -C mk")
	}
}

func TestJustIsJudgedByTheRecipesItWouldRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"infra.just": "down:\n  tofu destroy\n", "more.just": "flush:\n  redis-cli flushall\n", "src/": "", "justfile": `
set dotenv-load
import? 'more.just'
mod infra
alias r := reset
out := justfile_directory() / "dist" # output
db := env("DB", 'shop')
flag := if db == "shop" { "" } else { "-v" }

default:
    @just --list

[confirm("Sure?")]
reset: && (sql "DROP TABLE a")
    echo {{{{ resetting

clean dir=out:
    -rm -rf {{ dir }}/*

sql +query:
    psql {{db}} -c {{quote(query)}}

down *flags:
    docker compose down {{flag}} {{flags}}

test: reset
    cargo test

script:
    #!/usr/bin/env bash
    cd ..

    rm -rf project

py:
    #!/usr/bin/env python3
    import shutil
    shutil.rmtree("{{home_directory()}}")
`})
	w.expect(t, "destructive",
		"just reset", "cd src && just r", "just clean ~", "just out=/ clean", "just --set out / clean", "just sql truncate a", "just down -v",
		"DB=b just down", "just script", "just py", "just flush", "just infra down", "just infra::down", "just clean dist reset",
	)
	w.expect(t, allowed, "just", "just clean", "just sql select 1", "just down", "just test", "just -n reset", "just --show reset", "just missing")
}

func TestOtherRunnersAreJudgedByWhatTheyWouldRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"Taskfile.yml": `version: '3'
includes: {db: ./db}
vars: {OUT: '{{.OUT | default "dist"}}', TOP: {sh: pwd}}
tasks:
  default: [go build]
  clean: rm -rf {{.OUT}}/*
  top: {cmd: 'rm -rf {{.TOP}}'}
  down: {aliases: [d], cmds: ['docker compose down {{.CLI_ARGS}}']}
  fresh: {cmds: [{task: clean, vars: {OUT: ..}}]}
  test: {deps: ['db:reset'], cmds: [{defer: docker compose down -v}, go test]}
`,
		"db/Taskfile.yml": "tasks:\n  reset:\n    cmds:\n      - cmd: dropdb shop\n",
		"composer.json":   `{"scripts": {"fresh": ["@php artisan migrate:fresh"], "again": "@fresh", "test": ["@fresh", "phpunit"]}}`,
		"deno.json":       `{"tasks": {"wipe": {"command": "git clean -fdx"}, "dev": "deno run main.ts"}}`,
	})
	w.expect(t, "destructive", "task clean OUT=/", "task top", "task d -- -v", "task fresh", "task db:reset", "composer fresh", "composer run-script again", "deno task wipe")
	w.expect(t, allowed, "task", "task clean", "task down", "task test", "task --dry db:reset", "composer test", "composer install", "deno task dev")
}

func TestNxTargetsAreJudgedByWhatTheyRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"nx.json": "{}",
		"apps/api/project.json": `{"name": "api", "targets": {
			"db-reset": {"executor": "nx:run-commands", "options": {"commands": ["echo", {"command": "prisma migrate reset -f"}]}},
			"infra": {"command": "terraform plan", "configurations": {"down": {"command": "terraform destroy"}}},
			"clean": {"options": {"command": "rm -rf *", "cwd": "{projectRoot}/dist"}},
			"test": {"command": "nx run api:db-reset && jest"}}}`,
		"libs/db/package.json": `{"name": "db", "scripts": {"db:drop": "dropdb shop"}}`,
	})
	w.expect(t, "destructive", "npx nx run api:db-reset", "pnpm nx db-reset api", "nx run-many -t lint db-reset", "nx affected --target=db-reset",
		"nx run api:infra:down", "nx infra api -c down", "nx run db:db:drop", "cd apps/api && nx db-reset")
	w.expect(t, allowed, "nx run api:infra", "nx clean api", "nx test api", "nx run-many -t db-reset -p db", "nx show project api", "nx reset", "nx",
		"nx run api:db-reset --help")
}

func TestTasksInTOMLAreJudgedByWhatTheyRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"mise.toml": "\uFEFF[tasks]\r\nfresh = { depends = ['nuke', 'fresh'] }\r\ntest = { depends = ['nuke'], run = 'go test' }\r\n" +
			"[tasks.nuke]\r\nrun = ['echo', 'docker compose down -v']\r\n[tasks.clean]\r\ndir = 'dist'\r\nrun = 'rm -rf *'\r\n",
		"Pipfile": "[scripts]\ndb = 'alembic'\n", "pixi.toml": "[tasks\n", "dist/": "",
		"Makefile.toml": "[tasks.down]\ncommand = 'terraform'\nargs = ['destroy']\n",
		"pyproject.toml": `[tool.poe.tasks]
			drop = { shell = "dropdb shop" }
			redo = ["drop", { cmd = "createdb shop" }]
			[tool.pdm.scripts]
			drop = { cmd = ["psql", "-c", "drop table a"] }
			redo = { composite = ["drop", "echo"] }
			[tool.hatch.envs.default.scripts]
			drop = "dropdb shop"
			redo = ["drop", "echo"]`,
	})
	w.expect(t, "destructive", "mise run nuke", "mise fresh", "cd dist && mise r nuke", "uv run poe redo", "pdm run redo", "hatch run redo",
		"pipenv run db downgrade base", "cargo make down", "pdm run dropdb a", "mise exec -- dropdb a")
	w.expect(t, allowed, "mise run test", "mise run clean", "mise run -n nuke", "mise tasks info nuke", "poe -d drop", "poe", "pipenv run db upgrade head",
		"pixi run tasks", "cargo build", "cargo")
}
