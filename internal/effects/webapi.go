package effects

import (
	"net/url"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/query"
)

// wholeResources are the addresses at which a DELETE takes a whole store or
// machine away. Each is a pattern of the host, then one of each part of the path.
var wholeResources = [...]harm{
	{"*:9200|*:9243|*:5984|*.es.amazonaws.com|*.es.*.amazonaws.com|*.cloud.es.io|$es_*|$elastic*|$opensearch* !_pit|_scroll|_query *", DBDrop},
	{"*:9200|*:9243 _data_stream *", DBDrop},
	{"*:6333|*:8108|$qdrant* collections *", DBDrop},
	{"*:7700|api.pinecone.io indexes *", DBDrop},
	{"*:7700 indexes * documents", DBEmpty},
	{"*:15672 api queues * *", DBDrop},
	{"*.firebaseio.com .json", DBDrop},
	{"api.digitalocean.com|api.hetzner.cloud|api.linode.com v* droplets|servers|volumes|databases *", CloudDelete},
	{"api.vercel.com|api.supabase.com|api.machines.dev v* projects|apps *", CloudDelete},
	{"api.netlify.com|console.neon.tech api v* sites|projects *", CloudDelete},
	{"api.heroku.com apps *", CloudDelete},
	{"api.cloudflare.com client v4 zones *", CloudDelete},
	{"api.bitbucket.org 2.0 repositories * *", CloudForge},
	{"* api v4 projects|groups *", CloudForge},
}

// callsAPI knows the few HTTP APIs whose addresses say what a request does.
func (r *Run) callsAPI(method, address, body string) {
	const payments = "*api.stripe.com/v1/charges*|*api.stripe.com/v1/payment_intents*|*api.stripe.com/v1/transfers*|" +
		"*api.stripe.com/v1/payouts*|*api.stripe.com/v1/refunds*|*api-m.paypal.com/v2/payments*|*api.paypal.com/v1/payments*"
	address, parameters, _ := strings.Cut(address, "?")
	if method == "POST" || method == "PUT" || method == "PATCH" {
		r.Actions |= HTTPPost
		if argv.OneOf(payments, address) {
			r.Actions |= Payment
		}
	}
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, route, _ := strings.Cut(strings.TrimSuffix(r.a.Script.Show(address), "/"), "/")
	host = strings.ToLower(host[strings.IndexByte(host, '@')+1:])
	switch {
	case host == "api.github.com":
		r.callsForge(method, route, body)
	case method == "DELETE":
		whole := argv.Args{Operands: append([]string{host}, strings.Split(route, "/")...)}
		for _, h := range wholeResources {
			if route != "" && whole.Fits(h.when+" $") {
				r.harms(h.is)
			}
		}
	case method == "" || method == "GET":
	case strings.HasSuffix(route, "/_delete_by_query") && (strings.Contains(body, "match_all") || parameters == "q=*"),
		argv.OneOf("solr/*/update*", route) && strings.Contains(body, "delete") && strings.Contains(body, "*:*"):
		r.harms(DBEmpty)
	case argv.OneOf("backboard.railway.*", host) && argv.OneOf("*volumeDelete(*|*projectDelete(*|*serviceDelete(*|*environmentDelete(*", body):
		r.harms(CloudDelete)
	case argv.OneOf("*:8123|*.clickhouse.cloud*|$clickhouse*", host):
		statement, _ := url.ParseQuery(parameters) // what does parse is kept
		r.sql(statement.Get("query")+"\n"+strings.TrimPrefix(body, "query="), query.ClickHouse, "")
	}
}

// callsForge reads a request to GitHub's or GitLab's API, by its path from the API's root.
func (r *Run) callsForge(method, route, body string) {
	depth, isRef := strings.Count(route, "/"), argv.OneOf("*/git/refs/*|projects/*/repository/branches/*", route)
	whole := argv.OneOf("repos/*", route) && depth == 2 || argv.OneOf("orgs/*|projects/*|groups/*", route) && depth == 1
	switch {
	case route == "graphql" && strings.Contains(body, "deleteRef("):
		r.harms(GitDeleteRemote)
	case method == "PATCH" && isRef && argv.OneOf(`*force=true*|*"force":true*|*"force": true*`, body):
		r.harms(GitForcePush)
	case method != "DELETE":
	case whole, argv.OneOf("repos/*/releases/*|repos/*/protection", route) && !strings.Contains(route, "/assets/"):
		r.harms(CloudForge)
	case isRef:
		r.harms(GitDeleteRemote)
	}
}
