package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

const (
	kubectlNames = "kubectl|oc|k|kubecolor"
	kubectlFlags = shell.KubectlFlags + " -f|--filename= -k|--kustomize= -R|--recursive -l|--selector= -o|--output= -c|--container= " +
		"--field-selector= --grace-period= --timeout= --image= -p|--patch= --patch-file= --type= --overrides= --from= --replicas= " +
		"--port= --env= --labels= --restart= --target= --copy-to= --set-image= --field-manager= --template= --schedule= " +
		"--from-literal= --from-file= --from-env-file= --dry-run=? -A|--all-namespaces"
	helmFlags = "-n|--namespace= --kube-context= --kubeconfig= -f|--values= --set= --set-string= --set-json= --set-file= --set-literal= " +
		"--version= --repo= --timeout= --post-renderer= --post-renderer-args= --description= --name-template= -o|--output= " +
		"--username= --password= --history-max= -l|--labels= --kube-apiserver= --kube-token= --kube-version= -a|--api-versions= " +
		"-s|--show-only= --output-dir= --ca-file= --cert-file= --key-file= --keyring= --dry-run=? -g|--generate-name -i|--install"
)

var kubernetesTools = [...]tool{
	{
		names: kubectlNames, flags: kubectlFlags, dry: "--local", does: kubectl, harms: []harm{{"cnpg destroy !-k|--keep-pvc,pgo delete", InfraKubernetes}},
		acts: []act{{
			"apply !view-last-applied,replace|patch|run|scale|edit|new-app,set image|env|resources,rollout restart|undo|resume," +
				"create -f|-k,create deployment|deploy|job|cronjob|cj", Deploy,
		}, {"delete", DestroyData}},
		token: "get secret|secrets|secret/*|secrets/* -o=yaml|json|*{.data*|*.data.*|*.data)*|*.data}*,config view --raw|--flatten,create token,whoami -t|--show-token,view-secret",
	},
	{names: "microk8s|minikube|k3s|k0s", style: argv.Ordered, does: bundledTool, harms: []harm{{"reset", InfraKubernetes}}},
	{
		names: "helm|helm3", flags: helmFlags,
		harms: []harm{{"uninstall|delete|del|un", InfraRelease}}, acts: []act{{"install|upgrade|rollback", Deploy}, {"push", Publish}},
	},
	{names: "tsh|rancher", flags: "--proxy= --user= -i|--identity= -c|--config=", style: argv.Ordered, does: bundledTool},
	{names: "kind|k3d", flags: "-n|--name= --config= --image= --kubeconfig= --wait= -a|--agents= -s|--servers= -p|--port=", does: switchesContext},
	{names: "kubectx", does: switchesContext},
	{names: "helmfile", flags: "-f|--file= -e|--environment= -l|--selector= --kube-context=", harms: []harm{{"destroy|delete", InfraRelease}}, acts: []act{{"apply|sync", Deploy}}},
	{names: "argocd", harms: []harm{{"app|appset|proj delete !--cascade=false", InfraRelease}}, acts: []act{{"app sync|rollback|create", Deploy}}, token: "account generate-token,admin initial-password"},
	{names: "flux", harms: []harm{{"uninstall,delete kustomization|ks|helmrelease|hr", InfraRelease}}, acts: []act{{"reconcile|bootstrap|install", Deploy}}},
	{names: "skaffold|kapp|tk|devspace|timoni", harms: []harm{{"delete|purge", InfraRelease}}, acts: []act{{"run|deploy|apply", Deploy}}},
	{names: "istioctl|cilium|linkerd", harms: []harm{{"uninstall", InfraRelease}}},
	{names: "eksctl|rosa|openshift-install", harms: []harm{{"delete|destroy cluster|nodegroup|ng|fargateprofile|machinepool", InfraDestroy}}},
	{names: "kops", harms: []harm{{"delete -y|--yes", InfraDestroy}}},
	{names: "kubeadm|talosctl|k0sctl|clusterctl", harms: []harm{{"reset|delete", InfraDestroy}}},
}

