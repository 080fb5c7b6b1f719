package imagecheck

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// kubectlFlags has every flag that takes a value in the subcommands read here.
const kubectlFlags = shell.KubectlFlags + " " + kustomizeFlags + " --as-uid= --kuberc= --username= --password= --tls-server-name= --profile= --profile-output= " +
	"--vmodule= --log-flush-frequency= -f|--filename= -k|--kustomize= -R|--recursive -l|--selector|--labels= --template= --field-manager= " +
	"--grace-period= --timeout= --prune-allowlist= --subresource= --raw= --image|--docker-image= --image-pull-policy= --annotations= " +
	"--overrides= --override-type= --pod-running-timeout= --port= --restart= -p|--patch= --patch-file= --type= -c|--container= " +
	"--copy-to= --custom= --set-image= --target= -r|--replicas= --from= --schedule= --from-literal= --from-file= --from-env-file= " +
	"--source= --name= --dry-run=?"

func kubectlArgs(run *effects.Run) argv.Args {
	return argv.Spec{Flags: kubectlFlags}.Parse(run.Program.Args[1:])
}

func kubectl(args argv.Args) Deploy {
	if isIdle(args) || args.Has("--local") {
		return Deploy{}
	}
	if rest, ok := args.Match("argo rollouts"); ok {
		args = rest
	}
	// A computed subcommand may be apply.
	if args.Has("-f|-k") && len(args.Operands) > 0 && len(pastVariables(args).Operands) == 0 {
		return Deploy{read: func(r *reader) { r.kubectlFiles(args) }}
	}
	return kubectlSubcommand(pastVariables(args))
}

func kubectlSubcommand(args argv.Args) Deploy {
	switch args.Operand(0) {
	case "apply", "create", "replace", "run", "debug", "new-app", "set", "patch", "edit":
	default:
		// After a flag that is not listed, the first operand may be only its value.
		if !args.Fits("apply|create|replace|run|debug|patch,set image") {
			return Deploy{}
		}
	}
	if rest, ok := args.MatchAny("apply !*-last-applied,replace,create -f|-k"); ok {
		return Deploy{read: func(r *reader) {
			r.noneComputed(rest.Operands)
			r.kubectlFiles(args)
		}}
	}
	if rest, ok := args.Match("set image"); ok {
		return Deploy{read: func(r *reader) { r.setImage(rest.Operands) }}
	}
	switch {
	case args.Fits("new-app !--image"):
		return Deploy{read: func(r *reader) {
			r.fail(Location{}, "new-app chooses its own image; name one with --image")
		}}
	case args.Fits("run|debug|new-app,create --image,create deployment|deploy|cronjob|cj"):
		return Deploy{read: func(r *reader) { r.kubectlImages(args) }}
	case args.Fits("patch") && !namesInert(args):
		return Deploy{read: func(r *reader) { r.kubectlPatch(args) }}
	case args.Fits("edit") && !namesInert(args):
		return Deploy{read: func(r *reader) {
			r.fail(Location{}, "an editor's changes cannot be seen beforehand; use kubectl patch, set image or apply")
		}}
	}
	return Deploy{}
}

func (r *reader) kubectlFiles(args argv.Args) {
	if args.Has("--edit") {
		r.fail(Location{}, "an editor's changes cannot be seen beforehand; leave out --edit")
	}
	for _, arg := range listed(args.Values("-f")) {
		r.manifestsAt(arg, args.Has("-R"))
	}
	// Past -f, the shell hands over the rest of a wildcard's matches as operands.
	for _, operand := range args.Operands {
		if isManifestName(operand) {
			r.manifestsAt(operand, false)
		}
	}
	if args.Has("-k") {
		r.kustomize(args.Value("-k"), "")
	}
}

// kubectlImages reads run, debug, and create with --image.
func (r *reader) kubectlImages(args argv.Args) {
	before := len(r.images)
	r.named(listed(args.Values("--image"))...)
	for _, pair := range listed(args.Values("--set-image")) {
		r.named(overriding(pair))
	}
	for _, overrides := range args.Values("--overrides") {
		r.scanOf(Location{}).patch(overrides)
	}
	r.patchFile(args.Value("--custom"))
	if own := args.Operands; len(r.images) == before {
		if args.Separator >= 0 {
			own = own[:args.Separator]
		}
		r.noneComputed(own)
	}
}

func (r *reader) setImage(operands []string) {
	first := slices.IndexFunc(operands, func(operand string) bool { return strings.Contains(operand, "=") })
	if first < 0 {
		r.noneComputed(operands)
		return
	}
	for _, pair := range operands[first:] {
		r.named(overriding(pair))
	}
}

func (r *reader) kubectlPatch(args argv.Args) {
	if !args.Has("-p|--patch-file") {
		r.noneComputed(args.Operands)
	}
	s := r.expand(args.Value("-p"), r.computedOutput)
	scan{r, func(line int) Location {
		if at := s.locate(line); at.File != "stdin" {
			return at
		}
		return Location{}
	}}.patch(s.text.String())
	r.patchFile(args.Value("--patch-file"))
}

func (r *reader) patchFile(arg string) {
	if arg == "" {
		return
	}
	if text, from, ok := r.input(arg); ok {
		r.scanOf(from).patch(text)
	}
}

// kubectlOutput reads the manifests that kubectl prints for another to apply.
func (r *reader) kubectlOutput(args argv.Args) {
	switch d := kubectlSubcommand(args); {
	case args.Fits("kustomize"):
		r.kustomizeOutput(args, "kustomize")
	case args.Fits("get") && namesInert(args):
	case args.Fits("neat $") && !args.Has("-f"):
		r.manifestStream(r.run.Stdin)
	case args.Fits("label|annotate --local -f,set env|resources|serviceaccount|sa|selector|subject --local -f"):
		r.kubectlFiles(argv.Args{Flags: args.Flags})
	case !args.Fits("create|run|apply|expose|autoscale"):
		r.computedOutput(r.run)
	case d.read != nil:
		d.read(r)
	}
}
