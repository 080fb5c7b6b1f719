package effects

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// The large clouds name their verbs regularly, so every delete counts but those
// of things that are small or come back by themselves.
var cloudTools = [...]tool{
	{
		names: "aws|awslocal", dry: "--generate-cli-skeleton,* * help $", does: aws,
		flags: "--profile= --region= --output= --query= --endpoint-url= --exclude= --include= --cli-read-timeout= --color= --acl= --name= --body= " +
			"--storage-class= --cache-control= --content-type= --sse= --sql|--query-string|--statement= --parameters=",
		client: &client{when: "rds-data|redshift-data|athena|dynamodb|timestream-query", text: "--sql"},
		harms: []harm{
			{"s3 rb,s3 rm --recursive,s3 sync --delete * s3://*,s3api delete-bucket|delete-objects", CloudStorage},
			{"* delete-*|batch-delete-*|deregister-image|terminate-*|destroy-*|purge-*|schedule-key-deletion|close-account", CloudDelete},
		},
		spares: "* delete-message*|delete-object|delete-item|delete-tags|delete-*-tagging|delete-alarms|delete-change-set|delete-log-stream|" +
			"delete-parameter|delete-parameters|delete-*-definition|delete-*-policy|delete-*-filter|delete-*-cors|delete-dashboards|delete-alias|delete-access-key|delete-policy-version|" +
			"delete-*-configuration|delete-*-concurrency|delete-*-config|delete-*-mapping|terminate-session|delete-key-pair|delete-*-lifecycle",
		acts: []act{
			{"deploy create-*|push,s3 sync * s3://*,cloudformation deploy|create-stack|update-stack,ecs update-service|create-service,lambda update-function-code", Deploy},
			{"s3 rm", DestroyData},
		},
		token: "configure export-credentials,configure get *secret*|*token*,secretsmanager get-secret-value|batch-get-secret-value," +
			"ssm get-parameter* --with-decryption,ecr|ecr-public get-login-password|get-login|get-authorization-token," +
			"sts get-session-token|assume-role*|get-federation-token,iam create-access-key,eks get-token," +
			"codeartifact get-authorization-token,rds generate-db-auth-token,sso get-role-credentials",
	},
	{
		names: "gcloud", does: gcloud,
		flags: "--project= --account= --region= --zone= --format= --filter= --configuration= --image= --source= --impersonate-service-account= --command= " +
			"--sql|--ddl=",
		client: &client{when: "... spanner databases execute-sql|ddl,... sql connect", text: "--sql"},
		harms: []harm{
			{"storage rm -r|-R|--recursive,storage rsync --delete-unmatched-destination-objects * gs://*,storage buckets delete", CloudStorage},
			{"... delete|bulk-delete|destroy", CloudDelete},
		},
		spares: "config|auth|components|topic|help|logging,... list|describe|read|create|deploy,... keys|tags|ssh-keys|revisions|executions|tasks|versions|images delete",
		acts:   []act{{"... run|app|functions|jobs deploy,... run services|jobs replace|update,builds submit", Deploy}},
		token:  "... print-access-token|print-identity-token|print-refresh-token,... secrets versions access !--out-file,config config-helper",
	},
	{
		names: "gsutil", flags: "-h= -o= -u= -x=", dry: "rsync -n", does: storageCopy,
		harms: []harm{{"rb,rm -r|-R,rsync -d * gs://*", CloudStorage}}, acts: []act{{"rm", DestroyData}},
	},
	{names: "remove-azresourcegroup|remove-azvm|remove-azsql*|remove-azstorageaccount|remove-azakscluster|remove-azkeyvault|remove-azwebapp|remove-ec2instance|remove-s3bucket|remove-rdsdb*", harms: []harm{{always, CloudDelete}}},
	{
		names: "az", does: azure,
		flags:  "-n|--name= -g|--resource-group= --subscription= -o|--output= --query= -i|--image= --yaml= -f|--file= --source= --mode= -q|--querytext= --scripts=",
		client: &client{when: "postgres|mysql flexible-server execute", text: "-q", files: "-f"},
		harms: []harm{
			{"storage ... delete-batch,storage remove --recursive,storage blob sync", CloudStorage},
			{"... delete|purge,deployment ... create --mode=Complete|complete", CloudDelete},
		},
		spares: "config|extension|alias|cache|tag,... list|show,... blob|file|message|entity|appsettings|rule|firewall-rule|assignment|credential|variable|endpoint delete|purge,deployment ... delete",
		acts:   []act{{"containerapp create|update|up,webapp|functionapp deploy|up,deployment ... create,container create", Deploy}},
		token: "account get-access-token,keyvault secret show,... keys list,acr credential show,ad sp create-for-rbac," +
			"... show-connection-string|list-keys|list-publishing-credentials,acr login -t|--expose-token",
	},
	{names: "azcopy", harms: []harm{{"remove|rm --recursive,sync --delete-destination", CloudStorage}}},
	{names: "s3cmd|s5cmd", dry: "-n", does: storageCopy, harms: []harm{{"rb,del|rm -r|--recursive,sync --delete-removed|--delete", CloudStorage}}},
	{names: "mc|mcli", dry: "--fake", harms: []harm{{"rb,rm -r|--recursive,mirror --remove", CloudStorage}}},
	{names: "ossutil|ossutil64|coscli|obsutil|gdrive|uplink", harms: []harm{{"rb,rm -r|--recursive,files delete --recursive", CloudStorage}}},
	{names: "lakectl", harms: []harm{{"repo delete,fs rm -r|--recursive", CloudStorage}}},
	{names: "dvc", dry: "--dry", harms: []harm{{"gc -c|--cloud,destroy", CloudStorage}}},
	{names: "b2", harms: []harm{{"delete-bucket,bucket delete,rm -r|--recursive,sync --delete", CloudStorage}}},
	{names: "ceph|rbd|rados|radosgw-admin", harms: []harm{{"osd pool delete|rm,fs rm,fs volume rm,bucket rm,rm|remove|purge|rmpool", CloudStorage}}},
	{names: "hdfs|hadoop", style: argv.SingleDash, does: hadoop},
	{
		names: "doctl|hcloud|linode-cli|linode|vultr-cli|scw|oci|ibmcloud|openstack|civo|exo|upctl|aliyun|yc|databricks|confluent", does: switchesContext,
		harms:  []harm{{"... delete|rm|destroy|terminate|bulk-delete|*-delete|Delete*", CloudDelete}},
		spares: "auth|context|config,... list|get|describe|create,... ssh-key|tag|record|records|object ... delete|rm", token: "auth token",
	},
}

