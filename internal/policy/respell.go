package policy

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// family returns one name for all those that a program goes by.
func family(program string) string {
	switch program {
	case "docker-compose":
		return "docker"
	case "gmake":
		return "make"
	case "gradlew":
		return "gradle"
	case "mvnw":
		return "mvn"
	}
	if base, version, _ := strings.Cut(program, "3"); (base == "pip" || base == "python") && strings.Trim(version, ".0123456789") == "" {
		return base
	}
	return program
}

// synonyms returns the groups of words that mean the same to a program.
func synonyms(program string) string {
	switch program {
	case "npm":
		return "install|i|in|add uninstall|remove|rm|r|un|unlink run|run-script test|t|tst update|up|upgrade ci|clean-install exec|x"
	case "pnpm", "bun":
		return "install|i remove|rm|uninstall|un update|up"
	case "cargo":
		return "build|b check|c run|r test|t remove|rm"
	case "brew":
		return "uninstall|remove|rm"
	case "helm":
		return "uninstall|delete|del|un"
	case "kubectl", "oc":
		return "namespace|namespaces|ns pod|pods|po deployment|deployments|deploy service|services|svc secret|secrets configmap|configmaps|cm " +
			"node|nodes|no statefulset|statefulsets|sts daemonset|daemonsets|ds job|jobs cronjob|cronjobs|cj ingress|ingresses|ing " +
			"persistentvolumeclaim|persistentvolumeclaims|pvc persistentvolume|persistentvolumes|pv customresourcedefinition|customresourcedefinitions|crd|crds"
	}
	return ""
}

// respell returns a rule's example as the run would spell it. An example that is
// only a name stays as it is: a rule against docker-compose may ask for docker compose.
func respell(example []string, run *effects.Run) []string {
	name, program := shell.ProgramName(example[0]), family(run.Name())
	if len(example) == 1 || family(name) != program {
		return example
	}
	if name == run.Name() && synonyms(program) == "" && !run.Args.Fits("push") && !takesTargets(program) {
		return example
	}
	words, operands := slices.Clone(example[1:]), run.Args.Operands
	switch {
	case name == "docker-compose" && run.Name() == "docker":
		words = slices.Insert(words, 0, "compose")
	case name == "docker" && run.Name() == "docker-compose":
		if words[0] != "compose" {
			return example
		}
		words = words[1:]
	case takesTargets(program) && len(operands) > 1 && !slices.Contains(words, operands[0]):
		words = slices.Insert(words, 0, operands[0]) // any target may come first
	}
	pushes := program == "git" && run.Args.Fits("push")
	for i, word := range words {
		same := word
		for group := range strings.FieldsSeq(synonyms(program)) {
			if argv.OneOf(group, word) {
				same = group
			}
		}
		if same == word && !pushes || slices.Contains(operands, word) {
			continue
		}
		if at := slices.IndexFunc(operands, func(operand string) bool { return argv.OneOf(same, subjectOf(operand, pushes)) }); at >= 0 {
			words[i] = operands[at]
		}
	}
	return slices.Insert(words, 0, run.Name())
}

func takesTargets(program string) bool { return argv.OneOf("make|gradle|mvn|rake|task", program) }

// subjectOf returns the branch that a refspec pushes to, or else the kind in KIND/NAME.
func subjectOf(operand string, isRefspec bool) string {
	if isRefspec {
		return strings.TrimPrefix(strings.TrimPrefix(operand[strings.LastIndex(operand, ":")+1:], "+"), "refs/heads/")
	}
	kind, _, _ := strings.Cut(operand, "/")
	return kind
}
