package effects

import (
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/query"
)

var migrationTools = [...]tool{
	// JavaScript and TypeScript.
	{
		names: "prisma", flags: "--schema= --name|-n= --file= --url= --config=",
		harms:  []harm{{"migrate reset,db push --force-reset|--accept-data-loss", DBReset}},
		acts:   []act{{"migrate deploy|dev|reset !--create-only,db push", Migrate}},
		client: &client{when: "db execute", files: "--file"},
	},
	{names: "drizzle-kit", harms: []harm{{"push|push:* --force", DBReset}}, acts: []act{{"migrate|push|push:*", Migrate}}},
	{names: "sequelize|sequelize-cli", harms: []harm{{"db:drop|db:migrate:undo:all|db:seed:undo:all", DBReset}}, acts: []act{{"db:migrate|db:migrate:undo*", Migrate}}},
	{names: "knex|kysely", harms: []harm{{"migrate:rollback --all", DBReset}}, acts: []act{{"migrate:latest|migrate:up|migrate:down|migrate:rollback", Migrate}}},
	{
		names: "typeorm|typeorm-ts-node-*", flags: "-d|--dataSource=",
		harms: []harm{{"schema:drop", DBReset}}, acts: []act{{"migration:run|migration:revert|schema:sync", Migrate}},
		client: &client{when: "query", fromOperand: 1},
	},
	{names: "mikro-orm|mikro-orm-esm", harms: []harm{{"schema:drop|schema:fresh -r|--run,migration:fresh", DBReset}}, acts: []act{{"migration:up|migration:down", Migrate}}},
	{names: "ace|adonis", harms: []harm{{"migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate", DBReset}}, acts: []act{{"migration:run|migration:rollback", Migrate}}},
	{names: "db-migrate|graphile-migrate|payload", harms: []harm{{"reset|db:drop|migrate:fresh|migrate:reset|migrate:refresh", DBReset}}, acts: []act{{"up|down|migrate", Migrate}}},
	{names: "rw|redwood|blitz|keystone", style: argv.Ordered, does: func(r *Run) {
		if r.Args.Fits("prisma") {
			r.starts(r.Dir, "", r.Args.Operands)
		}
	}},
	{names: "wasp|encore|medusa", harms: []harm{{"db reset,db:drop", DBReset}}, acts: []act{{"db migrate-dev,db:migrate", Migrate}}},
	{names: "meteor", harms: []harm{{"reset --db", DBReset}}},

	// Ruby.
	{
		names: "rails|rake|hanami", flags: "-e|--environment=", dry: "-T|--tasks|-n,generate|g", does: runsModelCode,
		harms: []harm{{
			"... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant," +
				"db:migrate VERSION=0,db drop", DBReset,
		}},
		acts:   []act{{"... db:migrate|db:rollback|db:migrate:up|db:migrate:down|db:migrate:redo|db:prepare", Migrate}, {"test|spec|test:*", RunTests}, {"release", Publish | Release}},
		token:  "credentials:show",
		client: &client{when: "db|dbconsole $"},
	},
	{names: "sequel", flags: "-m= -M= -c= -e=", harms: []harm{{"-m -M=0", DBReset}}, acts: []act{{"-m", Migrate}}},
	{names: "gitlab-ctl|gitlab-rake", harms: []harm{{"cleanse|gitlab:setup|gitlab:db:drop_tables", DBReset}}},

	// Python.
	{
		names: "manage.py|django-admin|django-admin.py|django", flags: "--settings= --database= -c|--command=", dry: "--plan,--fake,--check", does: runsModelCode,
		harms:  []harm{{"flush|reset_db|reset_schema,migrate * zero", DBReset}},
		acts:   []act{{"migrate", Migrate}, {"test", RunTests}},
		client: &client{when: "dbshell"},
	},
	{names: "alembic", flags: "-c|--config= -x= -n= -m=", dry: "--sql", harms: []harm{{"downgrade base", DBReset}}, acts: []act{{"upgrade|downgrade", Migrate}}},
	{names: "flask|superset|quart", flags: "-A|--app=", dry: "--sql", does: runsModelCode, harms: []harm{{"db downgrade base", DBReset}}, acts: []act{{"db upgrade|downgrade", Migrate}}},
	{names: "bench|piccolo", harms: []harm{{"... drop-site|reinstall,migrations backwards --migration_id=all", DBReset}}},
	{names: "yoyo|aerich", harms: []harm{{"rollback -a|--all", DBReset}}, acts: []act{{"apply|upgrade|downgrade|rollback", Migrate}}},
	{names: "airflow", harms: []harm{{"db reset,resetdb", DBReset}}, acts: []act{{"db migrate|upgrade", Migrate}}},
	{names: "prefect|dagster|odoo|odoo-bin", harms: []harm{{"server database reset,run|asset wipe,db drop", DBReset}}},

	// PHP.
	{
		names: "artisan", flags: "--env= --database= --execute=", dry: "--pretend", does: runsModelCode,
		harms: []harm{{"... migrate:fresh|migrate:reset|migrate:refresh|db:wipe", DBReset}},
		acts:  []act{{"... migrate|migrate:rollback", Migrate}, {"test", RunTests}},
	},
	{
		names: "console|symfony|doctrine|doctrine-migrations", flags: "-e|--env=", dry: "--dump-sql",
		harms: []harm{{
			"... doctrine:database:drop|d:d:d|doctrine:schema:drop|d:s:d|orm:schema-tool:drop -f|--force," +
				"... doctrine:fixtures:load|d:f:l !--append,... doctrine:migrations:migrate|d:m:m|migrate first|0", DBReset,
		}},
		acts:   []act{{"... doctrine:migrations:migrate|d:m:m", Migrate}},
		client: &client{when: "... dbal:run-sql|doctrine:query:sql", fromOperand: 1},
	},
	{names: "phinx|cake", flags: "-t|--target= -e= -c=", harms: []harm{{"... rollback -t=0", DBReset}}, acts: []act{{"... migrate|rollback", Migrate}}},
	{names: "yii|spark", harms: []harm{{"migrate/fresh|migrate:refresh,migrate/down all", DBReset}}, acts: []act{{"migrate|migrate/up", Migrate}}},
	{names: "magento", harms: []harm{{"setup:uninstall,setup:install --cleanup-database", DBReset}}},
	{names: "wp", harms: []harm{{"db drop|reset|clean,site empty", DBReset}}, client: &client{when: "db query", fromOperand: 1, dialect: query.MySQL}},
	{names: "drush", harms: []harm{{"sql:drop|sql-drop|site:install|site-install|si|sql:create", DBReset}}, client: &client{when: "sql:query|sql-query|sqlq", fromOperand: 1, dialect: query.MySQL}},

	// Elixir, Go and Rust. The JVM's and .NET's are with their build tools.
	{
		names: "mix", flags: "-e|--eval=", does: runsModelCode, harms: []harm{{"... ecto.drop*|ecto.reset*|ash.reset*|ash.tear_down*|ash_postgres.drop*,... ecto.rollback* --all", DBReset}},
		acts: []act{{"... ecto.migrate|ecto.rollback", Migrate}, {"test", RunTests}, {"hex.publish", Publish}},
	},
	{
		names: "migrate", style: argv.SingleDash, flags: "-path= -database= -source=",
		harms: []harm{{"drop,down $,down -all", DBReset}}, acts: []act{{"up|down|goto", Migrate}},
	},
	{names: "goose", style: argv.SingleDash, flags: "-dir= -table=", dry: "... create", harms: []harm{{"... reset,... down-to 0", DBReset}}, acts: []act{{"... up|down|up-to|down-to|redo", Migrate}}},
	{names: "tern", flags: "-d|--destination=", harms: []harm{{"migrate -d=0", DBReset}}, acts: []act{{"migrate", Migrate}}},
	{names: "sql-migrate", style: argv.SingleDash, flags: "-limit=", harms: []harm{{"down -limit=0", DBReset}}, acts: []act{{"up|down|redo", Migrate}}},
	{names: "dbmate|soda|buffalo", flags: "-u|--url= -e|--env= -d=", harms: []harm{{"drop|reset,pop|db drop|reset", DBReset}}, acts: []act{{"up|migrate|down|rollback", Migrate}}},
	{
		names: "atlas", flags: "-u|--url= --env= --to= --dir=",
		harms: []harm{{"schema clean", DBReset}, {"clusters|cluster|projects|deployments delete", CloudDelete}}, acts: []act{{"migrate|schema apply", Migrate}},
	},
	{names: "diesel|sqlx|cargo-sqlx", flags: "-D|--database-url=", harms: []harm{{"database|db reset|drop,migration revert|redo -a|--all", DBReset}}, acts: []act{{"migration|migrate run|revert|redo", Migrate}}},
	{names: "loco|lucky|amber", harms: []harm{{"db reset|truncate|drop,db.drop|db.reset|db.rollback_all", DBReset}}, acts: []act{{"db migrate,db.migrate", Migrate}}},
	{names: "sea-orm-cli", harms: []harm{{"migrate fresh|refresh|reset", DBReset}}, acts: []act{{"migrate $,migrate up|down", Migrate}}},

	// Tools for any language.
	{names: "flyway", style: argv.SingleDash, harms: []harm{{"... clean", DBReset}}, acts: []act{{"... migrate|undo", Migrate}}},
	{names: "liquibase", harms: []harm{{"drop-all|dropAll", DBReset}}, acts: []act{{"update|rollback|rollback-count|update-count", Migrate}}},
	{names: "sqitch", flags: "--to|--to-change=", harms: []harm{{"revert !--to", DBReset}}, acts: []act{{"deploy|revert", Migrate}}},
	{names: "hasura", flags: "--down= --database-name=", harms: []harm{{"migrate apply --down=all", DBReset}}, acts: []act{{"migrate apply", Migrate}}},
	{names: "edgedb|gel", harms: []harm{{"database|branch wipe|drop,instance destroy", DBReset}}, acts: []act{{"migrate,migration apply", Migrate}}},
	{
		names: "supabase", flags: "--db-url= --project-ref= --workdir= -f|--file=",
		harms:  []harm{{"db reset,stop --no-backup", DBReset}, {"projects|branches delete", CloudDelete}, {"storage rm -r|--recursive", CloudStorage}},
		acts:   []act{{"db push,migration up", Migrate}, {"functions deploy", Deploy}},
		token:  "projects api-keys",
		client: &client{when: "db query", files: "-f", fromOperand: 1, dialect: query.Postgres},
	},
}

