package imagecheck

import (
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// A Deploy is a program that can start an image, or publish one.
type Deploy struct {
	Run *effects.Run
	// Rule is the id that sets its level.
	Rule string
	// optional deploys are checked only where an allowlist exists.
	optional bool
	read     func(*reader)
}

// Deploys returns the deploys of a call. It looks at no file.
func Deploys(analysis *effects.Analysis) []Deploy {
	var deploys []Deploy
	for _, run := range analysis.Runs {
		if len(run.Program.Args) < 2 {
			continue
		}
		if d := recognise(run); d.read != nil {
			if d.Run = run; d.Rule == "" {
				d.Rule = RuleImages
			}
			deploys = append(deploys, d)
		}
	}
	return deploys
}

// toolName returns "kubectl" and "helm" for their other names too, such as oc and kubectl-1.34.
func toolName(run *effects.Run) string {
	name := run.Name()
	switch bare := strings.TrimRight(name, digits+".-_v"); {
	case bare == "kubectl" || bare == "helm":
		return bare
	case name == "oc" || name == "k" || name == "kubecolor" || name == "kubectl-argo-rollouts":
		return "kubectl"
	}
	return name
}

func recognise(run *effects.Run) Deploy {
	name, words := toolName(run), run.Program.Args[1:]
	switch {
	case argv.OneOf(engines, name):
		return docker(words)
	case argv.OneOf(composePrograms, name):
		return compose(words)
	}
	switch name {
	case "kubectl":
		return kubectl(kubectlArgs(run))
	case "helm":
		return helm(helmArgs(run))
	case "gcloud":
		return gcloud(words)
	case "az":
		return azure(words)
	case "fly", "flyctl":
		return fly(words)
	case "aws":
		return aws(words)
	case "kn":
		return knative(words)
	case "argocd":
		return argoCD(words)
	case "kapp":
		return kapp(words)
	case "helmfile", "skaffold", "tk", "devspace", "timoni":
		if run.Actions&effects.Deploy != 0 {
			return Deploy{read: func(r *reader) {
				r.fail(Location{}, "%s makes its manifests as it deploys, so their images cannot be seen; render them to a file first, and apply that", name)
			}}
		}
	}
	// Scripts often keep the program in a variable.
	if shell.HasUnknown(name) {
		if args := kubectlArgs(run); args.Fits("apply -f|-k,set image") {
			return kubectl(args)
		}
		if args := helmArgs(run); args.Fits("upgrade --install") {
			return helm(args)
		}
	}
	return Deploy{}
}

// isIdle reports whether the arguments ask only for help or a dry run.
func isIdle(args argv.Args) bool {
	mode := args.Value("--dry-run")
	return args.Has("--help|-h") || args.Has("--dry-run") && !argv.OneOf("none|0|f|F", mode) && !shell.HasUnknown(mode)
}

// pastVariables skips the operands before a subcommand that stand for options.
func pastVariables(args argv.Args) argv.Args {
	for shell.IsUnknown(args.Operand(0)) {
		args = args.After(1)
	}
	return args
}

// noneComputed fails where a word could add to what is deployed.
func (r *reader) noneComputed(words []string) {
	for _, word := range words {
		if shell.StartsUnknown(word) {
			r.fail(Location{}, "the argument %s is computed, so what is deployed cannot be known; write it out", r.quote(word))
		}
	}
}

// listed splits the values of a flag that takes a comma-separated list.
func listed(values []string) []string {
	var items []string
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			items = append(items, strings.Trim(item, `"`))
		}
	}
	return items
}

// variable returns what a variable holds for the run.
func (c *Checker) variable(run *effects.Run, name string) string {
	if value, set := run.Getenv(name); set || run.Remote != nil {
		return value
	}
	return c.Getenv(name)
}
