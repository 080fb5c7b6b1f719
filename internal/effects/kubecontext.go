package effects

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// A contextSwitch is a change of the current Kubernetes context within the line.
type contextSwitch struct {
	by *Run
	// name is "" where the new context cannot be known.
	name string
}

func (a *Analysis) switchContext(by *Run, name string) {
	a.switches = append(a.switches, contextSwitch{by, name})
}

// switchesContext covers the programs that point kubectl at a cluster of their choosing.
func switchesContext(r *Run) {
	// A task stops at a step that fails. Any other line must be seen to.
	stops := r.Exit == shell.ExitCounts || r.Exit != shell.ExitIgnored && r.File != nil && r.File.Task != ""
	switch {
	case r.Name() == "kubectx" && len(r.Args.Operands) > 0:
		r.a.switchContext(r, strings.TrimPrefix(r.Args.Operand(0), "-"))
	case argv.OneOf("kind|k3d", r.Name()):
		rest, creates := r.Args.MatchAny("create cluster,cluster create")
		keeps := slices.Contains(r.Args.Values("--kubeconfig-switch-context|--kubeconfig-update-default"), "false")
		if creates && !keeps && stops && !r.Optional {
			name := cmp.Or(r.Args.Value("--name"), "kind")
			if r.Name() == "k3d" {
				name = cmp.Or(rest.Operand(0), "k3s-default")
			}
			r.a.switchContext(r, r.Name()+"-"+name)
		}
	case r.Name() == "minikube":
		if args := (argv.Spec{Flags: "-p|--profile="}).Parse(r.Program.Args[1:]); args.Fits("start !--keep-context") && stops && !r.Optional {
			r.a.switchContext(r, cmp.Or(args.Value("-p"), "minikube"))
		}
	case r.Args.Fits("... get-credentials|update-kubeconfig,... kubeconfig save"):
		r.a.switchContext(r, "")
	}
}

// IsKubernetes reports whether the run talks to a Kubernetes cluster.
func (r *Run) IsKubernetes() bool {
	return r.Program != nil && argv.OneOf(kubectlNames+"|helm|helm3|helmfile|flux|skaffold|kapp|kn|devspace|timoni|istioctl|velero", r.Name())
}

// KubeContext returns the context that a Kubernetes command would use: from its
// flags, an earlier part of the line, or the kubeconfig. It is "" if that
// cannot be known.
func (r *Run) KubeContext() string {
	name := r.kubeContext()
	if shell.HasUnknown(name) || r.Args.Has("--server|--cluster|--kube-apiserver") {
		return ""
	}
	return name
}

func (r *Run) kubeContext() string {
	if name := r.Args.Value("--context|--kube-context"); name != "" {
		return name
	}
	if name := r.variable("HELM_KUBECONTEXT"); name != "" && strings.HasPrefix(r.Name(), "helm") {
		return name
	}
	if r.Parent != nil && argv.OneOf("kubie|rancher", r.Parent.Name()) {
		return "" // they choose the cluster themselves
	}
	if r.Parent != nil && argv.OneOf("microk8s|minikube", r.Parent.Name()) {
		return r.Parent.Name()
	}
	config := cmp.Or(r.Args.Value("--kubeconfig"), r.variable("KUBECONFIG"), r.a.opts.Places.Home+"/.kube/config")
	for _, s := range slices.Backward(r.a.switches) {
		if s.by.Before(r.Program) {
			if s.by.Args.Value("--kubeconfig") != r.Args.Value("--kubeconfig") || s.by.variable("KUBECONFIG") != r.variable("KUBECONFIG") {
				return ""
			}
			if s.by.Optional && !r.Optional {
				return "" // the line may get here without the switch
			}
			return s.name
		}
	}
	if r.Remote != nil {
		return ""
	}
	// Of several files, the first that sets a context decides.
	for _, file := range filepath.SplitList(config) {
		if name, set := r.a.currentContext(r, r.Path(file)); set {
			return name
		}
	}
	return ""
}

func (r *Run) variable(name string) string {
	if value, ok := r.Getenv(name); ok || r.Remote != nil {
		return value
	}
	return r.a.opts.Getenv(name)
}

func (a *Analysis) currentContext(r *Run, file string) (name string, set bool) {
	if shell.HasUnknown(file) || a.WrittenBefore(r, file) {
		return "", true
	}
	name, cached := a.contexts[file]
	if !cached {
		const maxKubeconfig = 8 << 20
		text, _ := a.opts.Places.Disk.Unrecorded().ReadFile(file, maxKubeconfig) // kubectl skips a file that it cannot read
		var config struct {
			Current string `yaml:"current-context"`
		}
		// A kubeconfig is mostly certificates, so only the one line is parsed where it can be found.
		if _, line, found := strings.Cut("\n"+text, "\ncurrent-context:"); found {
			line, _, _ = strings.Cut(line, "\n")
			text = "current-context:" + line
		}
		if yaml.Unmarshal([]byte(text), &config) != nil {
			return "", true
		}
		name = config.Current
		put(&a.contexts, file, name)
	}
	return name, name != ""
}

// WrittenBefore reports whether the line changes the file before the run starts.
func (a *Analysis) WrittenBefore(r *Run, file string) bool {
	return slices.ContainsFunc(a.Effects, func(e Effect) bool {
		changes := e.Kind == Write || e.Kind == Delete || e.Kind == Move
		return changes && r != nil && e.Run != nil && e.Run.Before(r.Program) && e.Covers(file)
	})
}
