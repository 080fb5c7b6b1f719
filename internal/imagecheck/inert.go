package imagecheck

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// inertKinds are the resources that start no container, in the spellings that people type.
const inertKinds = "configmap|cm|secret|service|svc|ingress|ing|ingressclass|namespace|ns|endpoints|endpointslice|serviceaccount|sa|" +
	"role|rolebinding|clusterrole|clusterrolebinding|hpa|pdb|pvc|pv|node|no|networkpolicy|networkpolicies|netpol|route|" +
	"persistentvolumeclaim|persistentvolume|horizontalpodautoscaler|poddisruptionbudget|resourcequota|quota|limitrange|storageclass|sc|" +
	"priorityclass|volumesnapshot|customresourcedefinition|crd|certificate|cert|issuer|clusterissuer|sealedsecret|externalsecret|" +
	"secretstore|clustersecretstore|httproute|grpcroute|referencegrant|virtualservice|destinationrule|ingressroute|" +
	"servicemonitor|podmonitor|prometheusrule"

// imagelessGroups are the API groups in which "image" outside a pod names a
// disk, a ciphertext or something to watch.
const imagelessGroups = "*.upbound.io/*|*.crossplane.io/*|*.cnrm.cloud.google.com/*|*.services.k8s.aws/*|*.cluster.x-k8s.io/*|" +
	"image.toolkit.fluxcd.io/*|bitnami.com/*|external-secrets.io/*|*.gatekeeper.sh/*"

func isInert(kind string) bool {
	kind = strings.ToLower(kind)
	return argv.OneOf(inertKinds, kind) || argv.OneOf(inertKinds, strings.TrimSuffix(kind, "s")) || argv.OneOf(inertKinds, strings.TrimSuffix(kind, "es"))
}

// namesInert reports whether "VERB KIND[,KIND] NAME…" or "VERB KIND/NAME…" names only inert resources.
func namesInert(args argv.Args) bool {
	resources := listed([]string{args.Operand(1)})
	if strings.Contains(args.Operand(1), "/") {
		resources = args.After(1).Operands
	}
	return !slices.ContainsFunc(resources, func(resource string) bool {
		kind, _, _ := strings.Cut(resource, "/")
		return !isInert(kind)
	})
}

func isInertObject(object *yaml.Node) bool {
	kind := textField(object, "kind")
	if strings.HasSuffix(kind, "List") {
		return !slices.ContainsFunc(items(field(object, "items")), func(item *yaml.Node) bool { return !isInertObject(item) })
	}
	return isInert(kind) && !strings.Contains(textField(object, "apiVersion"), "knative") // its Service is a workload
}

// filtersInert reports whether a filter only adjusts what kubectl prints of
// inert resources, as when a Secret is copied to another namespace.
func (r *reader) filtersInert(run *effects.Run) bool {
	if !shell.IsUnknown(run.Stdin) || !onlyAdjusts(run) {
		return false
	}
	for _, input := range r.Analysis.Script.Unknowns(run.Stdin) {
		if input.From == nil {
			return false
		}
		switch from := r.Analysis.RunOf(input.From); {
		case from == nil:
			return false
		case toolName(from) == "kubectl" && kubectlArgs(from).Fits("get|create"):
			if args := kubectlArgs(from); !namesInert(args) || args.Has("-f|-k") {
				return false
			}
		case !r.filtersInert(from):
			return false
		}
	}
	return true
}

// onlyAdjusts reports whether a filter reads nothing but stdin, and adds no workload to it.
func onlyAdjusts(run *effects.Run) bool {
	args := argv.Spec{Flags: "-e|--expression= -f|--file|--from-file="}.Parse(run.Program.Args[1:])
	scripts := args.Operands
	switch name := toolName(run); {
	case name == "kubectl":
		return args.Fits("neat $ !-f")
	case argv.OneOf("sed|gsed|grep|egrep", name):
		scripts = slices.Concat(args.Values("-e"), scripts)
		if len(scripts) > max(1, len(args.Values("-e"))) {
			return false
		}
	case argv.OneOf("yq|jq", name):
		scripts = slices.DeleteFunc(slices.Concat(args.Values("-e"), scripts), func(word string) bool { return argv.OneOf("e|eval|-", word) })
		if len(scripts) > 1 {
			return false
		}
	default:
		return false
	}
	const adding = "*image*|*container*|*kind*|*.yaml*|*.yml*|*.json*|*load*|*env(*|*$env*"
	return !args.Has("-f") && !slices.ContainsFunc(scripts, func(script string) bool {
		return shell.StartsUnknown(script) || argv.OneOf(adding, strings.ToLower(script))
	})
}