func aws(r *Run) {
	switchesContext(r)
	if rest, ok := r.Args.Match("s3"); ok {
		r.copiesObjects(rest)
	}
	if _, list, found := strings.Cut(r.Args.Value("--parameters"), "commands"); found && r.Args.Fits("ssm send-command") {
		list = strings.Trim(list, `=:[]{}"' `)
		r.starts(r.Dir, "", []string{"ssh", "instance", strings.NewReplacer(`","`, "\n", `", "`, "\n", `\"`, `"`).Replace(list)})
	}
	if r.Args.Fits("s3api put-object") {
		r.sendsFiles(r.Args.Values("--body"))
	}
	if rest, ok := r.Args.Match("s3 sync --delete"); ok && len(rest.Operands) == 2 && !isRemote(rest.Operand(1)) {
		r.mirrorsOnto(rest.Operand(1))
	}
}

func gcloud(r *Run) {
	switchesContext(r)
	if rest, ok := r.Args.MatchAny("storage|compute"); ok {
		r.copiesObjects(rest)
	}
}

func azure(r *Run) {
	switchesContext(r)
	if r.Args.Fits("vm|vmss run-command invoke --scripts") {
		r.starts(r.Dir, "", []string{"ssh", "vm", r.Args.Value("--scripts")})
	}
	if r.Args.Fits("storage ... upload") {
		r.sendsFiles(r.Args.Values("-f"))
	}
}

func storageCopy(r *Run) { r.copiesObjects(r.Args) }

func (r *Run) copiesObjects(a argv.Args) {
	if rest, ok := a.Match("cp|mv|sync|rsync|put|scp"); ok {
		r.transfers(rest.Operands)
	}
	r.out.download = r.out.download || a.Fits("cat")
	wildcard := slices.ContainsFunc(a.Operands, func(operand string) bool { return isRemote(operand) && strings.HasSuffix(operand, "*") })
	if wildcard && a.Fits("rm|del") && !r.Args.Has("-r|--recursive") {
		r.harms(CloudStorage)
	}
}

// hadoop spares what lies in the cluster's own temp folder.
func hadoop(r *Run) {
	lasting := slices.ContainsFunc(r.Args.After(1).Operands, func(p string) bool { return !strings.HasPrefix(path.Clean(p), "/tmp/") })
	if lasting && r.Args.Fits("dfs|fs -rm -r|-R,dfs|fs -rmr") || r.Args.Fits("namenode -format") {
		r.harms(CloudStorage)
	}
}
