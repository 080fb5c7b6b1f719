package imagecheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

const kustomizeFlags = "-o|--output= --load-restrictor= --helm-command= --helm-api-versions= --helm-kube-version= --mount= --network-name= -e|--env= --reorder="

func kustomizationNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// A kustomization is one folder of a Kustomize tree, as read before rendering.
type kustomization struct {
	dir, file string
	root      *yaml.Node
	bases     []*kustomization
	// own holds the images in its resource files and patches, before any override.
	own []Image
	// files are its own resource files.
	files []string
	// remote is set when it, or a base of it, includes a remote source.
	remote bool
}

// A survey reads a Kustomize tree before a renderer does. It finds what must not
// be rendered, and the lines that the rendered images come from.
type survey struct {
	*reader
	folders map[string]*kustomization
	// origins maps an image as written, and a repository that is overridden, to its line.
	origins  map[string]Location
	restrict string
}

func (r *reader) kustomizeOutput(args argv.Args, subcommand string) {
	rest, ok := args.Match(subcommand)
	if !ok || args.Has("-o") {
		r.computedOutput(r.run)
		return
	}
	r.noneComputed(rest.After(1).Operands)
	r.kustomize(cmp.Or(rest.Operand(0), "."), args.Value("--load-restrictor"))
}

func (r *reader) kustomize(arg, restrict string) {
	if isRepository(arg) {
		r.remote("base", arg, Location{})
		return
	}
	for _, dir := range r.paths(arg) {
		s, before := r.newSurvey(restrict), len(r.problems)
		if k := s.folder(dir); k != nil && len(r.problems) == before {
			r.images = append(r.images, s.imagesOf(k)...)
		}
	}
}

func (r *reader) newSurvey(restrict string) *survey {
	return &survey{reader: r, folders: map[string]*kustomization{}, origins: map[string]Location{}, restrict: restrict}
}

func (s *survey) folder(dir string) *kustomization {
	actual := s.Disk.Real(dir)
	if k, seen := s.folders[actual]; seen {
		return k
	}
	// It is nil while it is being read, so that a cycle ends.
	s.folders[actual] = nil
	if s.Disk.IsLink(dir) {
		dir = actual
	}
	k := &kustomization{dir: dir, file: cmp.Or(s.existing(dir, kustomizationNames()...), path.Join(dir, kustomizationNames()[0]))}
	text, ok := s.read(k.file)
	if !ok {
		return nil
	}
	for _, k.root = range s.scanOf(s.in(k.file)).parse(text) {
		for key, value := range members(k.root) {
			s.entry(k, strings.ToLower(key.Value), value) // Kustomize reads its keys in any case
		}
	}
	s.folders[actual] = k
	return k
}

func (s *survey) entry(k *kustomization, key string, value *yaml.Node) {
	for _, item := range items(value) {
		at := Location{s.in(k.file).File, item.Line}
		switch key {
		case "resources", "bases", "components":
			s.resource(k, item.Value, at)
		case "images", "imagetags":
			if ref, err := ParseReference(cmp.Or(textField(item, "newName"), textField(item, "name"))); err == nil {
				s.origins[ref.Repository] = at
			}
		case "patches", "patchesjson6902", "patchesstrategicmerge":
			s.patch(k, item, at)
		case "generators", "transformers", "validators":
			s.plugin(k, item.Value, at)
		case "helmcharts", "helmchartinflationgenerator":
			s.fail(at, "Kustomize would run Helm for this, which the gate does not; render it to a file first, and deploy that")
		case "crds", "configurations":
			s.support(k, item.Value, at)
		case "configmapgenerator", "secretgenerator", "replacements", "openapi":
			s.supportIn(k, item, at)
		}
	}
}

func (s *survey) resource(k *kustomization, name string, at Location) {
	switch file := place.Join(k.dir, name); {
	case isRepository(name):
		k.remote = true
		s.remote("base", name, at)
	case s.Disk.IsDir(file):
		if base := s.folder(file); base != nil {
			k.bases, k.remote = append(k.bases, base), k.remote || base.remote
		}
	default:
		k.files = append(k.files, file)
		s.keep(k, func() { s.manifestFile(file) })
	}
}

