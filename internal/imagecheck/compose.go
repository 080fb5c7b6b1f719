package imagecheck

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

const (
	composeUpFlags  = "--attach= --no-attach= --exit-code-from= --pull= --scale= -t|--timeout= --wait-timeout="
	composeRunFlags = "--cap-add= --cap-drop= --entrypoint= -e|--env= --env-from-file= -l|--label= --name= -p|--publish= --pull= -u|--user= -v|--volume= -w|--workdir="
)

// A composition is a Compose project as a command names it.
type composition struct {
	// global holds the flags before the subcommand.
	global   argv.Args
	services []string
	// builds is set when every service that can be built is.
	builds bool
}

func compose(words []string) Deploy {
	global := argv.Spec{Flags: shell.ComposeFlags + " " + shell.DockerFlags, Style: argv.Ordered}.Parse(words)
	spec := argv.Spec{Flags: composeUpFlags}
	switch global.Operand(0) {
	case "up", "create", "watch", "scale":
	case "run":
		spec = argv.Spec{Flags: composeRunFlags, Style: argv.Ordered}
	case "push":
		return Deploy{Rule: RuleCompose, needs: never, read: func(r *reader) {
			for _, service := range r.services(composition{global: global}) {
				if field(service.node, "build") != nil && service.Text != "" {
					r.pushed(service.Image)
				}
			}
		}}
	default:
		return Deploy{}
	}
	own := spec.Parse(global.Operands[1:])
	if isIdle(global) || isIdle(own) {
		return Deploy{}
	}
	c := composition{global: global, services: own.Operands, builds: own.Has("--build")}
	if spec.Style == argv.Ordered {
		c.services = c.services[:min(1, len(c.services))]
	}
	return Deploy{Rule: RuleCompose, needs: never, read: func(r *reader) { r.composition(c) }}
}

func (r *reader) composition(c composition) {
	for _, service := range r.services(c) {
		// Compose pulls before it builds, so a name that someone can publish under is still an image.
		local := c.builds || !strings.Contains(service.Text, "/") || argv.OneOf("build|never", textField(service.node, "pull_policy"))
		if service.Text != "" && (field(service.node, "build") == nil || !local) {
			r.images = append(r.images, service.Image)
		}
	}
}

// A service is one entry of a rendered Compose file.
type service struct {
	Image
	node *yaml.Node
}

func (r *reader) services(c composition) []service {
	before := len(r.problems)
	job := rendering{programs: []string{"docker compose", "docker-compose"}}
	if strings.HasSuffix(r.programName(), "-compose") {
		slices.Reverse(job.programs)
	}
	dir, ok := r.path(c.global.Value("--project-directory"))
	if !ok {
		return nil
	}
	lines := map[string]Location{}
	files := c.global.Values("--file")
	for _, arg := range files {
		job.args = append(job.args, "--file="+r.composeFile(arg, &job, lines))
	}
	if len(files) == 0 {
		files = r.defaultComposeFiles(dir)
		for _, file := range files {
			r.composeFile(file, &job, lines)
		}
	}
	job.args = append(job.args, r.composeFlags(c.global, &job)...)
	job.args = append(job.args, "config", "--")
	for _, name := range c.services {
		name, _, _ = strings.Cut(name, "=")
		job.args = append(job.args, name)
	}
	r.noneComputed(c.services)
	// Compose reads the .env of the folder that it runs in, and of its first file.
	for _, folder := range []string{dir, path.Dir(r.run.Path(files[0]))} {
		if !c.global.Has("--env-file") && len(r.problems) == before {
			r.unchanged(folder + "/.env")
		}
	}
	if len(r.problems) > before {
		return nil
	}
	return r.renderServices(job, r.in(r.run.Path(files[0])), lines)
}

func (r *reader) composeFlags(global argv.Args, job *rendering) []string {
	var flags []string
	for _, flag := range global.Flags {
		switch {
		case flag.Is("--env-file"):
			if file, ok := r.path(flag.Value); ok && r.unchanged(file) {
				host, _ := r.onHost(file)
				flags = append(flags, "--env-file="+host)
			}
		case flag.Is("--project-directory"):
			host, _ := r.onHost(r.run.Path(flag.Value))
			flags = append(flags, "--project-directory="+host)
		case flag.Is("--profile") && shell.HasUnknown(flag.Value):
			flags = append(flags, "--profile=*")
		case flag.Is("--profile"):
			flags = append(flags, "--profile="+flag.Value)
		case flag.Is("--project-name"):
			flags = append(flags, "--project-name="+r.withStandIns(flag.Value))
		}
	}
	if profiles, _ := r.run.Getenv("COMPOSE_PROFILES"); shell.HasUnknown(profiles) {
		job.variables = append(job.variables, "COMPOSE_PROFILES=*")
	}
	return flags
}

