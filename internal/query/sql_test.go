package query

import (
	"slices"
	"strings"
	"testing"
)

func firstLoss(found []Statement) Loss {
	for _, s := range found {
		if s.Loss != None {
			return s.Loss
		}
	}
	return None
}

var sqlCases = []struct {
	dialect Dialect
	text    string
	want    Loss
}{
	// Dropping and truncating.
	{Postgres, `DROP/**/TABLE coupons`, Drop},
	{Postgres, "\uFEFFdrop schema public cascade;\r\n", Drop},
	{Postgres, `DROP DATABASE IF EXISTS "shop" WITH (FORCE)`, Drop},
	{Postgres, `DROP OWNED BY app`, Drop},
	{Postgres, "DROP TABLE \U00100001", Drop},
	{Postgres, `DROP INDEX i; DROP VIEW v; DROP MATERIALIZED VIEW m; DROP FUNCTION f(); DROP TRIGGER t ON x; DROP USER u`, None},
	{Postgres, `ALTER TABLE t DROP COLUMN c`, Drop},
	{Postgres, `ALTER TABLE ONLY s.t ADD a int, DROP IF EXISTS c`, Drop},
	{Postgres, `ALTER TABLE t DROP CONSTRAINT c, ALTER COLUMN a DROP DEFAULT, ALTER b DROP NOT NULL`, None},
	{Postgres, `ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u (id) ON DELETE CASCADE ON UPDATE SET NULL`, None},
	{Postgres, `ALTER PUBLICATION p DROP TABLE t`, None},
	{Generic, `ALTER PUBLICATION p DROP TABLE t`, None},
	{Postgres, `truncate a, b restart identity`, Truncate},
	{MySQL, `SELECT TRUNCATE(price, 2), (TRUNCATE(a, 1)) FROM products`, None},
	{MySQL, `ALTER TABLE t TRUNCATE PARTITION p0`, Truncate},
	{MySQL, `ALTER TABLE t DROP PRIMARY KEY, DROP INDEX i, DROP FOREIGN KEY f`, None},
	{MySQL, `CREATE OR REPLACE TABLE t (a int)`, Drop},
	{Oracle, `DROP USER shop CASCADE;`, Drop},
	{CQL, "// it's old\nDROP KEYSPACE shop;", Drop},
	{ClickHouse, `ALTER TABLE t ON CLUSTER c DROP PARTITION 202401`, Drop},
	{ClickHouse, `ALTER TABLE t DELETE WHERE 1`, DeleteAll},
	{ClickHouse, `ALTER TABLE t DELETE WHERE id = 4`, None},
	{ClickHouse, `ALTER TABLE t UPDATE a = 1 WHERE 1 = 1`, UpdateAll},

	// Scratch tables.
	{Postgres, `CREATE TEMP TABLE t (a int) ON COMMIT DROP; DELETE FROM t; TRUNCATE t; DROP TABLE T`, None},
	{Postgres, `CREATE TABLE t (a int); DROP TABLE t, users`, Drop},
	{Postgres, `CREATE TABLE IF NOT EXISTS t (a int); DROP TABLE t`, Drop},
	{Postgres, `DROP TABLE IF EXISTS t; CREATE TABLE t (a int)`, Drop},
	{Postgres, `CREATE TEMP TABLE users (a int); DROP TABLE users; DROP TABLE users`, Drop},
	{Postgres, "CREATE TABLE t (a int);\n\\c prod\nDROP TABLE t", Drop},
	{Postgres, `CREATE TABLE t (); ALTER TABLE t RENAME TO u; ALTER TABLE users RENAME TO t; DROP TABLE t`, Drop},
	{MySQL, `DROP TEMPORARY TABLE t`, None},
	{SQLServer, `DROP TABLE #t DELETE FROM @rows`, None},

	// Filters.
	{SQLite, `DELETE FROM users;`, DeleteAll},
	{SQLite, `DELETE FROM 'users'`, DeleteAll},
	{Postgres, `DELETE FROM :"table"`, DeleteAll},
	{Postgres, `DELETE FROM users RETURNING *`, DeleteAll},
	{Postgres, `DELETE FROM users -- WHERE id = 1`, DeleteAll},
	{Postgres, `DELETE FROM users; WHERE id = 1`, DeleteAll},
	{Postgres, `DELETE FROM users WHERE true RETURNING id`, DeleteAll},
	{Postgres, `DELETE FROM users WHERE id = 1 OR (1=1 AND 'a'='a')`, DeleteAll},
	{Postgres, `DELETE FROM users u WHERE u.id = u.id`, DeleteAll},
	{Postgres, `DELETE FROM users WHERE NOT (2 < 1)`, DeleteAll},
	{Postgres, `DELETE FROM users WHERE name LIKE '%'`, DeleteAll},
	{Postgres, `DELETE FROM users WHERE 1=1 AND id = 4`, None},
	{Postgres, `DELETE FROM users WHERE (1=1 OR a) AND id = 4`, None},
	{Postgres, `DELETE FROM users WHERE 1=0`, None},
	{Postgres, `DELETE FROM users WHERE id BETWEEN 1 AND 5`, None},
	{Postgres, `DELETE FROM users WHERE id IN (SELECT id FROM old WHERE 1=1)`, None},
	{Postgres, `DELETE FROM users WHERE (SELECT 1 FROM old o WHERE o.id = users.id)`, None},
	{Postgres, "DELETE FROM users WHERE \U00100000", None},
	{Postgres, `UPDATE t SET a = (SELECT b FROM u WHERE u.id = t.id)`, UpdateAll},
	{Postgres, `UPDATE t SET a = CASE WHEN b THEN 1 ELSE 2 END WHERE id = 1`, None},
	{Postgres, `UPDATE t SET note = 'where id = 1'`, UpdateAll},
	{Postgres, `UPDATE t SET a = b #> '{x}' WHERE id = 1`, None},
	{MySQL, `DELETE FROM t ORDER BY id LIMIT 10`, None},
	{MySQL, `DELETE a FROM a JOIN b USING (id)`, None},
	{MySQL, `UPDATE a JOIN b ON a.id = b.id SET a.x = b.x`, None},
	{SQLServer, `DELETE TOP (10) FROM t`, None},
	{SQLServer, `WITH old AS (SELECT * FROM t WHERE a < 4) DELETE FROM old`, None},
	{Oracle, `DELETE users`, DeleteAll},

	// Verbs inside other statements.
	{Postgres, `WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone WHERE a = 1`, DeleteAll},
	{Postgres, `WITH x AS (SELECT 1 WHERE a) UPDATE t SET a = 1`, UpdateAll},
	{Postgres, `EXPLAIN ANALYZE DELETE FROM t`, DeleteAll},
	{Postgres, `EXPLAIN (BUFFERS, ANALYZE) UPDATE t SET a = 1`, UpdateAll},
	{Postgres, `EXPLAIN DELETE FROM t; EXPLAIN (ANALYZE false) DELETE FROM t`, None},
	{Postgres, `SELECT a AS delete FROM t FOR UPDATE`, None},
	{Postgres, `INSERT INTO t VALUES (1), (2) ON CONFLICT (a) DO UPDATE SET a = 1`, None},
	{Postgres, `GRANT SELECT, DELETE, TRUNCATE ON t TO app; REVOKE UPDATE (a) ON t FROM app`, None},
	{Postgres, `CREATE POLICY p ON t FOR DELETE USING (true)`, None},
	{Postgres, `MERGE INTO t USING u ON a = b WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN UPDATE SET a = 1`, None},
	{MySQL, `INSERT INTO t (a) VALUES (1) ON DUPLICATE KEY UPDATE a = VALUES(a)`, None},
	{CQL, `BEGIN BATCH DELETE FROM t WHERE a = 1; APPLY BATCH; TRUNCATE t`, Truncate},

	// Strings and comments.
	{Postgres, `SELECT 'it''s; DROP TABLE t', "a; DROP TABLE t", $x$ $$; DROP TABLE t $x$`, None},
	{Postgres, `SELECT 'a\'; DROP TABLE t; --'`, Drop},
	{Postgres, `SELECT E'a\'; DROP TABLE t; --'`, None},
	{Postgres, `/* /* */ ; DROP TABLE t; */ SELECT 1`, None},
	{Postgres, "COPY t FROM stdin;\n1\tit's\n;DROP TABLE t\n\\.\nTRUNCATE u;", Truncate},
	{Postgres, "COPY t FROM stdin;\nDROP TABLE t;", Drop},
	{MySQL, `SELECT 'a\'; DROP TABLE t; --'`, None},
	{MySQL, "# it's old\nDROP TABLE `t`", Drop},
	{MySQL, `/* /* */ DROP TABLE t`, Drop},
	{MySQL, `/*!40000 DROP DATABASE IF EXISTS shop*/;`, Drop},
	{MySQL, `SELECT 1--1; DROP TABLE t`, Drop},
	{SQLServer, `SELECT [a; DROP TABLE t] FROM u`, None},
	{Oracle, `SELECT q'[it's; DROP TABLE t]' FROM dual`, None},
	{Generic, `SELECT 'it\'s'; DROP TABLE t`, Drop},
	{Generic, `SELECT 'c:\'; DROP TABLE t`, Drop},

	// Statements that end without a semicolon.
	{SQLServer, "DELETE FROM a\nSELECT * FROM b WHERE id = 1", DeleteAll},
	{SQLServer, `IF OBJECT_ID('t') IS NOT NULL DROP TABLE t`, Drop},
	{SQLServer, "SET NOCOUNT ON\nDELETE t", DeleteAll},
	{SQLServer, `INSERT INTO t VALUES (1), (2) TRUNCATE TABLE u`, Truncate},
	{SQLServer, `ALTER TABLE t DROP COLUMN c`, Drop},
	{SQLServer, `ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE NO ACTION ON UPDATE SET NULL`, None},
	{SQLServer, `UPDATE STATISTICS t SET NOCOUNT ON`, None},
	{Postgres, "\\echo it's time\nDROP TABLE t", Drop},
	{Postgres, "SELECT 1 \\g\nDROP TABLE t", Drop},
	{Postgres, `\x \\ DROP TABLE t`, Drop},
	{Postgres, `\echo DROP TABLE t`, None},
	{MySQL, "use shop\nDROP TABLE t", Drop},
	{MySQL, `SELECT 1\G DROP TABLE t`, Drop},
	{SQLite, ".mode csv\nDELETE FROM t", DeleteAll},
	{Oracle, "SET ECHO ON\nPROMPT it's time\nDROP TABLE t;", Drop},
	{Oracle, "UPDATE t\nSET a = 1\n/\n", UpdateAll},

	// Code that runs now, and code that is only defined.
	{Postgres, `DO $$ BEGIN IF x THEN DELETE FROM t; END IF; END $$`, DeleteAll},
	{Postgres, `DO $$ DECLARE r record; BEGIN FOR r IN (SELECT 1) LOOP EXECUTE 'DROP TABLE ' || quote_ident(r.n); END LOOP; END $$`, Drop},
	{Postgres, `DO $$ BEGIN EXECUTE format('TRUNCATE %I', t); END $$`, Truncate},
	{Postgres, `DO $$ BEGIN EXECUTE 'DELETE FROM ' || quote_ident(t) || ' WHERE id = 1'; RAISE NOTICE 'DROP TABLE t'; END $$`, None},
	{Postgres, `DO $$ DECLARE q text := 'DROP TABLE t'; BEGIN EXECUTE q; END $$`, Drop},
	{Postgres, `SELECT 'DROP TABLE ' || tablename FROM pg_tables \gexec`, Drop},
	{Postgres, `SELECT 'DROP TABLE ' || tablename FROM pg_tables`, None},
	{Postgres, `CREATE OR REPLACE FUNCTION f() RETURNS void AS $$ DELETE FROM t; $$ LANGUAGE sql`, None},
	{Postgres, `CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1; DELETE FROM t; END; TRUNCATE u`, Truncate},
	{Postgres, `CREATE TRIGGER g AFTER DELETE OR TRUNCATE ON t EXECUTE FUNCTION f(); DROP TABLE u`, Drop},
	{Postgres, `CREATE TABLE event (a int); DROP TABLE u`, Drop},
	{SQLite, `CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE WHEN a THEN 1 END; DELETE FROM u; END; UPDATE t SET a = 1`, UpdateAll},
	{MySQL, "DELIMITER $$\nCREATE DEFINER=`a`@`b` PROCEDURE p() BEGIN SELECT 1; DELETE FROM t; END$$\nDELIMITER ;\nTRUNCATE u;", Truncate},
	{MySQL, "DELIMITER ;;\n/*!50003 CREATE*/ /*!50003 TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN SET @a=1; DELETE FROM u; END */;;\nDELIMITER ;\n", None},
	{MySQL, `SET @q = CONCAT('DROP TABLE ', @t); PREPARE s FROM @q; EXECUTE s`, Drop},
	{SQLServer, "CREATE PROCEDURE p AS SELECT 1; DELETE FROM t;\r\nGO\r\nTRUNCATE TABLE u", Truncate},
	{SQLServer, `EXEC('DROP TABLE ' + @t)`, Drop},
	{SQLServer, `EXEC sp_MSforeachtable 'DELETE FROM ?'`, DeleteAll},
	{SQLServer, `DECLARE @q nvarchar(max) = N''; SELECT @q += 'DROP TABLE ' + name + ';' FROM sys.tables; EXEC sp_executesql @q`, Drop},
	{SQLServer, `EXEC log_event 'DROP TABLE t'`, None},
	{Oracle, "BEGIN EXECUTE IMMEDIATE 'DROP TABLE t'; END;\n/", Drop},
	{Oracle, "CREATE PROCEDURE p IS n number; BEGIN DELETE FROM t; END;\n/\n", None},
	{Postgres, `DO $a$DO $b$DO $c$DO $d$DO $e$DO $f$DO $g$DO $h$DO $i$SELECT 1`, Drop},

	// Rolling back.
	{Postgres, `BEGIN; DROP TABLE t; DELETE FROM u; ROLLBACK`, None},
	{Postgres, `BEGIN; DELETE FROM t; COMMIT; ROLLBACK`, DeleteAll},
	{Postgres, `BEGIN; DELETE FROM t; END; ROLLBACK`, DeleteAll},
	{Postgres, `BEGIN; DELETE FROM t`, DeleteAll},
	{Postgres, `DELETE FROM t; ROLLBACK`, DeleteAll},
	{Postgres, `DELETE FROM t; BEGIN; ROLLBACK`, DeleteAll},
	{Postgres, `BEGIN; DELETE FROM t; SAVEPOINT s; ROLLBACK TO s; COMMIT`, DeleteAll},
	{Postgres, `BEGIN; SAVEPOINT s; DELETE FROM t; ROLLBACK TO SAVEPOINT s; COMMIT`, None},
	{Postgres, "BEGIN; DELETE FROM t;\n\\if :dry\nROLLBACK;\n\\endif\nCOMMIT;", DeleteAll},
	{MySQL, `START TRANSACTION; DELETE FROM t; ROLLBACK`, None},
	{MySQL, `START TRANSACTION; TRUNCATE t; ROLLBACK`, Truncate},
	{MySQL, `START TRANSACTION; DELETE FROM t; CREATE TABLE u (a int); ROLLBACK`, DeleteAll},
	{SQLServer, `BEGIN TRAN DROP TABLE IF EXISTS t ROLLBACK TRAN`, None},
	{SQLServer, `BEGIN TRAN DELETE FROM t IF @@ERROR <> 0 ROLLBACK ELSE COMMIT`, DeleteAll},
	{ClickHouse, `BEGIN TRANSACTION; TRUNCATE t; ROLLBACK`, Truncate},
}

