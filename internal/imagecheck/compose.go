package imagecheck

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

const (
	composePrograms = "docker-compose|podman-compose"
	composeUpFlags  = "--attach= --no-attach= --exit-code-from= --pull= --scale= -t|--timeout= --wait-timeout="
	composeRunFlags = "--cap-add= --cap-drop= --entrypoint= -e|--env= --env-from-file= -l|--label= --name= -p|--publish= --pull= -u|--user= -v|--volume= -w|--workdir="
)

// officialImages are the common bare names that Docker Hub answers to. Nobody else can publish one.
const officialImages = "alpine|busybox|caddy|debian|elasticsearch|golang|haproxy|httpd|mariadb|memcached|mongo|mysql|nginx|node|openjdk|php|" +
	"postgres|python|rabbitmq|redis|registry|ruby|rust|tomcat|traefik|ubuntu|wordpress"

// A composition is a Compose project as a command names it.
type composition struct {
	// global holds the flags before the subcommand.
	global   argv.Args
	services []string
	// These stand for --build and --pull always.
	builds, pulls bool
	// alone is set when the services start without those that they depend on.
	alone bool
}

func composeGlobals(words []string) argv.Args {
	return argv.Spec{Flags: shell.ComposeFlags + " " + shell.DockerFlags, Style: argv.Ordered}.Parse(words)
}

// composeOf returns the arguments of a run of Compose, and none for any other program.
func composeOf(run *effects.Run) argv.Args {
	if len(run.Program.Args) < 2 {
		return argv.Args{}
	}
	switch words := run.Program.Args[1:]; {
	case argv.OneOf(composePrograms, run.Name()):
		return composeGlobals(words)
	case argv.OneOf(engines, run.Name()):
		if global := dockerGlobals(words); global.Operand(0) == "compose" {
			return composeGlobals(global.Operands[1:])
		}
	}
	return argv.Args{}
}

