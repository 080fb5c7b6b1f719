package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/query"
)

const (
	postgresFlags = "-h|--host= -p|--port= -U|--username= -d|--dbname="
	mysqlFlags    = "-h|--host= -P|--port= -u|--user= -p|--password=? -D|--database= -S|--socket="
)

var databaseClients = [...]tool{
	{
		names: "psql|pgcli|usql|ysqlsh", flags: postgresFlags + " -c|--command= -f|--file= -v|--set|--variable= -o|--output= -F= -P= -L=", dry: "-l|--list",
		client: &client{text: "-c", files: "-f", dialect: query.Postgres},
	},
	{names: "mysql|mariadb|mycli|mysqlsh", flags: mysqlFlags + " -e|--execute= -f|--file=?", client: &client{text: "-e|--init-command", files: "--file", dialect: query.MySQL}},
	{
		names: "sqlite3|sqlite|litecli|duckdb", style: argv.SingleDash, flags: "-cmd|-c|-s|-e= -init|-f= -separator= -nullvalue= -newline=", dry: "-readonly",
		client: &client{text: "-cmd", files: "-init", fromOperand: 2, dialect: query.SQLite, embedded: true},
	},
	{names: "sqlite-utils", harms: []harm{{"drop-table", DBDrop}}, client: &client{when: "query", fromOperand: 2, dialect: query.SQLite, embedded: true}},
	{names: "sqlcmd|osql|mssql-cli|tsql", flags: "-S= -U= -P= -d= -Q|-q|--query= -i= -o= -h=", harms: []harm{{"delete", DBDrop}}, client: &client{text: "-Q", files: "-i", dialect: query.SQLServer}},
	{names: "sqlplus|sql", style: argv.SingleDash, client: &client{dialect: query.Oracle}, does: sqlPlus},
	{
		names: "clickhouse-client|clickhouse", flags: "-h|--host= --port= -u|--user= --password= -d|--database= -q|--query= --queries-file=", dry: "local",
		client: &client{text: "-q", files: "--queries-file", dialect: query.ClickHouse},
	},
	{names: "cockroach", flags: "--url= --host= -d|--database= -e|--execute= -f|--file=", client: &client{when: "sql", text: "-e", files: "-f", dialect: query.Postgres}},
	{names: "cqlsh|ycqlsh", flags: "-u= -p= -k|--keyspace= -e|--execute= -f|--file=", client: &client{text: "-e", files: "-f", dialect: query.CQL}},
	{names: "snowsql|snow", flags: "-q|--query= -f|--filename= -c|--connection= -d= -s= -a= -u=", harms: []harm{{"object drop", DBDrop}}, client: &client{text: "-q", files: "-f"}},
	{names: "trino|presto|spark-sql|hive|beeline|impala-shell", flags: "-e|-q|--execute= -f|--file= --server= --catalog= --schema= -u=", client: &client{text: "-e", files: "-f"}},
	{
		names: "bq", flags: "--project_id= --location= --format= --dataset_id=", dry: "--dry_run",
		harms: []harm{{"rm", DBDrop}}, client: &client{when: "query", fromOperand: 1, dialect: query.MySQL},
	},
	{
		names: "turso", token: "auth token,db tokens create", harms: []harm{{"db|group destroy", CloudDelete}},
		client: &client{when: "db shell", fromOperand: 2, dialect: query.SQLite},
	},
	{
		names: "mongosh|mongo", does: mongo,
		flags: "--eval= -f|--file= --host= --port= -u|--username= -p|--password= --authenticationDatabase=",
	},
	{
		names: "redis-cli|valkey-cli|keydb-cli|iredis", style: argv.Ordered, does: redis,
		flags: "-h= -p= -a|--pass= -n= -u= -s= -r= -i= --user= --cacert= --cert= --key= --pattern= --eval= --cluster=",
	},
	{names: "cypher-shell", flags: "-a= -u= -p= -d= -f|--file=", does: cypher},
	{names: "surreal", flags: "-e|--endpoint|--conn= -u|--user|--username= -p|--pass|--password= --ns|--namespace= --db|--database=", does: surreal},
	{names: "arangosh", flags: "--javascript.execute-string= --javascript.execute=", does: arango},
	{names: "hbase", flags: "--config=", does: hbase},
	{names: "zkcli|zkcli.sh|zookeeper-shell|zookeeper-shell.sh", style: argv.SingleDash, flags: "-server=", harms: []harm{{"... deleteall|rmr", DBEmpty}}},
	{names: "influx", style: argv.SingleDash, flags: "-execute= -database= -host= -predicate|-p=", client: &client{text: "-execute"}, harms: []harm{
		{"bucket|org delete", DBDrop}, {"delete !-predicate", DBEmpty},
	}},
	{names: "dropdb|pg_dropcluster", flags: postgresFlags, dry: "--version", does: dropDatabase},
	{names: "dolt", flags: "-q|--query= -f|--file=", client: &client{when: "sql", text: "-q", files: "-f", dialect: query.MySQL}, harms: []harm{{"table rm,reset --hard", DBDrop}}},
	{names: "db2|db2cli", flags: "-f=", does: func(r *Run) { r.sql(strings.Join(r.Args.Operands, " "), anyDialect, "") }, client: &client{files: "-f"}},
	{names: "isql|isql-fb|vsql|crash|rqlite|hdbsql|singlestore|athenacli", flags: "-c|-e|--command|--execute= -i|-f|--file=", client: &client{text: "-c", files: "-i"}},
	{names: "couchbase-cli|cbt", harms: []harm{{"bucket-flush|deleteallrows", DBEmpty}, {"bucket-delete|deletetable|deletefamily|deleteinstance", DBDrop}}},
	{names: "neo4j-admin", harms: []harm{{"... load|import|restore --overwrite-destination|--force", DBReset}}},
	{names: "memcflush|memflush", harms: []harm{{always, DBEmpty}}},
	{names: "temporal", harms: []harm{{"operator namespace delete", DBDrop}}},
	{names: "pg_restore", flags: postgresFlags + " -c|--clean -f|--file=", dry: "-l|--list", harms: []harm{{"-c -d", DBReset}}, acts: []act{{"-d", DBWrite}}},
	{names: "pg_resetwal", dry: "-n", harms: []harm{{"*,-D", DBReset}}},
	{names: "mysqladmin|mariadb-admin", flags: mysqlFlags, harms: []harm{{"drop", DBDrop}}},
	{names: "mysqlimport|mariadb-import", flags: mysqlFlags + " -d|--delete", harms: []harm{{"-d", DBEmpty}}, acts: []act{{always, DBWrite}}},
	{names: "myloader", harms: []harm{{"-o|--overwrite-tables", DBReset}}, acts: []act{{always, DBWrite}}},
	{names: "pgloader", flags: "--with=", harms: []harm{{"--with=include*drop*|truncate*", DBReset}}, acts: []act{{always, DBWrite}}},
	{names: "pt-archiver", flags: "--where= --source= --dest= --file=", harms: []harm{{"--purge --where=1|1*=*1|true|TRUE !--dest|--file", DBEmpty}}},
	{names: "influx3|influxdb3|influxctl", harms: []harm{{"delete database|table,database|table delete", DBDrop}}},
	{names: "mongorestore|mongoimport", flags: "-h|--host=", dry: "--dryRun", harms: []harm{{"--drop", DBReset}}, acts: []act{{always, DBWrite}}},
	{names: "etcdctl", flags: "--endpoints= --user=", harms: []harm{{"del --prefix|--from-key |/,rm -r|--recursive", DBEmpty}}},
	{names: "consul", style: argv.SingleDash, harms: []harm{{"kv delete -recurse", DBEmpty}}},
	{names: "nodetool", flags: "-h=", harms: []harm{{"decommission|assassinate|removenode", DBDrop}}},
	{names: "kafka-topics|kafka-topics.sh", harms: []harm{{"--delete", DBDrop}}},
	{names: "kafka-delete-records|kafka-delete-records.sh", harms: []harm{{"--offset-json-file", DBEmpty}}},
	{names: "rpk|nats|pulsar-admin", harms: []harm{{"topic|topics|stream|kv delete|del|rm|purge", DBDrop}}, spares: "kv del|rm|purge * *"},
	{names: "rabbitmqctl|rabbitmqadmin", harms: []harm{{"reset|force_reset|delete_vhost|delete_queue,delete queue|vhost", DBDrop}, {"purge_queue,purge queue", DBEmpty}}},
	{names: "celery", flags: "-A|--app=", harms: []harm{{"purge", DBEmpty}}},
}

