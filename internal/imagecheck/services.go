package imagecheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// imageFlag returns the deploy that starts the values of a flag, if it is given.
func imageFlag(args argv.Args, names string) Deploy {
	if !args.Has(names) || isIdle(args) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) { r.named(args.Values(names)...) }}
}

// azureLists are the flags that take any number of words.
const azureLists = "--*env-vars|--*environment-variables|--secrets|--args|--command|--ids|--tags|--ports"

// serviceImage is imageFlag for a command that takes this many names after its
// verb. Where it gives no image, a computed word besides those may give one.
func serviceImage(args argv.Args, words []string, names int) Deploy {
	if args.Has("--image") || isIdle(args) {
		return imageFlag(args, "--image")
	}
	var loose []string
	flag := "" // the one that the next word may belong to
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, "-") && !strings.Contains(word, "="):
			flag = word
		case strings.HasPrefix(word, "-"):
			flag = ""
		case flag == "":
			loose = append(loose, word)
		case names > 0 || !argv.OneOf(azureLists, flag):
			flag = ""
		}
	}
	verb := slices.IndexFunc(loose, func(word string) bool { return argv.OneOf("deploy|create|update|up", word) })
	if loose = loose[verb+1:]; verb < 0 || len(loose) <= names || !slices.ContainsFunc(loose, shell.StartsUnknown) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) { r.noneComputed(loose) }}
}

// definition returns the deploy of a file that describes a service's containers.
func definition(args argv.Args, arg string) Deploy {
	if isIdle(args) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) {
		r.named(args.Values("--image")...)
		r.manifestsAt(arg, false)
	}}
}

// composeService returns the deploy of Compose files to a cloud.
func composeService(files []string) Deploy {
	var global argv.Args
	for _, file := range files {
		global.Flags = append(global.Flags, argv.Flag{Names: "--file", Value: file, HasValue: true})
	}
	return Deploy{read: func(r *reader) { r.composition(composition{global: global}) }}
}

func gcloud(words []string) Deploy {
	args := argv.Spec{Flags: "--image|--container-image= --project= --region= --account= --configuration= --format= --verbosity= " +
		"--impersonate-service-account= --billing-project= --platform= --source= --flags-file="}.Parse(words)
	if args.Fits("alpha|beta|preview") {
		args = args.After(1)
	}
	if rest, ok := args.Match("run services|jobs|worker-pools|multi-region-services replace"); ok {
		return definition(args, cmp.Or(rest.Operand(0), "service.yaml"))
	}
	if rest, ok := args.Match("run compose up"); ok && !isIdle(args) {
		return composeService(rest.Operands)
	}
	if !args.Fits("run deploy,run * deploy|create|update,compute * create-with-container|update-container") {
		return Deploy{}
	}
	if args.Has("--flags-file") && !isIdle(args) {
		return Deploy{read: func(r *reader) {
			r.fail(Location{}, "--flags-file may name an image; give the flags in the command")
		}}
	}
	if args.Has("--source") {
		return imageFlag(args, "--image")
	}
	return serviceImage(args, words, 1)
}

const azureImageFlags = "-i|--image|--container-image-name|--deployment-container-image-name|--docker-custom-image-name"

func azure(words []string) Deploy {
	args := argv.Spec{
		Flags: "-i|--image= --yaml= -f|--file|--compose-file-path= -n|--name= -g|--resource-group= --subscription= -o|--output= --ids=", Style: argv.Abbreviated,
	}.Parse(words)
	switch {
	case args.Fits("containerapp compose create") && !isIdle(args):
		return composeService([]string{cmp.Or(args.Value("--file"), "docker-compose.yml")})
	case args.Fits("webapp|functionapp create,webapp|functionapp config container set,webapp sitecontainers create|update"):
		return imageFlag(argv.Spec{Flags: azureImageFlags + "="}.Parse(words), azureImageFlags)
	case !args.Fits("containerapp create|update|up,containerapp job|revision|sessionpool create|update|start|copy,container create"):
		return Deploy{}
	case args.Has("--yaml|--file"):
		return definition(args, args.Value("--yaml|--file"))
	case args.Has("--source|--repo|--artifact"):
		return Deploy{} // --image then only names what is built
	}
	return serviceImage(args, words, 0)
}

func fly(words []string) Deploy {
	args := argv.Spec{Flags: "-i|--image= -a|--app= -c|--config= -t|--access-token= -r|--region= -e|--env= -n|--name= -o|--org= -p|--port= " +
		"-v|--volume= --vm-size= --vm-memory= --vm-cpus= --entrypoint= --restart= --schedule= -m|--metadata= --dockerfile= --strategy= " +
		"--build-arg= --image-label= --wait-timeout="}.Parse(words)
	if isIdle(args) || args.Has("--build-only|--no-deploy") {
		return Deploy{}
	}
	if rest, ok := args.Match("machine|machines|m run|create"); ok && rest.Operand(0) != "" && rest.Operand(0) != "." {
		return Deploy{read: func(r *reader) { r.named(rest.Operand(0)) }}
	}
	if rest, ok := args.Match("deploy !--image"); ok {
		return Deploy{read: func(r *reader) { r.flyConfig(rest.Operand(0), args.Value("--config")) }}
	}
	if args.Fits("deploy|launch|console,machine|machines|m|image update") {
		return imageFlag(args, "--image")
	}
	return Deploy{}
}

// flyConfig reads the image that an app is set to run. Without one, Fly builds from source.
func (r *reader) flyConfig(dir, name string) {
	file := r.run.Path(cmp.Or(name, path.Join(dir, "fly.toml")))
	if r.run.Remote != nil || !shell.HasUnknown(file) && (!r.unchanged(file) || !r.Disk.Exists(file)) {
		return
	}
	text, at, ok := r.input(file)
	if !ok {
		return
	}
	var config struct{ Build struct{ Image string } }
	if isManifestName(file) {
		for _, root := range r.scanOf(at).parse(text) {
			config.Build.Image = textField(field(root, "build"), "image")
		}
	} else if err := toml.Unmarshal([]byte(text), &config); err != nil {
		r.fail(at, "this is not usable TOML: %s", r.quote(err.Error()))
	}
	if image := config.Build.Image; image != "" {
		r.images = append(r.images, Image{image, Location{at.File, lineOf(text, image)}})
	}
}

func knative(words []string) Deploy {
	args := argv.Spec{Flags: "--image= -f|--filename= -n|--namespace= --context= --kubeconfig="}.Parse(words)
	switch {
	case !args.Fits("service|services|ksvc create|update|apply"):
		return Deploy{}
	case args.Has("-f"):
		return definition(args, args.Value("-f"))
	}
	return imageFlag(args, "--image")
}

func argoCD(words []string) Deploy {
	args := argv.Spec{Flags: "--kustomize-image= --server= --auth-token="}.Parse(words)
	if !args.Fits("app create|set --kustomize-image") || isIdle(args) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) {
		for _, pair := range args.Values("--kustomize-image") {
			r.named(overriding(pair))
		}
	}}
}

func kapp(words []string) Deploy {
	args := argv.Spec{Flags: "-f|--file= -a|--app= -n|--namespace="}.Parse(words)
	if !args.Fits("deploy|d !--diff-run") || isIdle(args) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) {
		for _, arg := range listed(args.Values("-f")) {
			r.manifestsAt(arg, true)
		}
	}}
}
