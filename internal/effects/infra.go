package effects

import "intutic-gate/internal/argv"

var infraTools = [...]tool{
	{
		names: "terraform|tofu|opentofu|terragrunt|tflocal|terramate|tf", style: argv.SingleDash,
		flags: "-var= -var-file= -target= -state= -out= -parallelism= -lock-timeout= -working-dir|-terragrunt-working-dir=",
		harms: []harm{
			{"destroy|destroy-all,apply -destroy,run-all|run|stack ... destroy,run-all|run apply -destroy", InfraDestroy},
			{"state rm,state push -force,workspace delete -force", InfraState},
		},
		acts:  []act{{"apply !-destroy,run-all|run apply", Deploy}},
		token: "state pull,output *password*|*secret|*secret_key|*token|*private_key* -raw|-json",
		does:  terraformPlan,
	},
	{
		names: "pulumi", flags: "-s|--stack= -C|--cwd= -t|--target=", dry: "--preview-only",
		harms: []harm{{"destroy|down|dn", InfraDestroy}, {"stack rm -f|--force,state delete,env rm * $", InfraState}},
		acts:  []act{{"up|update", Deploy}}, token: "--show-secrets",
	},
	{names: "cdk|aws-cdk|cdklocal|cdktf|cdktf-cli", flags: "--profile= -a|--app= -c|--context=", harms: []harm{{"destroy", InfraDestroy}}, acts: []act{{"deploy", Deploy}}},
	{names: "serverless|sls|sst", flags: "-s|--stage= -r|--region=", harms: []harm{{"remove", InfraDestroy}}, acts: []act{{"deploy", Deploy}}},
	{names: "sam|chalice|zappa|amplify|ampx", harms: []harm{{"delete|undeploy,env remove,sandbox delete", InfraDestroy}}, acts: []act{{"deploy|push|publish|update", Deploy}}},
	{names: "eb", harms: []harm{{"terminate", InfraDestroy}}, acts: []act{{"deploy", Deploy}}},
	{names: "copilot", harms: []harm{{"app|env|svc|job delete", InfraDestroy}}, acts: []act{{"deploy,svc|job|env deploy", Deploy}}},
	{names: "azd|kamal|waypoint|terraspace|nitric|alchemy", harms: []harm{{"down|remove|destroy,all down,accessory remove", InfraDestroy}}, acts: []act{{"up|deploy|redeploy", Deploy}}},
	{names: "vagrant", harms: []harm{{"destroy", InfraDestroy}}},
	{names: "nomad", style: argv.SingleDash, harms: []harm{{"... stop -purge,volume|namespace delete", InfraRelease}}, acts: []act{{"run,job run", Deploy}}},
	{names: "juju", harms: []harm{{"destroy-model|destroy-controller|kill-controller|remove-application|remove-storage", InfraDestroy}}},
	{names: "virsh|qm|pct", flags: "-c|--connect=", harms: []harm{{"undefine|vol-delete|vol-wipe|pool-delete,destroy 1*|2*|3*|4*|5*|6*|7*|8*|9*", InfraDestroy}}},
	{names: "govc|prlctl|tart|docker-machine", harms: []harm{{"vm.destroy|datastore.rm|delete|rm", InfraDestroy}}},
	{names: "wsl|wslconfig", harms: []harm{{"--unregister,/u|/unregister", InfraDestroy}}},
	{names: "aws-nuke|azure-nuke|gcp-nuke", harms: []harm{{"--no-dry-run", InfraDestroy}}},
	{names: "cloud-nuke", harms: []harm{{"aws|gcp !--list-resource-types", InfraDestroy}}},
	{names: "k3s-uninstall.sh|k3s-agent-uninstall.sh|rke2-uninstall.sh", harms: []harm{{always, InfraDestroy}}},
	{names: "vboxmanage", harms: []harm{{"unregistervm|closemedium --delete", InfraDestroy}}},
	{names: "ansible", flags: "-a|--args= -m|--module-name= -i|--inventory= -u= -e= -l= -C|--check", dry: "-C", does: ansible},
	{names: "ansible-playbook|cap", dry: "-C|--check|--syntax-check|--list-tasks", acts: []act{{"... *deploy*", Deploy}}},
}

// terraformPlan follows a plan to destroy from the command that saves it to the one that applies it.
func terraformPlan(r *Run) {
	if r.Args.Fits("plan -destroy -out") {
		put(&r.a.destroyPlans, r.Path(r.Args.Value("-out")), true)
	}
	added, _ := r.Getenv("TF_CLI_ARGS_apply")
	if rest, ok := r.Args.Match("apply"); ok && (r.a.destroyPlans[r.Path(rest.Operand(0))] || argv.Wildcard("*-destroy*", added)) {
		r.harms(InfraDestroy)
	}
}
