package imagecheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A change is a file, a tree or a pattern that one program of the line alters.
type change struct {
	by *effects.Run
	effects.Target
	// actual is Path without its links.
	actual string
}

// unchanged fails if the line changes a file, or any that fit a pattern, before
// the run reads it: what is on disk now is then not what is deployed.
func (r *reader) unchanged(pattern string) bool {
	if len(r.lineChanges()) == 0 {
		return true
	}
	first, known := r.firstChanges[pattern]
	if !known {
		first = r.firstChange(pattern)
		put(&r.firstChanges, pattern, first)
	}
	if first.by == nil || !first.by.Before(r.run.Program) {
		return true
	}
	r.fail(r.in(first.Path), "the same command changes this before it deploys it; make the change first, then deploy in a command of its own")
	return false
}

// firstChange returns the line's earliest change to what fits a pattern, under the path to name it by.
func (c *Checker) firstChange(pattern string) (first change) {
	base := pattern
	if strings.ContainsAny(pattern, "*?[{") && !c.Disk.Exists(pattern) {
		base, _ = doublestar.SplitPattern(pattern)
	}
	realBase, rest := c.Disk.Real(base), pattern[len(base):]
	for _, other := range c.changes {
		touches := other.Covers(base) || other.Covers(realBase) || other.actual == realBase || rest != "" && other.reaches(realBase, rest)
		if touches && (first.by == nil || other.by.Before(first.by.Program)) {
			first = other
		}
	}
	if first.Pattern || !place.Within(first.Path, base) {
		first.Path = base
	}
	return first
}

// reaches reports whether the change may touch a file that fits a pattern under a folder.
func (c change) reaches(dir, pattern string) bool {
	if !place.Within(c.actual, dir) {
		return false
	}
	name := c.actual[len(dir):]
	if c.Pattern {
		// Two patterns are taken to meet, unless this one is for another kind of file.
		if ending := path.Ext(name); ending == "" || place.HasGlob(ending) {
			return true
		}
		name = "/any" + path.Ext(name)
		return isManifestName(name) || doublestar.MatchUnvalidated(pattern, name)
	}
	return doublestar.MatchUnvalidated(pattern, name) || c.Tree && doublestar.MatchUnvalidated(pattern, name+"/any.yaml")
}

func (c *Checker) lineChanges() []change {
	if c.changes != nil || c.Analysis == nil {
		return c.changes
	}
	c.changes = []change{}
	add := func(by *effects.Run, t effects.Target) {
		c.changes = append(c.changes, change{by, t, c.Disk.Real(t.Path)})
	}
	for _, e := range c.Analysis.Effects {
		switch {
		case e.Kind != effects.Write && e.Kind != effects.Delete && e.Kind != effects.Move || e.Remote != nil || e.Run == nil:
		case !shell.HasUnknown(e.Path):
			add(e.Run, e.Target)
		case e.Kind == effects.Write && (e.Change == effects.Edit || isManifestName(e.Path)):
			// A computed name may be any manifest's, though a plain redirection to one is taken for a log.
			add(e.Run, c.anyValue(e.Target))
		}
	}
	for _, run := range c.Analysis.Runs {
		if !run.Idle && run.Remote == nil && len(run.Program.Args) > 1 {
			for _, file := range c.regenerated(run) {
				add(run, effects.Target{Path: run.Path(file), Tree: !isManifestName(file), Pattern: place.HasGlob(file)})
			}
		}
	}
	return c.changes
}

// anyValue returns the pattern of the paths that a computed one may stand for.
func (c *Checker) anyValue(t effects.Target) effects.Target {
	known := t.Path[:strings.IndexFunc(t.Path, func(r rune) bool { return shell.HasUnknown(string(r)) })]
	name := c.Analysis.Script.Replace(path.Base(t.Path), func(*shell.Unknown) (string, bool) { return "*", true })
	return effects.Target{Path: place.Join("/", path.Dir(known)+"/**/"+name), Pattern: true}
}

// regenerated returns the paths that a program rewrites without destroying
// anything, which is why no effect names them.
func (c *Checker) regenerated(run *effects.Run) []string {
	switch name, args := toolName(run), run.Args; {
	case name == "kustomize" && args.Fits("edit|create|init|fix"):
		return kustomizationNames()
	case name == "helm" && args.Fits("package|pull|fetch"):
		own := argv.Spec{Flags: "-d|--destination= --untardir="}.Parse(run.Program.Args[1:])
		if own.Has("--untar") {
			return []string{path.Join(own.Value("-d"), own.Value("--untardir"), path.Base(args.Operand(1)))}
		}
		return []string{path.Join(own.Value("-d"), "*.tgz")}
	case name == "helm" && args.Fits("dependency|dependencies|dep update|up|build"):
		return []string{path.Join(args.Operand(2), "charts")}
	case name == "git" && changesCheckout(args):
		if args.Fits("checkout|restore") && args.Separator > 0 {
			return args.Operands[args.Separator:]
		}
		dir := run.Path(args.Value("-C"))
		return []string{cmp.Or(c.Disk.Repository(dir), dir)}
	case run.Wraps || argv.OneOf("set|grep|rg|go|ps|echo|printf", name):
		return nil
	}
	args := argv.Spec{Flags: "-o|--output|--out|--output-file= --output-dir|--output-files|--out-dir|--untardir="}.Parse(run.Program.Args[1:])
	// For most programs -o names a format.
	files := slices.DeleteFunc(args.Values("-o"), func(file string) bool {
		return !strings.ContainsAny(file, "./") && run.Name() != "kustomize" && !run.Args.Fits("kustomize")
	})
	return slices.DeleteFunc(append(files, args.Values("--output-dir")...), func(file string) bool { return file == "" || shell.HasUnknown(file) })
}

func changesCheckout(args argv.Args) bool {
	// A new branch that starts here keeps the files as they are.
	if rest, ok := args.MatchAny("checkout|switch -b|-B|-c|-C|--create"); ok {
		named := args.Value("-b|-B|-c|--create") != ""
		return len(rest.Operands) > 1 || named && len(rest.Operands) > 0
	}
	return args.Fits("pull|checkout|switch|merge|rebase|cherry-pick|revert|am|apply,stash !list|show,restore !--staged,reset --hard|--keep|--merge,submodule update")
}