func TestSQLFindsLosses(t *testing.T) {
	t.Parallel()
	for _, c := range sqlCases {
		if got := SQL(c.text, c.dialect); firstLoss(got) != c.want {
			t.Errorf("dialect %d: %q gives %+v, want %v", c.dialect, c.text, got, c.want)
		}
	}
}

func TestSQLReportsWritesEscapesAndFiles(t *testing.T) {
	t.Parallel()
	shell := func(s string) []Statement { return []Statement{{Summary: "shell escape", Shell: s}} }
	file := func(s string) []Statement { return []Statement{{Summary: "included file", Include: s}} }
	write := func(l Loss, s string) []Statement { return []Statement{{Loss: l, Writes: true, Summary: s}} }
	for _, c := range []struct {
		dialect Dialect
		text    string
		want    []Statement
	}{
		{Postgres, `SELECT replace(a, 'x', ''), comment FROM t; SHOW ALL; \dt`, nil},
		{Postgres, `drop table if exists public.coupons`, write(Drop, "DROP TABLE public.coupons")},
		{Postgres, `INSERT INTO t VALUES ('private')`, write(None, "INSERT t")},
		{Postgres, `DELETE FROM t WHERE a = 'private'`, write(None, "DELETE FROM t")},
		{Postgres, `ALTER TABLE t DROP c`, write(Drop, "ALTER TABLE t DROP COLUMN")},
		{Postgres, "DROP TABLE \"a\x1b[2J\"", write(Drop, "DROP TABLE")},
		{SQLServer, `EXEC('DROP TABLE private')`, write(Drop, "DROP TABLE")},
		{Postgres, "\\! rm -rf data; ls\r\n", shell("rm -rf data; ls")},
		{Postgres, "\\set a `cat .env`", shell("cat .env")},
		{Postgres, `SELECT 1 \g | sh`, shell("sh")},
		{Postgres, `\copy t to program 'gzip > t.gz'`, shell("gzip > t.gz")},
		{Postgres, `COPY t TO PROGRAM 'gzip'`, shell("gzip")},
		{Postgres, `\ir 'my file.sql'`, file("my file.sql")},
		{MySQL, `system rm -rf data`, shell("rm -rf data")},
		{MySQL, `SELECT 1; source reset.sql;`, file("reset.sql")},
		{MySQL, "SELECT a,\nsource FROM t", nil},
		{SQLite, `.shell rm -rf data`, shell("rm -rf data")},
		{SQLite, `.read reset.sql`, file("reset.sql")},
		{SQLServer, `:r reset.sql`, file("reset.sql")},
		{SQLServer, `EXEC master..xp_cmdshell 'del data'`, shell("del data")},
		{Oracle, `@reset.sql now`, file("reset.sql")},
		{CQL, `SOURCE 'reset.cql';`, file("reset.cql")},
	} {
		if got := SQL(c.text, c.dialect); !slices.Equal(got, c.want) {
			t.Errorf("%q gives %+v, want %+v", c.text, got, c.want)
		}
	}
}

