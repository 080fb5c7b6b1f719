package imagecheck

import (
	"context"
	"path"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

func isComposeName(file string) bool {
	return argv.OneOf("compose.y*ml|compose.*.y*ml|docker-compose*.y*ml", path.Base(file))
}

// WritesManifest reports whether an effect may write a manifest that can be seen. It looks at no file.
func WritesManifest(e effects.Effect) bool {
	if e.Kind != effects.Write || e.Remote != nil || !isManifestName(e.Path) && !argv.OneOf("*/k8s/*|*/kubernetes/*", e.Path) {
		return false
	}
	return !argv.OneOf("*.md|*.txt|*.sh|*.go|*.py", e.Path) && (len(e.Edits) > 0 || isManifestName(e.From) || e.Content != nil && strings.Contains(*e.Content, "image"))
}

// CheckWritten returns what would stand against deploying a file once it is
// written. Where no allowlist can be read, there is nothing to say.
func (c *Checker) CheckWritten(ctx context.Context, e effects.Effect) []Problem {
	list, err := c.allowlist(path.Dir(e.Path))
	if err != nil {
		return nil
	}
	text := c.textAfter(e)
	isResource := strings.Contains(text, "apiVersion") || strings.Contains(text, "ontainers")
	// A template is judged when it is rendered.
	if !strings.Contains(text, "image") || strings.Contains(text, "{{") || !isResource && !isComposeName(e.Path) {
		return nil
	}
	r := &reader{Checker: c, ctx: ctx, list: list}
	s := r.scanOf(c.in(e.Path))
	for _, document := range s.parse(text) {
		s.object(document)
		for _, service := range members(field(document, "services")) {
			image := field(service, "image")
			if image != nil && isComposeName(e.Path) && field(service, "build") == nil && !strings.Contains(image.Value, "$") {
				s.found(image.Value, image)
			}
		}
	}
	return r.judge()
}

func (c *Checker) textAfter(e effects.Effect) string {
	text := ""
	if e.Change != effects.Replace && !shell.HasUnknown(e.Path) {
		text, _ = c.Disk.Unrecorded().ReadFile(e.Path, MaxFile) // a new file starts empty
	}
	if e.Content != nil {
		return text + *e.Content
	}
	if isManifestName(e.From) {
		text, _ = c.Disk.Unrecorded().ReadFile(e.From, MaxFile) // the copy would fail too
	}
	text, applied := call.ApplyEdits(text, e.Edits)
	if !applied {
		return "" // what the file would hold cannot be told
	}
	return text
}

// RuleForFile returns the id that sets the level for writing a file.
func RuleForFile(file string) string {
	if isComposeName(file) {
		return RuleCompose
	}
	return RuleImages
}
