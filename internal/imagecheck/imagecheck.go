// Package imagecheck finds the images that a deploy would start, and holds them
// against an allowlist. What it cannot see, it reports as a problem.
//
// Plain manifests are read here. Kustomize, Helm and Compose are rendered by
// the user's own programs, which get no cluster, network or plugin.
package imagecheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// The ids under which a policy sets the level of this check.
const (
	RuleImages  = "images"
	RuleCompose = "images.compose"
)

// A Checker serves one call or one command. It is not safe for concurrent use.
type Checker struct {
	// Disk holds the manifests and the allowlist.
	Disk   place.Disk
	Places *place.Map
	// Dir is the working folder. Messages name files from it, or from NameFrom if that is set.
	Dir, NameFrom string
	// AllowlistPath, if set, stands in for the nearest allowlist.
	AllowlistPath string
	// Getenv reads the environment that a command inherits, and Environ the gate's own.
	Getenv  func(name string) string
	Environ func() []string
	// Sandboxed is set where commands run on another machine, and Disk is a copy of
	// its project. Nothing else of this machine may then reach a message.
	Sandboxed bool
	// Analysis is nil where files are checked and no call is.
	Analysis *effects.Analysis

	lists   map[string]*Allowlist
	changes []change
	// changesTo spares a line of many deploys a search for each.
	changesTo map[string][]change

	streamed int
}

// ErrNoAllowlist is returned where no allowlist applies.
var ErrNoAllowlist = errors.New("there is no image allowlist")

// FindAllowlist returns the file that applies in dir, or "".
func (c *Checker) FindAllowlist(dir string) string {
	if c.AllowlistPath != "" {
		return c.AllowlistPath
	}
	for folder := range place.Upward(dir) {
		if file := place.Join(folder, AllowlistName); c.Disk.Exists(file) || c.Disk.IsLink(file) {
			return file
		}
	}
	if file := place.Join(c.Places.Project, AllowlistName); c.Places.Project != "" && c.Disk.Exists(file) {
		return file
	}
	return ""
}

func (c *Checker) allowlist(dir string) (*Allowlist, error) {
	file := c.FindAllowlist(dir)
	if file == "" {
		return nil, ErrNoAllowlist
	}
	if c.lists[file] == nil {
		list, err := c.load(file)
		if err != nil {
			return nil, err
		}
		put(&c.lists, file, list)
	}
	return c.lists[file], nil
}

func (c *Checker) load(file string) (*Allowlist, error) {
	if c.Sandboxed && file == c.AllowlistPath {
		return LoadAllowlist(place.LocalDisk(), file) // a setting names a file of this machine
	}
	return LoadAllowlist(c.Disk, file)
}

// Check returns what stands against a deploy.
func (c *Checker) Check(ctx context.Context, d Deploy) []Problem {
	if d.Run.IsKubernetes() && c.isLocalCluster(d.Run) {
		return nil
	}
	dir := d.Run.Dir
	if d.Run.Remote != nil || !place.IsAbs(dir) {
		dir = c.Dir
	}
	list, err := c.allowlist(dir)
	r := &reader{Checker: c, ctx: ctx, run: d.Run, list: list}
	if err == nil {
		d.read(r)
		return r.judge()
	}
	missing := errors.Is(err, ErrNoAllowlist)
	if missing && d.optional {
		return nil
	}
	r.list, r.listless = new(Allowlist), true
	switch d.read(r); {
	case !r.mayStart && len(r.images)+len(r.problems) == 0:
		return nil
	case missing:
		return []Problem{{Code: CodeUnparseable, Message: fmt.Sprintf(
			"this can start containers, and %v (%s); ask the user to create one with `intutic-gate images init`", err, AllowlistName)}}
	}
	return []Problem{{Code: CodeUnparseable, Message: err.Error() + "; ask the user to correct it"}}
}

// A reader collects the images of one deploy.
type reader struct {
	*Checker
	ctx  context.Context
	list *Allowlist
	// run is the program whose arguments are being read: the deploy, or one that feeds it.
	run *effects.Run

	images   []Image
	problems []Problem
	// listless is set where there is no allowlist, and only harmless needs telling from the rest.
	listless bool
	// mayStart is set once anything is seen that could start a container.
	mayStart bool
	// visited, if not nil, is given every file and folder that is read.
	visited map[string]bool
}

func (r *reader) fail(at Location, format string, args ...any) {
	r.problems = append(r.problems, Problem{Code: CodeUnparseable, Location: at, Message: fmt.Sprintf(format, args...)})
}

// named adds images from the command line.
func (r *reader) named(texts ...string) {
	for _, text := range texts {
		r.images = append(r.images, Image{Text: text})
	}
}

// judge returns the failures to read, then the objections to what was read.
func (r *reader) judge() []Problem {
	for _, image := range r.images {
		ref, err := ParseReference(image.Text)
		p := Problem{Code: CodeUnparseable, Location: image.Location}
		switch {
		case isComputed(image.Text):
			if r.passesWithAnyDigest(image.Text) {
				continue
			}
			p.Message = "is computed, so it cannot be checked; write the reference out"
		case err != nil:
			p.Message = "is not an image reference: " + err.Error()
		default:
			if r.list.adopts {
				r.list.adopt(ref)
			}
			if p.Code, p.Message = r.list.verdict(ref); p.Code == "" {
				continue
			}
			p.Approved = r.list.approved(ref.Repository)
		}
		if p.Image = r.quote(image.Text); p.Image == "" {
			p.Image = `""`
		}
		p.Message = p.Image + " " + p.Message
		r.problems = append(r.problems, p)
	}
	return r.problems
}

// passesWithAnyDigest reports whether only the digest is computed, and every digest is approved.
func (r *reader) passesWithAnyDigest(text string) bool {
	name, _, pinned := strings.Cut(text, "@")
	ref, err := ParseReference(name)
	return pinned && err == nil && !isComputed(name) && r.list.repositories[ref.Repository].AnyDigest && r.list.allowsRegistry(ref.Repository)
}

func isComputed(text string) bool { return shell.HasUnknown(text) || strings.Contains(text, standIn) }

// quote makes a piece of the command or of a file fit for a message.
func (c *Checker) quote(text string) string {
	if c.Analysis != nil {
		text = c.Analysis.Script.Show(text)
	}
	return call.Printable(call.Shorten(strings.ReplaceAll(text, standIn, "$…"), longestQuote))
}

// in returns the location of a whole file.
func (c *Checker) in(file string) Location {
	from := cmp.Or(c.NameFrom, c.Dir)
	if file == from {
		return Location{File: "."}
	}
	return Location{File: c.quote(strings.TrimPrefix(file, strings.TrimSuffix(from, "/")+"/"))}
}

// put sets a key in a map that is made on first use.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
