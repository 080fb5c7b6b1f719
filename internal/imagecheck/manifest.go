package imagecheck

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// A scan finds the images in one piece of YAML or JSON.
type scan struct {
	*reader
	// locate turns a line of the text into a place that a person can open.
	locate func(line int) Location
}

// scanOf returns a scan of text that stands alone at a location.
func (r *reader) scanOf(at Location) scan {
	return scan{r, func(line int) Location {
		if at.File == "" {
			return at
		}
		return Location{at.File, line}
	}}
}

// scanAt returns a scan of text whose own lines mean nothing to a person.
func (r *reader) scanAt(at Location) scan { return scan{r, func(int) Location { return at }} }

func (s scan) parse(text string) []*yaml.Node {
	documents, err := parseDocuments(text)
	s.failSyntax(err)
	return documents
}

func (s scan) failSyntax(err *syntaxError) {
	if err != nil {
		s.fail(s.locate(err.line), "this is not usable YAML or JSON: %s", s.quote(err.cause))
	}
}

func (s scan) manifests(text string) {
	s.failSyntax(eachDocument(text, func(document *yaml.Node) {
		for _, object := range items(document) {
			if object.Kind == yaml.MappingNode {
				s.object(object)
			} else if !s.computed(object) {
				s.fail(s.locate(object.Line), "this is not a manifest: it has no keys")
			}
		}
	}))
}

// object reads one resource. Outside a resource, only a pod's own lists hold images.
func (s scan) object(object *yaml.Node) {
	s.mayStart = s.mayStart || !isInertObject(object)
	s.value(object, "", field(object, "kind") != nil || field(object, "apiVersion") != nil)
}

func isPodList(key string) bool {
	return key == "containers" || key == "initContainers" || key == "ephemeralContainers"
}

// holdsContainers also knows the keys of Tekton, Argo and their kind.
func holdsContainers(key string) bool {
	switch key {
	case "container", "sidecar", "sidecars", "steps", "stepTemplate", "script", "extraContainers", "driver", "executor":
		return true
	}
	return isPodList(key)
}

// isData reports whether what stands under a key is free text to Kubernetes.
func isData(key string) bool {
	switch key {
	case "metadata", "labels", "annotations", "selector", "matchLabels", "nodeSelector", "status", "rbd", "volumeAttributes", "openAPIV3Schema":
		return true
	}
	return false
}

func isStructure(key string) bool {
	return isPodList(key) || argv.OneOf("spec|template|jobTemplate|items", key)
}

// value reads what stands under a key. loose is set where a field named image
// may hold one outside a container too, as custom resources have it.
func (s scan) value(node *yaml.Node, under string, loose bool) {
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			s.value(resolved(item), under, loose)
		}
	case yaml.MappingNode:
		s.mapping(node, under, loose)
	default:
		if shell.HasUnknown(node.Value) && isStructure(under) {
			s.computed(node)
		}
	}
}

func (s scan) mapping(node *yaml.Node, under string, loose bool) {
	switch group := textField(node, "apiVersion"); {
	case group == "":
	case group == "v1" && argv.OneOf("ConfigMap|Secret", textField(node, "kind")), argv.OneOf(imagelessGroups, group):
		loose = false
	case strings.HasPrefix(group, "kyverno.io/") && strings.HasSuffix(textField(node, "kind"), "Policy"):
		s.policy(node)
		return
	}
	for key, value := range members(node) {
		switch name := key.Value; {
		case key.Kind != yaml.ScalarNode || key.Tag == "!!binary":
			s.fail(s.locate(key.Line), "a key here is not plain text; if this is a template, deploy what it renders to")
		case shell.StartsUnknown(name) && !isData(under) && under != "data" && under != "stringData":
			s.computed(key)
		case name == "image" && (isPodList(under) || loose && holdsContainers(under)) && value.Kind == yaml.ScalarNode:
			if value.Tag != "!!null" {
				s.found(value.Value, value)
			}
		case loose && (name == "image" || name == "imageName" || name == "containerImage"):
			s.looseImage(value, under == "spec" || looksLikeContainer(node))
		case loose && name == "images" && (under == "kustomize" || under == "spec") && value.Kind == yaml.SequenceNode:
			s.overrides(value)
		default:
			s.value(value, name, loose && !isData(name))
		}
	}
}

