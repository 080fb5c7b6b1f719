package effects

import (
	"cmp"
	"strings"

	"intutic-gate/internal/query"
)

// platformTools are the CLIs of forges, and of platforms that host apps and databases.
var platformTools = [...]tool{
	{
		names: "gh|hub", does: github,
		flags: "-R|--repo= -X|--method= -H|--header= -b|--body= -t|--title= -f|--raw-field= -F|--field|--body-file= -q|--jq= --json= --input= -d|--desc=? -h|--hostname=",
		harms: []harm{{"repo|release|issue|project|gist delete,delete,repo sync --force,codespace|cs delete -f|--force", CloudForge}, {"pr checkout --force", GitResetHard}},
		acts:  []act{{"release create", Release}},
		token: "auth token,auth status -t|--show-token,auth git-credential get,config get oauth_token",
	},
	{
		names: "glab|tea", flags: "-R|--repo= -X|--method= -m|--message= -d|--description=", does: forgeAPI,
		harms: []harm{{"repo|repos|project|release|issue delete", CloudForge}}, acts: []act{{"release create", Release}},
		token: "auth status -t|--show-token,config get token",
	},
	{
		names: "heroku", flags: "-a|--app= -c|--confirm|--command= -r|--remote= -f|--file=",
		harms:  []harm{{"apps:destroy|apps:delete|destroy|addons:destroy|addons:remove|spaces:destroy|pipelines:destroy", CloudDelete}, {"pg:reset|pg:backups:restore|pg:copy", DBReset}},
		acts:   []act{{"container:release|pipelines:promote", Deploy}},
		token:  "auth:token|config|pg:credentials:url|redis:credentials,config:get *SECRET*|*TOKEN*|*KEY*|*PASSWORD*|*_URL",
		client: &client{when: "pg:psql|psql", text: "-c", files: "-f", dialect: query.Postgres},
	},
	{
		names: "fly|flyctl", flags: "-a|--app= -c|--config= -i|--image= -r|--region= -e|--env=",
		harms: []harm{{"destroy,apps|app|volumes|volume|vol|v|postgres|pg|mpg|redis|storage|orgs|machine|machines destroy|delete|rm|remove", CloudDelete}},
		acts:  []act{{"deploy|launch,machine|machines run", Deploy}}, token: "auth token,tokens create",
		client: &client{when: "postgres|pg|mpg connect", dialect: query.Postgres},
	},
	{
		names: "vercel|vc", flags: "-t|--token= -S|--scope= -y|--yes --environment= --git-branch=", does: vercel,
		harms: []harm{{"remove|rm,project|projects|domains rm|remove", CloudDelete}}, acts: []act{{"deploy|promote|rollback,$ !--version|-v", Deploy}},
	},
	{names: "netlify|ntl|netlify-cli", harms: []harm{{"sites:delete", CloudDelete}}, acts: []act{{"deploy", Deploy}}, token: "env:list --plain|--json"},
	{
		names: "wrangler", flags: "--command= --file= -e|--env= -c|--config= --name=", dry: "--local",
		harms:  []harm{{"delete,d1|queues|vectorize|hyperdrive|kv:namespace delete,kv|r2|pages namespace|bucket|project|bulk delete", CloudDelete}},
		acts:   []act{{"deploy|publish,pages|versions deploy", Deploy}, {"d1 migrations apply", Migrate}},
		client: &client{when: "d1 execute", text: "--command", files: "--file", dialect: query.SQLite},
	},
	{
		names: "firebase|firebase-tools", flags: "-P|--project=",
		harms: []harm{{"firestore:delete -r|--recursive|--all-collections,database:set /,database:remove|firestore:databases:delete|hosting:sites:delete|functions:delete", CloudDelete}},
		acts:  []act{{"deploy", Deploy}}, token: "login:ci|functions:secrets:access",
	},
	{names: "railway", harms: []harm{{"delete|down,volume|environment|service|project delete", CloudDelete}}, acts: []act{{"up|redeploy", Deploy}}, token: "variables $ !--set", client: &client{when: "connect"}},
	{names: "neon|neonctl", harms: []harm{{"projects|project|databases|database|db|branches|branch delete,branches reset|restore", CloudDelete}}, token: "connection-string|cs"},
	{names: "pscale", harms: []harm{{"database|db|branch|backup delete", CloudDelete}}, acts: []act{{"deploy-request deploy", Deploy}}, client: &client{when: "shell", dialect: query.MySQL}},
	{names: "render|koyeb|upstash|xata|avn|cf|auth0|flarectl", harms: []harm{{"delete|delete-*,* delete|terminate", CloudDelete}}, acts: []act{{"push|deploy", Deploy}}},
	{names: "convex", harms: []harm{{"import --replace|--replace-all", DBReset}}, acts: []act{{"deploy", Deploy}}},
	{names: "modal|platform|upsun|scalingo|clever|terminus|appwrite|aptible", harms: []harm{{"volume|environment|databases|projects delete,destroy|delete|*:delete|*:wipe|*:deprovision", CloudDelete}}},
	{names: "crane|skopeo|regctl|oras", harms: []harm{{"delete,tag|manifest|image delete|rm", CloudForge}}},
	{names: "dokku", harms: []harm{{"apps:destroy|*:destroy", CloudDelete}}},
}

func github(r *Run) {
	forgeAPI(r)
	if rest, ok := r.Args.MatchAny("gist create|new,release upload|create *"); ok {
		r.sends(r.input())
		r.sendsFiles(rest.Operands)
	}
	if r.Args.Fits("issue|pr create|comment|edit") {
		r.sendsFiles(r.Args.Values("-F"))
		r.sends(r.a.flowOf(r.Args.Value("-b")))
	}
	r.out.download = r.Args.Fits("api,gist view,release download")
}

func forgeAPI(r *Run) {
	rest, isAPI := r.Args.Match("api")
	if !isAPI {
		return
	}
	method, route := strings.ToUpper(r.Args.Value("-X")), strings.Trim(rest.Operand(0), "/")
	if method == "POST" || method == "" && r.Args.Has("-f|-F|--input") && route != "graphql" {
		r.Actions |= HTTPPost
	}
	r.callsForge(method, route, strings.Join(r.Args.Values("-f|-F"), "\n")+r.Stdin)
}

// vercel asks before it pulls variables over a file that it did not write, unless told not to.
func vercel(r *Run) {
	if rest, ok := r.Args.Match("env pull -y"); ok {
		r.writes(cmp.Or(rest.Operand(0), ".env.local"), Replace)
	}
}
