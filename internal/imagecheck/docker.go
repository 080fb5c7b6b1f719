package imagecheck

import (
	"strings"

	"intutic-gate/internal/argv"
)

const (
	engines     = "docker|podman|nerdctl|finch"
	dockerFlags = "-H|--host= -c|--context= --config= -l|--log-level= --tlscacert= --tlscert= --tlskey= --connection= --url= -n|--namespace="
	// serviceSwitches are the only flags of "docker service create" that take no value.
	serviceSwitches = "--detach|--init|--no-healthcheck|--no-resolve-image|--quiet|--read-only|--tty|--with-registry-auth|--help"
)

func dockerGlobals(words []string) argv.Args {
	return pastVariables(argv.Spec{Flags: dockerFlags, Style: argv.Ordered}.Parse(words))
}

func docker(words []string) Deploy {
	global := dockerGlobals(words)
	if len(global.Operands) < 2 || isIdle(global) {
		return Deploy{}
	}
	if global.Operand(0) == "compose" {
		return compose(global.Operands[1:])
	}
	if global.Fits("service create") {
		return createService(global.Operands[2:])
	}
	args := argv.Spec{Flags: "-c|--compose-file= --resolve-image= --image= -t|--tag= --platform= -o|--output="}.Parse(global.Operands)
	if isIdle(args) {
		return Deploy{}
	}
	if rest, ok := args.Match("stack deploy|up"); ok {
		return Deploy{read: func(r *reader) {
			r.noneComputed(rest.After(1).Operands)
			r.stack(listed(args.Values("-c")))
		}}
	}
	if args.Fits("service update") {
		return serviceImage(args, global.Operands, 1)
	}
	// Podman's answer to Compose.
	if rest, ok := args.MatchAny("kube play !--down,play kube !--down"); ok && len(rest.Operands) > 0 {
		return Deploy{Rule: RuleCompose, optional: true, read: func(r *reader) { r.manifestsAt(rest.Operands[len(rest.Operands)-1], false) }}
	}
	var pushed []string
	if rest, ok := args.MatchAny("push,image|manifest push"); ok && len(rest.Operands) > 0 {
		pushed = rest.Operands[len(rest.Operands)-1:]
	} else if args.Fits("build|buildx|builder|image --push,build|buildx|builder -o=*type=registry*|*push=true*") {
		pushed = args.Values("--tag")
	}
	if len(pushed) == 0 {
		return Deploy{}
	}
	return Deploy{optional: true, read: func(r *reader) {
		for _, text := range pushed {
			r.pushed(Image{Text: strings.TrimPrefix(text, "docker://")})
		}
	}}
}

// createService finds the image among the flags. What follows it is the container's own command.
func createService(words []string) Deploy {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--help":
			return Deploy{}
		case !strings.HasPrefix(word, "-"):
			return Deploy{read: func(r *reader) { r.named(word) }}
		case strings.HasPrefix(word, "--"):
			if word != "--" && !strings.Contains(word, "=") && !argv.OneOf(serviceSwitches, word) {
				i++
			}
		case len(strings.TrimLeft(word[1:], "dqt")) == 1:
			i++
		}
	}
	return Deploy{}
}

// pushed judges where an image is sent. It has no digest yet, and starts
// nothing, so only its registry can be wrong.
func (r *reader) pushed(image Image) {
	r.mayStart = true
	known := image.Text
	if at := strings.Index(r.withStandIns(known), standIn); at >= 0 {
		// What stands before the computed part says where it goes.
		known = known[:at]
		if end := strings.LastIndexAny(known, "/:@"); end > 0 && strings.Contains(known, "/") {
			known = known[:end] + "/x"
		} else {
			known = ""
		}
	}
	ref, err := ParseReference(known)
	switch shown := r.quote(image.Text); {
	case len(r.list.Registries) == 0:
	case err != nil:
		r.fail(image.Location, "the registry of %s cannot be told; write the reference out", shown)
	case !r.list.allowsRegistry(ref.Repository):
		r.problems = append(r.problems, Problem{Code: CodeUnknownRegistry, Location: image.Location, Image: shown, Message: shown + " " + r.list.outsideRegistries()})
	}
}