// policy reads what a Kyverno policy puts into a cluster. The rest of it holds patterns.
func (s scan) policy(node *yaml.Node) {
	for _, rule := range items(field(field(node, "spec"), "rules")) {
		for key, value := range members(rule) {
			if key.Value == "mutate" || key.Value == "generate" {
				s.value(value, key.Value, false)
			}
		}
	}
}

// overrides reads the images that Argo CD or Flux is to set on a kustomization.
func (s scan) overrides(list *yaml.Node) {
	for _, item := range items(list) {
		switch {
		case item.Kind == yaml.ScalarNode && strings.ContainsAny(item.Value, "=:@"):
			s.found(overriding(item.Value), item)
		case textField(item, "newName")+textField(item, "newTag")+textField(item, "digest") != "" && textField(item, "name") != "":
			s.found(overridden(item), item)
		default:
			s.value(item, "images", true)
		}
	}
}

// overriding returns the image of [NAME=]IMAGE.
func overriding(pair string) string { return pair[strings.IndexByte(pair, '=')+1:] }

func looksLikeContainer(mapping *yaml.Node) bool {
	for key := range members(mapping) {
		if argv.OneOf("imagePullPolicy|imagePullSecrets|command|args|env|resources|replicas|volumeMounts|securityContext", key.Value) {
			return true
		}
	}
	return false
}

// looseImage reads a field that may as well name a picture or a disk. A bare
// word counts only where it is likely to be an image.
func (s scan) looseImage(node *yaml.Node, likely bool) {
	if node.Kind != yaml.ScalarNode {
		if text := cmp.Or(textField(node, "reference"), joinImage(func(key string) string { return textField(node, key) })); text != "" {
			s.found(text, node)
		} else {
			s.value(node, "image", true)
		}
		return
	}
	_, err := ParseReference(node.Value)
	picture := argv.OneOf("*.png|*.jpg|*.jpeg|*.gif|*.svg|*.webp|*.ico|*.iso|*.img|*.qcow2", node.Value)
	if isComputed(node.Value) || err == nil && node.Tag != "!!null" && !picture && (likely || strings.ContainsAny(node.Value, "/:@")) {
		s.found(node.Value, node)
	}
}

// joinImage puts together an image that is given in parts, as charts do. It
// returns "" without a repository.
func joinImage(part func(key string) string) string {
	text := part("repository")
	if text == "" {
		return ""
	}
	for _, piece := range [...]struct{ key, before string }{{"tag", ":"}, {"digest", "@"}} {
		if value := part(piece.key); value != "" {
			text += piece.before + value
		}
	}
	if registry := part("registry"); registry != "" {
		return registry + "/" + text
	}
	return text
}

func (s scan) found(text string, at *yaml.Node) {
	s.images = append(s.images, Image{text, s.locate(at.Line)})
}

// computed fails, and says so, if a part of the manifest's structure is not written out.
func (s scan) computed(node *yaml.Node) bool {
	if !shell.HasUnknown(node.Value) {
		return false
	}
	s.fail(s.locate(node.Line), "%s is computed, and may hold an image; write it out", s.quote(node.Value))
	return true
}

// patch reads a merge patch or a JSON patch.
func (s scan) patch(text string) {
	for _, document := range s.parse(text) {
		for _, change := range items(document) {
			switch {
			case s.computed(change):
			case document.Kind == yaml.SequenceNode:
				s.operation(change)
			default:
				s.value(change, "", true)
			}
		}
	}
}

// operation reads one step of a JSON patch, by putting its value under its path.
func (s scan) operation(step *yaml.Node) {
	path, node := field(step, "path"), field(step, "value")
	switch op := textField(step, "op"); {
	case path == nil || op == "remove" || op == "test":
		return
	case node == nil && (strings.HasSuffix(path.Value, "/image") || strings.Contains(strings.ToLower(path.Value), "containers")):
		s.fail(s.locate(step.Line), "the patch copies %s from the live object, so its image cannot be known; give the value", s.quote(path.Value))
		return
	case node == nil:
		return
	}
	keys := strings.Split(path.Value, "/")
	for i := len(keys) - 1; i > 0; i-- {
		// A computed part before the last is taken for a list's index, as numbers are.
		if key := keys[i]; key != "-" && !madeOf(key, digits) && (i == len(keys)-1 || !shell.IsUnknown(key)) {
			node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key, Line: step.Line}, node}}
		}
	}
	if !s.computed(node) {
		s.value(node, "", true)
	}
}