func compose(words []string) Deploy {
	global := composeGlobals(words)
	spec := argv.Spec{Flags: composeUpFlags}
	switch global.Operand(0) {
	case "up", "create", "watch", "scale":
	case "run":
		spec = argv.Spec{Flags: composeRunFlags, Style: argv.Ordered}
	case "push":
		return Deploy{Rule: RuleCompose, optional: true, read: func(r *reader) {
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
	c := composition{global: global, services: own.Operands, builds: own.Has("--build"), alone: own.Has("--no-deps")}
	c.pulls = own.Value("--pull") == "always"
	if spec.Style == argv.Ordered {
		c.services = c.services[:min(1, len(c.services))]
	}
	return Deploy{Rule: RuleCompose, optional: true, read: func(r *reader) { r.composition(c) }}
}

func (r *reader) composition(c composition) {
	services, built := r.services(c), map[string]bool{}
	for _, service := range services {
		if field(service.node, "build") != nil && r.isBuiltHere(service, c) {
			built[service.Text] = true
		}
	}
	alone := c.alone && len(c.services) > 0 && !slices.ContainsFunc(c.services, shell.HasUnknown)
	for _, service := range services {
		if alone && !slices.Contains(c.services, service.name) {
			continue
		}
		if service.Text != "" && !built[service.Text] {
			r.images = append(r.images, service.Image)
		}
		for _, volume := range items(field(service.node, "volumes")) {
			if source := textField(volume, "source"); textField(volume, "type") == "image" && !built[source] {
				r.images = append(r.images, Image{source, service.Location})
			}
		}
	}
}

// isBuiltHere reports whether a service that can be built runs what was built.
// Compose pulls before it builds, so a name that someone can publish under is still an image.
func (r *reader) isBuiltHere(s service, c composition) bool {
	policy := textField(s.node, "pull_policy")
	name, _, _ := strings.Cut(s.Text, ":")
	switch {
	case c.builds, !strings.Contains(s.Text, "/") && !argv.OneOf(officialImages, name):
		return true
	case c.pulls || policy == "always":
		return false
	}
	return argv.OneOf("build|never", policy) || r.builtEarlier(s.name, c)
}

// builtEarlier reports whether the line has built a service of the same project.
func (r *reader) builtEarlier(name string, c composition) bool {
	return r.Analysis != nil && slices.ContainsFunc(r.Analysis.Runs, func(run *effects.Run) bool {
		global := composeOf(run)
		if global.Operand(0) != "build" || !run.Before(r.run.Program) || run.Idle || run.Optional && !r.run.Optional ||
			run.Dir != r.run.Dir || !slices.Equal(global.Flags, c.global.Flags) {
			return false
		}
		named := argv.Spec{Flags: "--build-arg= --builder= -m|--memory= --ssh= --progress="}.Parse(global.Operands[1:]).Operands
		return len(named) == 0 || slices.Contains(named, name)
	})
}

// A service is one entry of a rendered Compose file.
type service struct {
	Image
	name string
	node *yaml.Node
}

func (r *reader) services(c composition) []service {
	before := len(r.problems)
	// The services' own env_files hold secrets, and no image.
	s := &composeSurvey{job: rendering{programs: []string{"docker compose", "docker-compose"}, recent: "--no-env-resolution"}}
	job := &s.job
	if strings.HasSuffix(r.run.Name(), "-compose") {
		slices.Reverse(job.programs)
	}
	dir, ok := r.path(c.global.Value("--project-directory"))
	if !ok {
		return nil
	}
	files := c.global.Values("--file")
	for _, arg := range files {
		job.args = append(job.args, "--file="+r.composeFile(arg, s))
	}
	if len(files) == 0 {
		files = r.defaultComposeFiles(dir)
		for _, file := range files {
			r.composeFile(file, s)
		}
	}
	job.args = slices.Concat(job.args, r.composeFlags(c.global, job), []string{"config", job.recent, "--"})
	for _, name := range c.services {
		name, _, _ = strings.Cut(name, "=")
		job.args = append(job.args, r.withStandIns(name))
	}
	// A computed name may be that of any service.
	if slices.ContainsFunc(c.services, shell.HasUnknown) {
		job.args = slices.Concat([]string{"--profile=*"}, job.args[:len(job.args)-len(c.services)])
	}
	// Compose reads the .env of the folder that it runs in, and of its first file.
	for _, folder := range []string{dir, path.Dir(r.run.Path(files[0]))} {
		if !c.global.Has("--env-file") && len(r.problems) == before {
			r.settingsFile(folder + "/.env")
		}
	}
	if len(r.problems) > before {
		return nil
	}
	return r.renderServices(s, r.in(r.run.Path(files[0])))
}

func (r *reader) composeFlags(global argv.Args, job *rendering) []string {
	var flags []string
	envFiles := global.Values("--env-file")
	if files := r.variable(r.run, "COMPOSE_ENV_FILES"); len(envFiles) == 0 && files != "" {
		envFiles = strings.Split(files, ",")
	}
	for _, arg := range envFiles {
		if file, ok := r.path(arg); ok {
			if file != os.DevNull {
				r.settingsFile(file)
			}
			host, _ := r.onHost(file)
			flags = append(flags, "--env-file="+host)
		}
	}
	for _, flag := range global.Flags {
		switch {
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

func (r *reader) renderServices(s *composeSurvey, project Location) []service {
	if len(s.interpolated) > 0 {
		if setter := r.unseenVariables(); setter != nil {
			r.fail(s.interpolated[0].Location, "%s depends on variables that %s sets unseen; give them with --env-file, or write them out",
				r.quote(s.interpolated[0].Text), r.quote(setter.Name()))
			return nil
		}
	}
	job, ok := s.job, false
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
			services = append(services, service{Image{textField(node, "image"), cmp.Or(s.lines[name.Value], project)}, name.Value, node})
		}
	}
	return services
}

// stack reads Swarm's kind of Compose file, which has no .env and builds nothing.
func (r *reader) stack(files []string) {
	before, s := len(r.problems), &composeSurvey{job: rendering{programs: []string{"docker stack config"}}}
	if len(files) == 1 && r.readsComposeConfig(files[0]) {
		return
	}
	for _, arg := range files {
		name := r.composeFile(arg, s)
		s.job.args = append(s.job.args, "--compose-file="+name)
	}
	if len(files) == 0 {
		r.fail(Location{}, "the command names no Compose file; give one with -c")
	}
	if len(r.problems) > before {
		return
	}
	for _, service := range r.renderServices(s, r.in(r.run.Path(files[0]))) {
		r.images = append(r.images, service.Image)
	}
}

// readsComposeConfig reads the project, if an argument stands for the output of "compose config".
func (r *reader) readsComposeConfig(arg string) bool {
	if !isStream(arg) {
		return false
	}
	text := r.Analysis.Script.Content(r.run.Program, arg)
	for _, input := range r.Analysis.Script.Unknowns(text) {
		if input.From == nil || len(text) != utf8.UTFMax {
			break
		}
		from := r.Analysis.RunOf(input.From)
		if from == nil || !slices.Equal(composeOf(from).Operands, []string{"config"}) {
			break
		}
		r.as(from, func() {
			for _, service := range r.services(composition{global: composeOf(from)}) {
				r.images = append(r.images, service.Image)
			}
		})
		return true
	}
	return false
}