// lasting names the resources that hold data, or other resources.
const lasting = "namespace|namespaces|ns|project|projects|pvc|pvcs|persistentvolumeclaim|persistentvolumeclaims|pv|persistentvolume|" +
	"persistentvolumes|statefulset|statefulsets|sts|crd|crds|customresourcedefinition|customresourcedefinitions|node|nodes|no|all|" +
	"deployment|deployments|deploy|daemonset|daemonsets|ds|secret|secrets|storageclass|sc|volumesnapshot|volumesnapshots|cluster|clusters|" +
	"helmrelease|helmreleases|application|applications|kustomization|kustomizations|postgresql|postgresqls|postgrescluster*|innodbcluster*|" +
	"mongodb*|mariadb*|elasticsearch*|kafka|kafkas|kafkatopic*|rabbitmqcluster*|database|databases|backup|backups|virtualmachine|virtualmachines|vm|vms"

func kubectl(r *Run) {
	engineCopy(r)
	if r.Args.Fits("cnpg psql") && r.Args.Separator >= 0 {
		r.starts(r.Dir, "", append([]string{"psql"}, r.Args.Operands[r.Args.Separator:]...))
	}
	if rest, ok := r.Args.MatchAny("config use-context|use"); ok {
		r.a.switchContext(r, rest.Operand(0))
	}
	rest, deletes := r.Args.Match("delete")
	if !deletes {
		if r.Args.Fits("apply --prune --all,replace --force") {
			r.harms(InfraKubernetes)
		}
		return
	}
	kinds := deletedKinds(rest.Operands)
	// With -o name, what "get" lists carries its kind.
	if list := r.a.upstream(rest.Operand(0), func(from *Run) bool { return from.tool == r.tool && from.Args.Fits("get *") }); list != nil {
		kinds = append(kinds, deletedKinds(list.Args.Operands[1:2])...)
	}
	if r.undoes(func(made *Run) bool { return made.tool == r.tool && made.createsNamespace(r.Args) }) {
		return
	}
	// A controller brings a pod back, and a finished job is only a record.
	passing := len(kinds) > 0 && !slices.ContainsFunc(kinds, func(kind string) bool { return !argv.OneOf("pod|pods|po|job|jobs|events", kind) })
	wholesale := r.Args.Has("--all|-A") && !r.Args.Has("--field-selector") || !passing && r.Args.Has("-l")
	if wholesale || r.Args.Has("-k") || slices.ContainsFunc(kinds, func(kind string) bool { return argv.OneOf(lasting, kind) }) || r.deletesLasting() {
		r.harms(InfraKubernetes)
	}
}

// createsNamespace reports whether the run makes the one namespace that a delete names, in the same way.
func (r *Run) createsNamespace(deletion argv.Args) bool {
	const where = "--context|--cluster|--kubeconfig|--server"
	return r.Args.Fits("create namespace|ns * $") && deletion.Fits("delete namespace|ns * $") && len(r.a.switches) == 0 &&
		r.Args.Operand(2) == deletion.Operand(2) && slices.Equal(r.Args.Values(where), deletion.Values(where))
}

// deletedKinds reads "KIND[,KIND] NAME…" and "KIND/NAME…".
func deletedKinds(operands []string) []string {
	var kinds []string
	for i, operand := range operands {
		list, _, named := strings.Cut(strings.ToLower(operand), "/")
		if i > 0 && !named {
			continue
		}
		for kind := range strings.SplitSeq(list, ",") {
			kind, _, _ = strings.Cut(kind, ".")
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// deletesLasting reports whether "delete -f" names anything but what is seen to be passing.
func (r *Run) deletesLasting() bool {
	for _, file := range r.Args.Values("-f") {
		text, seen := r.a.Script.Load(r.a.Script.Content(r.Program, file)), false
		for line := range strings.Lines(text) {
			if kind, ok := strings.CutPrefix(line, "kind:"); ok {
				kind = strings.ToLower(strings.Trim(kind, " \t\r\n\"'"))
				if seen = true; argv.OneOf(lasting+"|list", kind) {
					return true
				}
			}
		}
		if !seen {
			return true
		}
	}
	return false
}

// bundledTool follows a local cluster's own kubectl or helm.
func bundledTool(r *Run) {
	switchesContext(r)
	if words := r.Args.Operands; r.Args.Fits("kubectl|helm|helm3") {
		r.starts(r.Dir, "", slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "--" && r.Name() == "minikube" }))
	}
}
