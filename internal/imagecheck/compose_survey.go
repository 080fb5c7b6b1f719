package imagecheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A composeSurvey is what reading a project's files before Compose does has found.
type composeSurvey struct {
	job rendering
	// lines holds the line of each service's image.
	lines map[string]Location
	// interpolated holds the images that are written with a variable.
	interpolated []Image
	seen         map[string]bool
}

func composeNames() []string {
	return []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
}

// composeFile surveys a file, and returns the name to give it to Compose by.
func (r *reader) composeFile(arg string, s *composeSurvey) string {
	text, name := r.handOver(arg, &s.job)
	at, dir := Location{File: "stdin"}, r.run.Dir
	if !isStream(arg) {
		at, dir = r.in(r.run.Path(arg)), path.Dir(r.run.Path(arg))
	}
	r.surveyCompose(text, at, dir, s)
	return name
}

func (r *reader) surveyCompose(text string, at Location, dir string, s *composeSurvey) {
	// locate returns the file that a node names, or "" if only Compose can tell.
	locate := func(node *yaml.Node) string {
		file, here := place.Join(dir, node.Value), Location{at.File, node.Line}
		variable := strings.ContainsAny(node.Value, "$~") || shell.HasUnknown(node.Value)
		switch {
		case isRepository(node.Value):
			r.fail(here, "%s is remote; download it first, and name the copy", r.quote(node.Value))
		case r.Sandboxed && (variable || place.IsAbs(node.Value) || r.Disk.OnHost(file) != path.Join(r.Disk.OnHost(dir), node.Value)):
			r.fail(here, "%s may lie outside the project, where the gate cannot read it; name it by a plain relative path", r.quote(node.Value))
		case !variable:
			return file
		}
		return ""
	}
	follow := func(node *yaml.Node) {
		if file := locate(node); file != "" && !s.seen[file] {
			put(&s.seen, file, true)
			text, _ := r.read(file)
			r.surveyCompose(text, r.in(file), path.Dir(file), s)
		}
	}
	for _, root := range r.scanOf(at).parse(text) {
		for _, entry := range items(field(root, "include")) {
			for _, name := range items(cmp.Or(field(entry, "path"), entry)) {
				follow(name)
			}
			for _, name := range slices.Concat(items(field(entry, "env_file")), items(field(entry, "project_directory"))) {
				if file := locate(name); file != "" && !r.Disk.IsDir(file) {
					r.settingsFile(file)
				}
			}
		}
		for name, service := range members(field(root, "services")) {
			if file := field(field(service, "extends"), "file"); file != nil {
				follow(file)
			}
			for _, entry := range slices.Concat(items(field(service, "env_file")), items(field(service, "label_file"))) {
				locate(cmp.Or(field(entry, "path"), entry))
			}
			if image := field(service, "image"); image != nil {
				put(&s.lines, name.Value, Location{at.File, image.Line})
				if strings.Contains(image.Value, "$") {
					s.interpolated = append(s.interpolated, Image{image.Value, s.lines[name.Value]})
				}
			} else if s.lines[name.Value].File == "" {
				put(&s.lines, name.Value, Location{at.File, name.Line})
			}
		}
	}
}

// settingsFile checks a file of variables that Compose reads if it is there.
func (r *reader) settingsFile(file string) {
	if r.Disk.Exists(file) && !r.Disk.IsDir(file) {
		r.read(file)
	} else {
		r.unchanged(file)
	}
}

// defaultComposeFiles returns the files that Compose finds for itself. It is never empty.
func (r *reader) defaultComposeFiles(dir string) []string {
	files, separator := r.composeSetting(dir, "COMPOSE_FILE"), cmp.Or(r.composeSetting(dir, "COMPOSE_PATH_SEPARATOR"), listSeparator)
	if files != "" {
		return strings.Split(files, separator)
	}
	for folder := range place.Upward(dir) {
		if !r.unchanged(folder + "/{docker-,}compose{.override,}.{yml,yaml}") {
			break
		}
		if file := r.existing(folder, composeNames()...); file != "" {
			return r.withOverride(file)
		}
	}
	return []string{dir + "/compose.yaml"}
}

func (r *reader) withOverride(main string) []string {
	override := r.existing(path.Dir(main), "compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")
	if override == "" {
		return []string{main}
	}
	return []string{main, override}
}

// composeSetting returns one of Compose's own variables, from the environment or else from .env.
func (r *reader) composeSetting(dir, name string) string {
	if value := r.variable(r.run, name); value != "" {
		return value
	}
	found := ""
	settings, _ := r.Disk.Unrecorded().ReadFile(dir+"/.env", MaxFile) // most projects have none
	for line := range strings.Lines(settings) {
		if value, ok := strings.CutPrefix(strings.TrimPrefix(line, "export "), name+"="); ok {
			value, _, _ = strings.Cut(value, " #")
			found = strings.Trim(value, " \r\n\"'")
		}
	}
	return found
}

// unseenVariables returns the program that gives the run variables which the gate cannot see, or nil.
func (r *reader) unseenVariables() *shell.Program {
	if r.Analysis == nil {
		return nil
	}
	for parent := r.run.Parent; parent != nil; parent = parent.Parent {
		if argv.OneOf("dotenv|dotenvx|dotenv-cli|env-cmd|direnv|doppler|op|infisical|foreman|honcho|teller", parent.Name()) ||
			parent.Name() == "env" && slices.ContainsFunc(parent.Args, shell.StartsUnknown) {
			return parent
		}
	}
	for _, run := range r.Analysis.Runs {
		if !run.Before(r.run.Program) || len(run.Program.Args) < 2 {
			continue
		}
		switch words := run.Program.Args[1:]; run.Name() {
		case "export", "eval":
			if slices.ContainsFunc(words, shell.StartsUnknown) {
				return run.Program
			}
		case "source", ".":
			// Compose reads the folder's own .env anyway.
			if file := run.Path(words[0]); file != r.run.Path(".env") && (shell.HasUnknown(file) || argv.OneOf("*/.env.*|*.env|*/.envrc|/dev/*", file)) {
				return run.Program
			}
		}
	}
	return nil
}