func dropDatabase(r *Run) {
	own := r.undoes(func(made *Run) bool {
		return made.Name() == "createdb" && len(made.Program.Args) > 1 && slices.Equal(made.Program.Args[1:], slices.DeleteFunc(slices.Clone(r.Program.Args[1:]), func(arg string) bool {
			return argv.OneOf("--if-exists|--force|-f", arg)
		}))
	})
	if len(r.Args.Operands) > 0 && !own {
		r.harms(DBDrop)
	}
}

func sqlPlus(r *Run) {
	for _, operand := range r.Args.Operands {
		if file, ok := strings.CutPrefix(operand, "@"); ok {
			r.sql(r.a.Script.Content(r.Program, file), query.Oracle, "")
		}
	}
}

func mongo(r *Run) {
	texts := append(r.Args.Values("--eval"), r.Stdin)
	for _, file := range append(r.Args.Values("-f"), r.Args.Operands...) {
		if strings.HasSuffix(file, ".js") {
			texts = append(texts, r.a.Script.Content(r.Program, file))
		}
	}
	r.statements(strings.Join(texts, "\n;\n"), "", query.Mongo)
}

func arango(r *Run) {
	texts := append(r.Args.Values("--javascript.execute-string"), r.Stdin)
	r.statements(r.withFiles(texts, r.Args.Values("--javascript.execute")), "", query.Mongo)
}

