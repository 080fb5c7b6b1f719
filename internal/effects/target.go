package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// target resolves one of the run's arguments as a path.
func (r *Run) target(arg string, tree bool) Target {
	t := Target{Path: arg, Remote: r.Remote, Tree: tree}
	if shell.StartsUnknown(arg) {
		t.Pattern = r.IsPattern(arg)
		return t
	}
	// A folder with wildcards in it comes from a loop or a finder.
	t.Path, t.Pattern = r.Path(arg), r.IsPattern(arg) || !place.IsAbs(arg) && strings.Contains(r.Dir, "*")
	return t
}

// affects records an effect on the path in arg, under every name that it may have.
func (r *Run) affects(e Effect, arg string) {
	if arg == "" {
		return
	}
	t := r.target(arg, e.Tree)
	t.Pattern = t.Pattern || e.Pattern
	// A link is followed unless it is itself what is deleted or moved.
	r.affectsTarget(e, t, e.Kind == Write || e.Kind == Permit || strings.HasSuffix(arg, "/") || strings.HasSuffix(arg, "/."))
	if e.Kind != Delete && e.Kind != Permit || !shell.HasUnknown(arg+r.Dir) || r.File != nil && !r.File.Written && !r.lacksVariable(arg) {
		return
	}
	if emptied := r.a.Script.Emptied(arg); emptied != "" && !shell.StartsUnknown(emptied) {
		if other := place.Join(r.a.Script.Emptied(r.Dir), emptied); other != t.Path {
			t.Path, t.IfEmpty = other, true
			r.affectsTarget(e, t, false)
		}
	}
}

// lacksVariable reports whether a script on disk would reach a top folder, the home
// or the project for want of a variable that nothing sets. Its other values are not doubted.
func (r *Run) lacksVariable(arg string) bool {
	if r.Remote != nil || r.a.loadedSecrets {
		return false
	}
	for p := r.Parent; p != nil; p = p.Parent {
		addsNoVariables := p.Code != nil && p.Code.Language == shell.Shell || argv.OneOf("bash|sh|zsh|sudo|make|gmake|npm|pnpm|yarn", p.Name())
		if !addsNoVariables {
			return false
		}
	}
	rest := r.a.Script.WithoutUnset(arg)
	dir := strings.TrimSuffix(r.Path(rest), "/*")
	return !shell.HasUnknown(rest) && (strings.Count(dir, "/") <= 1 || slices.Contains(r.a.opts.Places.Precious(), dir))
}

func (r *Run) affectsTarget(e Effect, t Target, followLast bool) {
	t.Path = r.a.throughLinks(t.Path, followLast)
	if followLast && e.Kind == Delete {
		t.Path = r.a.PlacesOf(t).Disk.Real(t.Path)
	}
	if t.Remote != nil && t.Tree {
		// A tree that holds a mount reaches all that is mounted there.
		for _, mount := range t.Remote.Mounts {
			if strings.HasPrefix(mount.Target, strings.TrimRight(t.Path, "/*")+"/") {
				r.affectsTarget(e, Target{Path: mount.Target + "/*", Remote: t.Remote, Pattern: true, Tree: true}, false)
			}
		}
	}
	t, lasting := r.throughMounts(t)
	if !lasting {
		return
	}
	if e.Target = t; e.Kind == Delete && t.Tree && !t.IfEmpty && place.IsAbs(t.Path) {
		if kind, root := r.a.PlacesOf(t).Of(t.Path); kind != place.Temp && (kind != place.Project || root == t.Path) {
			r.Actions |= DestroyData
		}
	}
	r.add(e)
}

// PlacesOf returns the places of the machine that a target is on.
func (a *Analysis) PlacesOf(t Target) *place.Map {
	if t.Remote != nil {
		return t.Remote.Places
	}
	return a.opts.Places
}

// mayExist is false only for a file that is seen to be missing from its folder.
func (r *Run) mayExist(file string) bool {
	disk := r.a.PlacesOf(Target{Remote: r.Remote}).Disk
	return shell.HasUnknown(file) || disk.Exists(file) || !disk.IsDir(path.Dir(file))
}

// volumeRoot is where a container engine keeps its named volumes.
const volumeRoot = "/var/lib/docker/volumes"

// throughMounts follows a path in a container to its host. lasting is false for
// a path that goes away with the container anyway.
func (r *Run) throughMounts(t Target) (_ Target, lasting bool) {
	if t.Remote == nil {
		return t, true
	}
	for _, mount := range t.Remote.Mounts {
		if place.Within(t.Path, mount.Target) {
			source := mount.Source
			if !place.IsAbs(source) {
				source = path.Join(volumeRoot, source)
			}
			t.Path, t.Remote = path.Join(source, t.Path[len(mount.Target):]), t.Remote.Host
			return t, true
		}
	}
	return t, !t.Remote.Throwaway
}

// throughLinks follows the links that the line itself has made, and its moves,
// which are kept under their new name plus a slash.
func (a *Analysis) throughLinks(p string, followLast bool) string {
	if len(a.links) == 0 {
		return p
	}
	for dir := range place.Upward(p) {
		source, moved := a.links[dir+"/"]
		if !moved && (dir != p || followLast) {
			source = a.links[dir]
		}
		if source != "" {
			return path.Join(source, p[len(dir):])
		}
	}
	return p
}

func (r *Run) deletes(arg string, tree bool) {
	r.affects(Effect{Kind: Delete, Target: Target{Tree: tree}}, arg)
}

// deletesMatches is for a program that expands a pattern itself.
func (r *Run) deletesMatches(pattern string) {
	r.affects(Effect{Kind: Delete, Target: Target{Tree: true, Pattern: place.HasGlob(pattern)}}, pattern)
}

func (r *Run) writes(arg string, change Change) {
	if arg != "-" {
		r.affects(Effect{Kind: Write, Change: change}, arg)
	}
}

func (r *Run) writesAll(args []string, change Change) {
	for _, arg := range args {
		r.writes(arg, change)
	}
}

// writesUnder is for a program that unpacks or copies unseen files into a folder.
func (r *Run) writesUnder(dir string) {
	r.affects(Effect{Kind: Write, Change: Create, Target: Target{Tree: true}}, dir)
}

// Covers reports whether the target is the file, or may hold or match it.
func (t Target) Covers(file string) bool {
	if !t.Pattern {
		return t.Path == file || t.Tree && place.Within(file, t.Path)
	}
	matched, _ := doublestar.Match(t.Path, file) // a bad pattern selects nothing
	if !matched && t.Tree {
		matched, _ = doublestar.Match(t.Path+"/**", file)
	}
	return matched
}
