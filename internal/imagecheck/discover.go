package imagecheck

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// A unit is something that could be deployed by itself.
type unit struct {
	kind unitKind
	// path is a folder for a kustomization or an unpacked chart, and else a file.
	path string
}

type unitKind int

const (
	manifestUnit unitKind = iota
	kustomizeUnit
	chartUnit
	composeUnit
	flyUnit
)

// skippedFolders hold other people's files, or files that are broken on purpose.
const skippedFolders = ".git|.intutic|node_modules|vendor|testdata|.venv|venv|.tox|.terraform|.cache|.next"

// toolConfigs are the API groups of files that look like resources, and only configure a tool.
const toolConfigs = "skaffold/*|kind.x-k8s.io/*|k3d.io/*|kustomize.config.k8s.io/*|builtin|backstage.io/*"

// discover returns the units at a path that a person has named.
func (r *reader) discover(file string) []unit {
	if r.Disk.IsDir(file) {
		return r.unitsIn(file)
	}
	switch name := path.Base(file); {
	case name == "Chart.yaml" && r.Disk.Exists(file):
		return []unit{{chartUnit, path.Dir(file)}}
	case slices.Contains(kustomizationNames(), name) && r.Disk.Exists(file):
		return []unit{{kustomizeUnit, path.Dir(file)}}
	case strings.HasSuffix(name, ".tgz"):
		return []unit{{chartUnit, file}}
	}
	// A commit hook names single files, and a template means nothing without its chart.
	for dir := range place.Upward(path.Dir(file)) {
		if (file == dir+"/values.yaml" || place.Within(file, dir+"/templates")) && r.Disk.Exists(dir+"/Chart.yaml") && r.Disk.Exists(file) {
			return []unit{{chartUnit, dir}}
		}
	}
	kind, _ := r.kindOf(file)
	return []unit{{kind, file}}
}

func (r *reader) unitsIn(root string) []unit {
	var units []unit
	enter := func(dir string) bool {
		if chart := r.existing(dir, "Chart.yaml"); chart != "" {
			if textField(r.firstDocument(chart), "type") != "library" {
				units = append(units, unit{chartUnit, dir})
			}
			return false
		}
		if file := r.existing(dir, kustomizationNames()...); file != "" && (dir == root || textField(r.firstDocument(file), "kind") != "Component") {
			units = append(units, unit{kustomizeUnit, dir})
		}
		return true
	}
	if enter(root) {
		r.walk(root, func(file string, isDir bool) bool {
			if isDir {
				return !argv.OneOf(skippedFolders, path.Base(file)) && !r.Disk.IsLink(file) && !r.Disk.Exists(file+"/.git") && enter(file)
			}
			if (isManifestName(file) || strings.HasSuffix(file, ".toml")) && !slices.Contains(kustomizationNames(), path.Base(file)) {
				if kind, deployable := r.kindOf(file); deployable {
					units = append(units, unit{kind, file})
				}
			}
			return false
		})
	}
	return units
}

func (r *reader) firstDocument(file string) *yaml.Node {
	text, _ := r.Disk.ReadFile(file, MaxFile) // a fault is reported when the unit is read
	if documents, _ := parseDocuments(text); len(documents) > 0 {
		return documents[0]
	}
	return nil
}

// kindOf tells what a file is, and whether it is anything to deploy.
func (r *reader) kindOf(file string) (_ unitKind, deployable bool) {
	switch {
	case isComposeName(file):
		return composeUnit, true
	case strings.HasSuffix(file, ".toml"):
		return flyUnit, argv.OneOf("fly.toml|fly.*.toml", path.Base(file))
	}
	text, err := r.Disk.ReadFile(file, MaxFile)
	// Text in UTF-16 has to be parsed before any word of it can be seen.
	if !strings.Contains(text, "apiVersion") && !strings.Contains(text, "services") && !strings.Contains(text, "\x00") {
		return manifestUnit, err != nil && !strings.HasSuffix(file, ".json")
	}
	documents, broken := parseDocuments(text)
	if broken != nil {
		return manifestUnit, !strings.Contains(text, "{{") && (strings.Contains("\n"+text, "\napiVersion:") || strings.Contains(text, `"apiVersion"`))
	}
	for _, document := range documents {
		for _, object := range items(document) {
			if group := textField(object, "apiVersion"); group != "" && field(object, "kind") != nil && !argv.OneOf(toolConfigs, group) {
				return manifestUnit, true
			}
		}
		for _, service := range members(field(document, "services")) {
			if textField(service, "image") != "" {
				return composeUnit, true
			}
		}
	}
	return manifestUnit, false
}

// outermost leaves out the units that are parts of others, such as a base with
// its files: what counts is what the overlay makes of them.
func (r *reader) outermost(units []unit) []unit {
	parts := map[string]bool{}
	for _, u := range units {
		probe := r.at(u.path, r.list)
		probe.visited = map[string]bool{}
		switch u.kind {
		case kustomizeUnit:
			s := probe.newSurvey("")
			s.folder(u.path)
			for dir := range s.folders {
				probe.visited[dir] = true
			}
		case composeUnit:
			probe.composeFile(u.path, new(composeSurvey))
		}
		for file := range probe.visited {
			if file = r.Disk.Real(file); file != r.Disk.Real(u.path) {
				parts[file] = true
			}
		}
	}
	if len(parts) == 0 {
		return units
	}
	kept := slices.DeleteFunc(slices.Clone(units), func(u unit) bool { return parts[r.Disk.Real(u.path)] })
	if len(kept) == 0 {
		return units // they include each other, which the renderer will report
	}
	return kept
}
