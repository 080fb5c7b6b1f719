package imagecheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Health is the state of the image check in one folder.
type Health struct {
	// Allowlist is the file that applies; "" if there is none.
	Allowlist string
	// Err is set if it cannot be used.
	Err          error
	Repositories int
	// Warnings name the entries that can never match.
	Warnings []string
	// Renderers and MissingRenderers divide kubectl, helm and docker.
	Renderers, MissingRenderers []string
}

// Health reports on the allowlist for Dir, and on the renderers. It runs none.
func (c *Checker) Health() Health {
	h := Health{Allowlist: c.FindAllowlist(c.Dir)}
	for _, name := range [...]string{"kubectl", "helm", "docker"} {
		if c.findRenderer(name) != "" {
			h.Renderers = append(h.Renderers, name)
		} else {
			h.MissingRenderers = append(h.MissingRenderers, name)
		}
	}
	if h.Allowlist == "" {
		return h
	}
	var list *Allowlist
	if list, h.Err = c.allowlist(c.Dir); h.Err == nil {
		h.Repositories, h.Warnings = len(list.repositories), list.warnings()
	}
	return h
}

func (a *Allowlist) warnings() []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	for _, key := range slices.Sorted(maps.Keys(a.Rest)) {
		if !strings.ContainsAny(key[:min(1, len(key))], "_$/") {
			warn("the key %q means nothing to the gate", key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Images)) {
		if repository, ok := repositoryKey(name); !ok {
			warn("%q is not a repository's name alone, so it approves nothing", name)
		} else if !a.allowsRegistry(repository) {
			warn("%q is outside registries_allowed, so it approves nothing", name)
		}
		for _, digest := range a.Images[name].Digests {
			if !(Reference{Digest: digest}).Pinned() {
				warn("%q of %q is not a digest", digest, name)
			}
		}
	}
	for _, source := range a.Sources {
		if !isFixed(source) {
			warn("the source %q is not at a fixed version, so it approves nothing", source)
		}
	}
	return warnings
}