// runsModelCode reads the one-liners that Rails, Django and Laravel run against their models.
func runsModelCode(r *Run) {
	rest, runs := r.Args.MatchAny("runner|r|console|c|shell|shell_plus|tinker|run|eval")
	if !runs || !r.a.affords(r.Stdin) {
		return
	}
	code := strings.Join(append(r.Args.Values("-c|--execute|--eval"), rest.Operand(0), r.Stdin), "\n")
	for statement := range strings.FieldsFuncSeq(code, func(c rune) bool { return c == ';' || c == '\n' }) {
		const emptiesModel = "*.delete_all*|*.destroy_all*|*.objects.all().delete()*|*::truncate()*|*->truncate()*|*::query()->delete()*|*Schema::drop*|" +
			"*.drop_all(*|*.drop_table*|*.truncate_tables*|*.truncate(:*|*.truncate(\"*|*DB::table(*)->delete()*"
		if argv.OneOf(emptiesModel, statement) && !argv.OneOf("*where*|*Where*|*from(*|*delete_all(query*|*filter(*|*find*|*limit(*|*puts *|*print(*", statement) {
			r.harmsAt(DBEmpty, "", "a delete of every record")
		}
		for _, opening := range [...]string{`execute("`, `execute('`, `statement("`, `statement('`} {
			if _, sql, found := strings.Cut(statement, opening); found {
				sql, _, _ = strings.Cut(sql, opening[len(opening)-1:]+")")
				r.sql(sql, anyDialect, "")
			}
		}
	}
}
