package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A change is a path that the call writes, moves or deletes.
type change struct {
	Cause
	// names are the path as given and with its links resolved, in lower case, as macOS and Windows compare them.
	names []string
	// reaches is set where it may change more than the one path.
	reaches bool
}

func (s *Subject) changed() []change {
	if s.changes != nil {
		return s.changes
	}
	s.changes = []change{}
	for _, e := range s.Analysis.Effects {
		if e.Kind == effects.Show || e.Kind == effects.Send || e.Kind == effects.Destroy || e.Remote != nil || e.IfEmpty {
			continue
		}
		c := change{Cause: Cause{e.Run, e.Target}, names: []string{strings.ToLower(e.Path)}}
		if place.IsAbs(e.Path) {
			c.names = slices.Compact(append(c.names, strings.ToLower(s.Places.Disk.Real(e.Path))))
		}
		c.reaches = e.Pattern || e.Kind == effects.Move || e.Tree && e.Kind != effects.Write
		c.Target.Tree = e.Tree || e.Kind == effects.Move
		s.changes = append(s.changes, c)
	}
	return s.changes
}

// roots returns the folders that a file's relative globs start from, under each of their names.
func (s *Subject) roots(f *File) []string {
	root := cmp.Or(s.Places.FromHost(f.Root), s.Places.Project, s.Call.Dir)
	if s.rootsOf[root] == nil {
		roots := []string{root, s.Places.Disk.Real(root)}
		if root == s.Places.Project {
			roots = append(roots, slices.DeleteFunc(slices.Clone(s.Places.Precious()), func(dir string) bool { return dir == s.Places.Home })...)
		}
		if s.rootsOf == nil {
			s.rootsOf = map[string][]string{}
		}
		slices.Sort(roots)
		s.rootsOf[root] = slices.Compact(roots)
	}
	return s.rootsOf[root]
}

// anchor returns the folders that a glob starts from, and the rest of it. As in
// .gitignore, a bare name stands at any depth.
func (s *Subject) anchor(f *File, glob string) (roots []string, rest string) {
	switch glob = strings.TrimSuffix(glob, "/"); {
	case startsAtHome(glob):
		return []string{s.Places.Home, s.Places.Disk.Real(s.Places.Home)}, path.Clean("." + glob[1:])
	case place.IsAbs(glob) || glob == "":
		return []string{""}, strings.TrimPrefix(path.Clean(glob), "/")
	case !strings.Contains(glob, "/") && glob != ".":
		glob = "**/" + glob
	}
	return s.roots(f), path.Clean(glob)
}

// protects reports whether a change touches what the globs name.
func (s *Subject) protects(f *File, globs []string, c change) bool {
	for _, glob := range globs {
		roots, rest := s.anchor(f, glob)
		lower := strings.ToLower(rest)
		if shell.StartsUnknown(c.Target.Path) && holds("**/"+lower, c.names[0]) {
			return true // the unknown start may be the root
		}
		for _, root := range roots {
			for _, name := range c.names {
				if inside, ok := under(name, strings.ToLower(root)); ok && holds(lower, inside) {
					return true
				}
			}
			if c.reaches && s.reaches(c.Target, root, rest) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a tree or a pattern takes in a file that the glob names on disk.
func (s *Subject) reaches(t effects.Target, root, glob string) bool {
	fixed, _ := doublestar.SplitPattern(root + "/" + glob)
	start, _ := doublestar.SplitPattern(t.Path)
	if !place.Within(fixed, start) && !place.Within(start, fixed) {
		return false
	}
	if s.Places.Disk.OnHost(root) == "" {
		return t.Covers(root + "/" + glob) // in a sandbox, the files must be taken to exist
	}
	// Glob takes ** for one level, so it is also tried as none.
	found := slices.Concat(s.Places.Disk.Glob(root+"/"+glob), s.Places.Disk.Glob(strings.ReplaceAll(root+"/"+glob, "/**/", "/")))
	return slices.ContainsFunc(found, func(file string) bool { return t.Covers(file) && s.Places.Disk.Exists(file) })
}

// covers reports whether all of a target, wherever its links lead, is surely among what the globs name.
func (s *Subject) covers(f *File, globs []string, t effects.Target) bool {
	if t.Remote != nil || !place.IsAbs(t.Path) || shell.HasUnknown(t.Path) {
		return false
	}
	resolved := s.Places.Disk.Real(t.Path)
	return slices.ContainsFunc(globs, func(glob string) bool {
		roots, rest := s.anchor(f, glob)
		// A pattern's own wildcards could pass for the one character of ? or [].
		return (!t.Pattern || !strings.ContainsAny(rest, "?[")) && slices.ContainsFunc(roots, func(root string) bool {
			inside, ok := under(resolved, root)
			return ok && holds(rest, inside)
		})
	})
}

// under is [place.Below], where the root of an absolute glob holds every path.
func under(file, root string) (string, bool) {
	if root == "" || root == "/" {
		return strings.TrimPrefix(file, "/"), true
	}
	return place.Below(file, root)
}

// holds reports whether the glob names the file, or a folder that it lies in.
func holds(glob, file string) bool {
	return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