// keep sets aside the images that read finds: rendering may yet change them.
func (s *survey) keep(k *kustomization, read func()) {
	found := s.collect(read)
	for _, image := range found {
		s.origins["="+image.Text] = image.Location
	}
	k.own = append(k.own, found...)
}

// collect returns the images that read finds, without adding them.
func (r *reader) collect(read func()) []Image {
	before := len(r.images)
	read()
	found := slices.Clone(r.images[before:])
	r.images = r.images[:before]
	return found
}

func isInline(entry string) bool {
	return !isURL(entry) && (strings.ContainsAny(entry, "\n{") || strings.Contains(entry, ": "))
}

func (s *survey) patch(k *kustomization, item *yaml.Node, at Location) {
	for key, value := range members(item) {
		if argv.OneOf("path|patch", strings.ToLower(key.Value)) {
			s.patch(k, value, at)
		}
	}
	if item.Value == "" {
		return
	}
	text, scanner := item.Value, s.scanAt(at)
	if !isInline(text) {
		text, scanner = s.support(k, item.Value, at), s.scanOf(s.in(place.Join(k.dir, item.Value)))
	}
	s.keep(k, func() { scanner.patch(text) })
}

// plugin reads an entry of generators, transformers or validators.
func (s *survey) plugin(k *kustomization, entry string, at Location) {
	switch file := place.Join(k.dir, entry); {
	case isInline(entry):
		s.pluginConfig(k, entry, at)
	case !isRepository(entry) && s.Disk.IsDir(file):
		s.pluginFolder(k, s.folder(file), at)
	default:
		s.pluginConfig(k, s.support(k, entry, at), at)
	}
}

// pluginFolder reads a kustomization whose output configures plugins.
func (s *survey) pluginFolder(k, folder *kustomization, at Location) {
	if folder == nil {
		return
	}
	plain := !folder.remote
	for key := range members(folder.root) {
		plain = plain && argv.OneOf("apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix", key.Value)
	}
	if !plain {
		s.fail(at, "this is remote or is itself rewritten, so what it does cannot be known; render to a file first, and deploy that")
	}
	for _, file := range folder.files {
		text, _ := s.read(file)
		s.pluginConfig(k, text, at)
	}
	for _, base := range folder.bases {
		s.pluginFolder(k, base, at)
	}
}

// pluginConfig admits only what is built into Kustomize.
func (s *survey) pluginConfig(k *kustomization, text string, at Location) {
	for _, config := range s.scanAt(at).parse(text) {
		if kind := textField(config, "kind"); textField(config, "apiVersion") != "builtin" || strings.HasPrefix(kind, "Helm") {
			s.fail(at, "%s is a plugin, which the gate does not run; render to a file first, and deploy that", s.quote(kind))
		}
		s.supportIn(k, config, at)
	}
}

// support reads a file that rendering depends on. Kustomize would download any of them.
func (s *survey) support(k *kustomization, name string, at Location) string {
	if isURL(name) || argv.OneOf("git@*|github.com/*", name) {
		s.fail(at, "%s is remote; download it first, and name the copy", s.quote(name))
		return ""
	}
	text, _ := s.read(place.Join(k.dir, name))
	return text
}

func (s *survey) supportIn(k *kustomization, node *yaml.Node, at Location) {
	for key, value := range members(node) {
		if !argv.OneOf("path|paths|files|envs|env|targetfilepath|replacements", strings.ToLower(key.Value)) {
			continue
		}
		for _, item := range items(value) {
			s.supportIn(k, item, at)
			if name := item.Value; name != "" && !isInline(name) {
				if _, file, keyed := strings.Cut(name, "="); keyed && !isURL(name) {
					name = file
				}
				s.support(k, name, at)
			}
		}
	}
}