// defaultComposeFiles returns the files that Compose finds for itself. It is never empty.
func (r *reader) defaultComposeFiles(dir string) []string {
	if files := r.variable(r.run, "COMPOSE_FILE"); files != "" {
		return filepath.SplitList(files)
	}
	settings, _ := r.Disk.Unrecorded().ReadFile(dir+"/.env", maxFile) // most projects have none
	for line := range strings.Lines(settings) {
		if files, ok := strings.CutPrefix(strings.TrimPrefix(line, "export "), "COMPOSE_FILE="); ok && strings.Trim(files, " \r\n\"'") != "" {
			return filepath.SplitList(strings.Trim(files, " \r\n\"'"))
		}
	}
	for folder := range place.Upward(dir) {
		if file := r.existing(folder, "compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"); file != "" {
			r.unchanged(folder + "/{docker-,}compose{.override,}.{yml,yaml}")
			override := r.existing(folder, "compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")
			return slices.DeleteFunc([]string{file, override}, func(file string) bool { return file == "" })
		}
	}
	return []string{dir + "/compose.yaml"}
}

// composeFile reads a file before Compose does, and returns the name to give it by.
func (r *reader) composeFile(arg string, job *rendering, lines map[string]Location) string {
	text, name := r.handOver(arg, job)
	at, dir := Location{File: "stdin"}, r.run.Dir
	if !isStream(arg) {
		at, dir = r.in(r.run.Path(arg)), path.Dir(r.run.Path(arg))
	}
	r.surveyCompose(text, at, dir, lines, map[string]bool{})
	return name
}

// surveyCompose notes the line of each service's image, and follows include and extends.
func (r *reader) surveyCompose(text string, at Location, dir string, lines map[string]Location, seen map[string]bool) {
	follow := func(node *yaml.Node) {
		switch file := place.Join(dir, node.Value); {
		case isRepository(node.Value):
			r.fail(Location{at.File, node.Line}, "%s is remote; download it first, and name the copy", r.quote(node.Value))
		case !seen[file] && !strings.Contains(node.Value, "$"):
			seen[file] = true
			text, _ := r.read(file)
			r.surveyCompose(text, r.in(file), path.Dir(file), lines, seen)
		}
	}
	for _, root := range r.scanOf(at).parse(text) {
		for _, entry := range items(field(root, "include")) {
			for _, name := range items(cmp.Or(field(entry, "path"), entry)) {
				follow(name)
			}
		}
		for name, service := range members(field(root, "services")) {
			if file := field(field(service, "extends"), "file"); file != nil {
				follow(file)
			}
			if image := field(service, "image"); image != nil {
				lines[name.Value] = Location{at.File, image.Line}
			} else if lines[name.Value].File == "" {
				lines[name.Value] = Location{at.File, name.Line}
			}
		}
	}
}

func (r *reader) renderServices(job rendering, project Location, lines map[string]Location) []service {
	var ok bool
	if job.dir, ok = r.onHost(r.run.Dir); !ok {
		return nil
	}
	var variables []string
	for name, value := range r.run.Env() {
		variables = append(variables, name+"="+r.withStandIns(value))
	}
	slices.Reverse(variables) // the latest must come last
	job.variables = append(variables, job.variables...)
	text, err := r.render(job)
	if err != nil {
		r.fail(project, "%v", err)
	}
	var services []service
	for _, root := range r.scanOf(project).parse(text) {
		for name, node := range members(field(root, "services")) {
			services = append(services, service{Image{textField(node, "image"), cmp.Or(lines[name.Value], project)}, node})
		}
	}
	return services
}

// stack reads Swarm's kind of Compose file, which has no .env and builds nothing.
func (r *reader) stack(files []string) {
	before, lines := len(r.problems), map[string]Location{}
	job := rendering{programs: []string{"docker stack config"}}
	for _, arg := range files {
		job.args = append(job.args, "--compose-file="+r.composeFile(arg, &job, lines))
	}
	if len(files) == 0 {
		r.fail(Location{}, "the command names no Compose file; give one with -c")
	}
	if len(r.problems) > before {
		return
	}
	for _, service := range r.renderServices(job, r.in(r.run.Path(files[0])), lines) {
		r.images = append(r.images, service.Image)
	}
}
