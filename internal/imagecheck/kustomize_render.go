package imagecheck

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// imagesOf returns the images that a surveyed folder deploys.
func (s *survey) imagesOf(k *kustomization) []Image {
	if k.remote || textField(k.root, "kind") == "Component" && s.hasRemote() {
		return s.aroundRemote(k)
	}
	dir, ok := s.onHost(k.dir)
	if !ok {
		return nil
	}
	job := rendering{programs: []string{"kubectl kustomize", "oc kustomize", "kustomize build"}, args: []string{dir}}
	// Each has its own version of Kustomize, so the one that the command names comes first.
	if own := slices.IndexFunc(job.programs, func(program string) bool { return strings.HasPrefix(program, s.run.Name()+" ") }); own > 0 {
		job.programs[0], job.programs[own] = job.programs[own], job.programs[0]
	}
	if s.restrict != "" {
		job.args = append(job.args, "--load-restrictor="+s.withStandIns(s.restrict))
	}
	text, err := s.render(job)
	if err != nil {
		s.fail(s.in(k.file), "%v", err)
	}
	images := s.collect(func() { s.scanAt(s.in(k.file)).manifests(text) })
	for i, image := range images {
		ref, _ := ParseReference(image.Text) // a broken one has no override to find
		images[i].Location = cmp.Or(s.origins["="+image.Text], s.origins[ref.Repository], image.Location)
	}
	return images
}

func (s *survey) hasRemote() bool {
	for _, k := range s.folders {
		if k != nil && k.remote {
			return true
		}
	}
	return false
}

// aroundRemote judges a folder that cannot be rendered without fetching an
// approved source: its local parts, and whatever it sets on the remote ones.
func (s *survey) aroundRemote(k *kustomization) []Image {
	images := slices.Clone(k.own)
	for _, base := range k.bases {
		images = append(images, s.imagesOf(base)...)
	}
	for key, value := range members(k.root) {
		switch name := strings.ToLower(key.Value); name {
		case "images", "imagetags":
			for _, override := range items(value) {
				images = s.override(images, override, Location{s.in(k.file).File, override.Line})
			}
		case "replacements", "transformers", "generators", "vars":
			s.fail(Location{s.in(k.file).File, key.Line}, "with a remote base, what %s does to images cannot be known; download the base, and name the copy", name)
		}
	}
	return images
}

// override swaps the images that an entry of "images" names for what it makes of them.
func (s *survey) override(images []Image, entry *yaml.Node, at Location) []Image {
	name := textField(entry, "name")
	images = slices.DeleteFunc(images, func(image Image) bool {
		rest, named := strings.CutPrefix(image.Text, name)
		return named && (rest == "" || (rest[0] == ':' || rest[0] == '@') && !strings.Contains(rest, "/"))
	})
	return append(images, Image{overridden(entry), at})
}

// overridden returns what an entry of "images" makes of an image.
func overridden(entry *yaml.Node) string {
	parts := map[string]string{
		"repository": cmp.Or(textField(entry, "newName"), textField(entry, "name")), "tag": textField(entry, "newTag"), "digest": textField(entry, "digest"),
	}
	return joinImage(func(key string) string { return parts[key] })
}