func TestDeepBracketsAreStillRead(t *testing.T) {
	t.Parallel()
	text := "DELETE FROM t WHERE " + strings.Repeat("(", 100_000) + "1=1" + strings.Repeat(")", 100_000)
	if got := firstLoss(SQL(text, Postgres)); got != DeleteAll {
		t.Errorf("got %v, want %v", got, DeleteAll)
	}
}

func checkStatements(t *testing.T, found []Statement) {
	t.Helper()
	for _, s := range found {
		if s.Summary == "" || s.Loss != None && !s.Writes || !s.Writes && s.Shell == "" && s.Include == "" {
			t.Errorf("incomplete statement %+v", s)
		}
	}
}

func FuzzSQL(f *testing.F) {
	for _, c := range sqlCases {
		f.Add(c.text, uint8(c.dialect))
	}
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		d := Dialect(n) % (CQL + 1)
		checkStatements(t, SQL(text, d))
		if got := firstLoss(SQL("DROP TABLE t;\n"+text, d)); got != Drop {
			t.Errorf("what follows a DROP hid it: got %v", got)
		}
	})
}

func BenchmarkSQLDump(b *testing.B) {
	row := "(1042,'Ada Lovelace','ada@example.com','2024-01-02 03:04:05',19.99,NULL)"
	dump := strings.Repeat("INSERT INTO `users` VALUES "+strings.Repeat(row+",", 49)+row+";\n", 1000)
	b.SetBytes(int64(len(dump)))
	for b.Loop() {
		SQL(dump, MySQL)
	}
}
