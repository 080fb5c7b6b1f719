package imagecheck

import (
	"context"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// An Inspection names what to read where there is no command to go by.
type Inspection struct {
	// Paths are absolute files, and folders to search.
	Paths []string
	// Stdin holds more manifests.
	Stdin string
	// HelmFlags are given to every chart.
	HelmFlags []string
}

// A Report is the outcome of an inspection.
type Report struct {
	// Read counts the manifests, kustomizations, charts and Compose projects.
	Read int `json:"read"`
	// Images counts the places that name an image.
	Images   int       `json:"images"`
	Problems []Problem `json:"problems"`
	// Warnings name the allowlist's entries that can never match.
	Warnings []string `json:"warnings,omitempty"`
}

// Inspect judges each deployable thing by the allowlist nearest to it.
func (c *Checker) Inspect(ctx context.Context, in Inspection) (Report, error) {
	report, err := c.inspect(ctx, in, c.allowlist)
	for _, list := range c.lists {
		report.Warnings = append(report.Warnings, list.warnings()...)
	}
	slices.Sort(report.Warnings)
	return report, err
}

// Draft returns an allowlist that approves whatever is pinned now, and a report of the rest.
func (c *Checker) Draft(ctx context.Context, in Inspection, requireDigest bool) (*Allowlist, Report, error) {
	list := NewAllowlist()
	list.RequireDigest, list.adopts = requireDigest, true
	report, err := c.inspect(ctx, in, func(string) (*Allowlist, error) { return list, nil })
	list.adopts = false
	slices.Sort(list.Registries)
	slices.Sort(list.Sources)
	return list, report, err
}

func (c *Checker) inspect(ctx context.Context, in Inspection, listFor func(dir string) (*Allowlist, error)) (Report, error) {
	var report Report
	seen := map[[2]string]bool{}
	// Overlays of one base find the same problem.
	add := func(r *reader) {
		report.Images += len(r.images)
		for _, p := range r.judge() {
			if key := [2]string{p.Where(), p.Message}; !seen[key] {
				seen[key], report.Problems = true, append(report.Problems, p)
			}
		}
	}
	search := (&reader{Checker: c, ctx: ctx}).at(c.Dir, new(Allowlist))
	var units []unit
	found := map[unit]bool{}
	for _, file := range in.Paths {
		for _, u := range search.discover(file) {
			if !found[u] {
				found[u], units = true, append(units, u)
			}
		}
	}
	add(search)
	for _, u := range search.outermost(units) {
		r := search.at(u.path, nil)
		var err error
		if r.list, err = listFor(r.run.Dir); err != nil {
			return report, err
		}
		r.unit(u, in.HelmFlags)
		add(r)
		report.Read++
	}
	if strings.TrimSpace(in.Stdin) != "" {
		list, err := listFor(c.Dir)
		if err != nil {
			return report, err
		}
		r := search.at(c.Dir, list)
		r.scanOf(Location{File: "stdin"}).manifests(in.Stdin)
		add(r)
		report.Read++
	}
	return report, nil
}

// at returns a new reader, as for a command that runs in a folder or beside a file.
func (r *reader) at(file string, list *Allowlist) *reader {
	if !r.Disk.IsDir(file) {
		file = path.Dir(file)
	}
	return &reader{Checker: r.Checker, ctx: r.ctx, list: list, run: &effects.Run{Program: &shell.Program{Dir: file}}}
}

func (r *reader) unit(u unit, flags []string) {
	switch u.kind {
	case manifestUnit:
		r.manifestFile(u.path)
	case kustomizeUnit:
		r.kustomize(u.path, "")
	case chartUnit:
		r.chart(u.path, defaultRelease, argv.Spec{Flags: helmFlags}.Parse(flags), []string{asInstall}, []string{skipTests})
	case composeUnit:
		words := []string{"--profile=*"}
		for _, file := range r.composeLayers(u.path) {
			words = append(words, "--file="+file)
		}
		r.composition(composition{global: argv.Spec{Flags: shell.ComposeFlags}.Parse(words)})
	case flyUnit:
		r.flyConfig("", u.path)
	}
}

// composeLayers returns the files that a Compose file is used with: compose.prod.yaml
// goes on the main file beside it, and the main file under its override.
func (r *reader) composeLayers(file string) []string {
	main := r.existing(path.Dir(file), composeNames()...)
	switch {
	case file == main:
		return r.withOverride(main)
	case main != "" && isComposeName(file) && !slices.Contains(composeNames(), path.Base(file)):
		return []string{main, file}
	}
	return []string{file}
}