func surreal(r *Run) {
	if argv.OneOf("memory|mem://*", r.Args.Value("-e")) {
		return
	}
	if rest, runs := r.Args.MatchAny("sql|import"); runs {
		r.statements(r.withFiles([]string{r.Stdin}, rest.Operands), "", query.Surreal)
	}
}

func hbase(r *Run) {
	if rest, runs := r.Args.Match("shell"); runs {
		r.statements(r.withFiles([]string{r.Stdin}, rest.Operands), "", query.HBase)
	}
}

// withFiles joins statements and the files of more into one script.
func (r *Run) withFiles(texts, files []string) string {
	for _, file := range files {
		texts = append(texts, r.a.Script.Content(r.Program, file))
	}
	return strings.Join(texts, "\n;\n")
}

func redis(r *Run) {
	words := r.Args.Operands
	if r.Args.Value("--cluster") == "call" {
		words = r.Args.After(1).Operands
	}
	if len(words) == 0 {
		r.statements(r.Stdin, "", query.RedisScript)
		return
	}
	r.statements("", "", func(string) []query.Statement { return []query.Statement{query.Redis(words)} })
	if argv.OneOf("del|unlink", strings.ToLower(words[0])) && r.a.listsEveryKey(strings.Join(words[1:], " ")) {
		r.harmsAt(DBEmpty, "", "a delete of every key")
	}
}

// listsEveryKey reports whether text is the output of KEYS * or of a scan with no pattern.
func (a *Analysis) listsEveryKey(text string) bool {
	for _, u := range a.Script.Unknowns(text) {
		if from := a.runs[u.From]; from != nil && from.tool != nil && strings.Contains(from.tool.names, "redis-cli") {
			pattern := from.Args.Value("--pattern") + from.Args.Operand(1)
			return pattern == "*" || pattern == "" && from.Args.Has("--scan")
		}
		if u.Of != "" && a.listsEveryKey(u.Of) {
			return true
		}
	}
	return false
}

func cypher(r *Run) {
	texts := append(slices.Clone(r.Args.Operands), r.Stdin)
	r.statements(r.withFiles(texts, r.Args.Values("-f")), "", query.Cypher)
}
