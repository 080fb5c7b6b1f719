package workflow

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A scope is the paths that may be changed.
type scope struct {
	// roots are the folders that relative paths start from, with their links resolved.
	roots []string
	home  string
	paths []string
}

// newScope returns the paths as seen from root, or from each checkout of the project.
func (s *Subject) newScope(root string, paths []string) scope {
	disk := s.Places.Disk
	root = cmp.Or(root, s.Places.Project, s.Call.Dir)
	sc := scope{roots: []string{disk.Real(root)}, home: disk.Real(s.Places.Home), paths: paths}
	if root != s.Places.Project {
		return sc
	}
	for _, dir := range s.Places.Precious() {
		if kind, _ := s.Places.Of(dir); kind == place.Project {
			sc.roots = append(sc.roots, dir)
		}
	}
	// A worktree that is kept inside the project has the same layout.
	if checkout := disk.Repository(s.Call.Dir); checkout != root && place.Within(checkout, root) && isWorktree(disk, checkout) {
		sc.roots = slices.Insert(sc.roots, 0, disk.Real(checkout))
	}
	return sc
}

func isWorktree(disk place.Disk, dir string) bool {
	const longestPointer = 4096
	pointer, _ := disk.Unrecorded().ReadFile(dir+"/.git", longestPointer) // in a main checkout it is a folder
	return strings.Contains(pointer, "/worktrees/")
}

// admits reports whether a change is inside the scope, or is what a project's own script leaves behind.
func (sc scope) admits(c change) bool {
	for _, root := range sc.roots {
		if relative, ok := place.Below(c.real, root); ok && inScript(c.run) && isGenerated(relative) {
			return true
		}
	}
	return slices.ContainsFunc(sc.paths, func(glob string) bool {
		roots := sc.roots
		if rest, inHome := strings.CutPrefix(glob, "~/"); inHome {
			roots, glob = []string{sc.home}, rest
		} else if place.IsAbs(glob) {
			return c.fits(path.Clean(glob), c.real)
		}
		return slices.ContainsFunc(roots, func(root string) bool {
			relative, ok := place.Below(c.real, root)
			return ok && c.fits(path.Clean(glob), relative)
		})
	})
}

// fits also takes a folder that the glob's files could lie in.
func (c change) fits(glob, name string) bool {
	for dir := glob; c.isFolder && dir != "." && dir != "/"; dir = path.Dir(dir) {
		if dir == name || doublestar.MatchUnvalidated(dir, name) {
			return true
		}
	}
	return holds(glob, name)
}

// holds reports whether the glob names the file or a folder that it lies in, or
// may do so once the unknowns in the file's name have values.
func holds(glob, file string) bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		glob, file = strings.ToLower(glob), strings.ToLower(file)
	}
	// A name such as app/[id] is more often meant as it stands.
	if glob == "." || place.Within(file, glob) || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) {
		return true
	}
	unknown := strings.IndexFunc(file, func(r rune) bool { return shell.HasUnknown(string(r)) })
	if unknown < 0 {
		return false
	}
	fixed := glob
	if wild := strings.IndexAny(glob, "*?[{"); wild >= 0 {
		fixed = glob[:wild]
	}
	return strings.HasPrefix(fixed, file[:unknown]) || fixed != glob && strings.HasPrefix(file[:unknown], fixed)
}

func (s *Subject) checkScope(root string, rules []Sourced) *call.Finding {
	changes := append(s.changes(), s.folderChanges()...)
	if len(changes) == 0 {
		return nil
	}
	var paths []string
	for _, rule := range rules {
		paths = append(paths, rule.Paths...)
	}
	sc := s.newScope(root, paths)
	outside := slices.DeleteFunc(changes, sc.admits)
	if len(outside) == 0 {
		return nil
	}
	names := s.names(outside)
	return &call.Finding{Code: CodeOutOfScope, Scope: call.Scope{Paths: names}, Reason: fmt.Sprintf(
		"this call would change %s%s, outside the paths open to this work (%s); keep to those or a temp folder, or ask the user to widen scope_paths",
		list(names), s.whereLinkLeads(outside[0], sc), list(paths))}
}

// names returns the changed paths as the agent knows them: a file tool's as it gave them.
func (s *Subject) names(changes []change) []string {
	const most = 16
	var names []string
	for _, c := range changes[:min(len(changes), most)] {
		name := c.given
		if relative, ok := place.Below(name, s.Call.Dir); ok {
			name = cmp.Or(relative, ".")
		}
		for value := range s.Call.Input.Walk() {
			if given := value.Text(); c.run == nil && given != "" && len(given) <= longestPath && place.Join(s.Call.Dir, given) == c.given {
				name = given
			}
		}
		if name = call.Shorten(s.Analysis.Script.Show(name), longestPath); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Subject) whereLinkLeads(c change, sc scope) string {
	if !sc.admits(change{real: c.given}) {
		return ""
	}
	return " (through a link, to " + call.Shorten(s.Analysis.Script.Show(c.real), longestPath) + ")"
}

// list joins the first few items.
func list(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
