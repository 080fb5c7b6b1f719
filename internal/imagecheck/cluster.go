package imagecheck

import (
	"cmp"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// localContexts are the names that local cluster tools give their contexts.
const localContexts = "kind-*|k3d-*|minikube|docker-desktop|docker-for-desktop|rancher-desktop|orbstack|colima|colima-*|microk8s|crc-admin|crc-developer"

type kubeconfig struct {
	Contexts []struct {
		Name    string
		Context struct{ Cluster string }
	}
	Clusters []struct {
		Name    string
		Cluster struct{ Server string }
	}
}

// isLocalCluster goes by the context's name, unless the kubeconfig gives it a server elsewhere.
func (c *Checker) isLocalCluster(run *effects.Run) bool {
	context := run.KubeContext()
	if run.Remote != nil || !argv.OneOf(localContexts, context) || c.variable(run, "HELM_KUBEAPISERVER") != "" {
		return false
	}
	if slices.ContainsFunc(c.Analysis.Runs, func(other *effects.Run) bool {
		return other.Before(run.Program) && other.IsKubernetes() && other.Args.Fits("config rename-context|set-cluster|set,config set-context --cluster")
	}) {
		return false
	}
	var all kubeconfig
	for _, file := range filepath.SplitList(cmp.Or(run.Args.Value("--kubeconfig"), c.variable(run, "KUBECONFIG"), c.Places.Home+"/.kube/config")) {
		text, _ := c.Disk.Unrecorded().ReadFile(run.Path(file), MaxFile) // kubectl skips a file that it cannot read
		var one kubeconfig
		if yaml.Unmarshal([]byte(text), &one) != nil {
			return false
		}
		all.Contexts, all.Clusters = append(all.Contexts, one.Contexts...), append(all.Clusters, one.Clusters...)
	}
	for _, entry := range all.Contexts {
		for _, cluster := range all.Clusters {
			if entry.Name == context && cluster.Name == entry.Context.Cluster {
				return isNearby(cluster.Cluster.Server)
			}
		}
	}
	// A switch to a context that does not exist fails, and leaves the current one.
	return len(all.Contexts) == 0 || run.Args.Has("--context|--kube-context") || !slices.ContainsFunc(c.Analysis.Runs, func(other *effects.Run) bool {
		switches := other.Name() == "kubectx" || other.IsKubernetes() && other.Args.Fits("config use-context|use")
		return switches && other.Before(run.Program) && other.Exit != shell.ExitCounts
	})
}

// isNearby reports whether a server can be this machine, or a virtual one on it.
func isNearby(server string) bool {
	address, err := url.Parse(server)
	if err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return argv.OneOf("localhost|*.localhost|*.docker.internal|*.orb.local|*.crc.testing|*-control-plane", address.Hostname())
}
