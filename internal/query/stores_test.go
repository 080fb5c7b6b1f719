package query

import (
	"slices"
	"testing"
)

type lossCase struct {
	text string
	want Loss
}

var mongoCases = []lossCase{
	{`db.dropDatabase()`, Drop},
	{"use shop\ndb.getSiblingDB('shop').users.drop()", Drop},
	{`db["users"]["drop"]()`, Drop},
	{`db.getCollectionNames().forEach(c => db[c].drop())`, Drop},
	{`db.runCommand({dropDatabase: 1})`, Drop},
	{`db.runCommand({"drop": "users"})`, Drop},
	{`eval("db.dropDatabase()")`, Drop},
	{"print(`done ${db.users.drop()}`)", Drop},
	{`db.users.find({a: /it's/}); db.users.drop()`, Drop},
	{`db.users.deleteMany({ /* all */ })`, DeleteAll},
	{`db.users.deleteMany({_id: {$exists: true}})`, DeleteAll},
	{`const all = {}; db.users.deleteMany(all)`, DeleteAll},
	{`const q = {}; q.a = 1; db.users.deleteMany(q)`, None},
	{`db.users.remove({})`, DeleteAll},
	{`db.users.remove({}, {justOne: true})`, None},
	{`db.runCommand({delete: "u", deletes: [{q: {}, limit: 0}]})`, DeleteAll},
	{`db.runCommand({delete: "u", deletes: [{q: {a: 1}, limit: 0}]})`, None},
	{`db.users.bulkWrite([{insertOne: {}}, {deleteMany: {filter: {}}}])`, DeleteAll},
	{`db.users.updateMany({}, {$set: {a: 1}})`, UpdateAll},
	{`db.users.update({}, {$set: {a: 1}}, {multi: true})`, UpdateAll},
	{`db.users.update({}, {$set: {a: 1}})`, None},
	{`db.users.deleteMany({a: {}}); db.users.deleteOne({}); db.users.dropIndex("a")`, None},
	{`db.log.find({m: "db.dropDatabase()"}) // db.users.drop()`, None},
	{`db.runCommand({find: "u", drop: 1})`, None},
}

var redisCases = []lossCase{
	{"flushall", Flush},
	{"\uFEFFSELECT 2\r\n\"FLUSHDB\" ASYNC\r\n", Flush},
	{"2 FLUSHDB", Flush},
	{"*1\r\n$8\r\nFLUSHALL\r\n", Flush},
	{"*2\r\n$3\r\nGET\r\n$8\r\nFLUSHALL\r\n", None},
	{"GET flushall\nSET a FLUSHALL\n# FLUSHALL", None},
	{`EVAL "return redis.call('flushdb')" 0`, Flush},
	{`EVAL "return redis.call(\"del\", unpack(redis.call(\"keys\", \"*\")))" 0`, Flush},
	{`EVAL "return redis.call('del', unpack(redis.call('keys', ARGV[1])))" 0 *`, Flush},
	{`EVAL "return redis.call('del', unpack(redis.call('keys', ARGV[1])))" 0 session:*`, None},
	{`EVAL "return redis.call('keys', '*')" 0`, None},
	{`EVAL "return redis.call('get', 'flushall')" 0`, None},
	{"FT.DROPINDEX i DD", Drop},
}

var cypherCases = []lossCase{
	{`MATCH (n) DETACH DELETE n`, DeleteAll},
	{`match (n:User) where true detach delete n;`, DeleteAll},
	{`MATCH (n) OPTIONAL MATCH (n)-[r]-() DELETE n, r`, DeleteAll},
	{`:auto MATCH (n) CALL { WITH n DETACH DELETE n } IN TRANSACTIONS`, DeleteAll},
	{`CALL apoc.periodic.iterate("MATCH (n) RETURN n", "DETACH DELETE n", {})`, DeleteAll},
	{`MATCH (n) WHERE n.a = 1 RETURN n; MATCH (n) DELETE n`, DeleteAll},
	{`MATCH (n:User) SET n.a = 1`, UpdateAll},
	{":use system\nDROP DATABASE shop IF EXISTS", Drop},
	{`CREATE OR REPLACE DATABASE shop`, Drop},
	{`MATCH (n {id: 1}) DETACH DELETE n`, None},
	{`MATCH (n) WHERE n.id = 1 DETACH DELETE n`, None},
	{`MATCH (n) WITH n LIMIT 10 DETACH DELETE n`, None},
	{`EXPLAIN MATCH (n) DETACH DELETE n`, None},
	{`MATCH (n) RETURN n.delete, 'DELETE n' // DELETE n`, None},
	{`DROP INDEX i`, None},
}

func testLosses(t *testing.T, read func(string) []Statement, cases []lossCase) {
	t.Helper()
	t.Parallel()
	for _, c := range cases {
		if got := read(c.text); firstLoss(got) != c.want {
			t.Errorf("%q gives %+v, want %v", c.text, got, c.want)
		}
	}
}

func TestMongoFindsLosses(t *testing.T)  { testLosses(t, Mongo, mongoCases) }
func TestRedisFindsLosses(t *testing.T)  { testLosses(t, RedisScript, redisCases) }
func TestCypherFindsLosses(t *testing.T) { testLosses(t, Cypher, cypherCases) }

func TestStoresReportWritesEscapesAndFiles(t *testing.T) {
	t.Parallel()
	for i, c := range []struct{ got, want []Statement }{
		{Mongo(`db.users.find({})`), nil},
		{Mongo(`db.users.insertOne({})`), []Statement{{Writes: true, Summary: "users.insertOne()"}}},
		{Mongo(`load("reset.js")`), []Statement{{Summary: "load()", Include: "reset.js"}}},
		{Mongo(`require("child_process").execSync("ls")`), []Statement{{Summary: "shell escape", Shell: "ls"}}},
		{RedisScript("GET a\nset a b"), []Statement{{Writes: true, Summary: "SET"}}},
		{Cypher(":source reset.cypher"), []Statement{{Summary: "included file", Include: "reset.cypher"}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("case %d: got %+v, want %+v", i, c.got, c.want)
		}
	}
}

func fuzzReader(f *testing.F, read func(string) []Statement, cases []lossCase) {
	f.Helper()
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkStatements(t, read(text)) })
}

func FuzzMongo(f *testing.F)  { fuzzReader(f, Mongo, mongoCases) }
func FuzzRedis(f *testing.F)  { fuzzReader(f, RedisScript, redisCases) }
func FuzzCypher(f *testing.F) { fuzzReader(f, Cypher, cypherCases) }

func FuzzSurreal(f *testing.F) {
	fuzzReader(f, Surreal, []lossCase{{text: "REMOVE TABLE IF EXISTS a; DELETE FROM b:1; -- c\nUPDATE d SET e = (f) WHERE g"}})
}

func FuzzHBase(f *testing.F) {
	fuzzReader(f, HBase, []lossCase{{text: "drop('a'); t.truncate 'b' # c"}})
}
