package imagecheck

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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
	// removes is set where the file is only taken away.
	removes bool
}

// unchanged fails if the line changes a file, or any that fit a pattern, before
// the run reads it: what is on disk now is then not what is deployed.
func (r *reader) unchanged(pattern string) bool {
	if len(r.lineChanges()) == 0 {
		return true
	}
	changes, known := r.changesTo[pattern]
	if !known {
		changes = r.touching(pattern)
		put(&r.changesTo, pattern, changes)
	}
	at := slices.IndexFunc(changes, func(c change) bool {
		return c.by.Before(r.run.Program) || !c.removes && c.by.MayPrecede(r.run.Program)
	})
	if at >= 0 {
		r.fail(r.in(changes[at].Path), "the same command changes this before it deploys it; make the change first, then deploy in a command of its own")
	}
	return at < 0
}

// touching returns the line's changes to what fits a pattern, each under the path to name it by.
func (c *Checker) touching(pattern string) (changes []change) {
	base := pattern
	if strings.ContainsAny(pattern, "*?[{") && !c.Disk.Exists(pattern) {
		base, _ = doublestar.SplitPattern(pattern)
	}
	realBase, rest := c.Disk.Real(base), pattern[len(base):]
	for _, other := range c.changes {
		if other.Covers(base) || other.Covers(realBase) || other.actual == realBase || rest != "" && other.reaches(realBase, rest) {
			if other.Pattern || !place.Within(other.Path, base) {
				other.Path = base
			}
			changes = append(changes, other)
		}
	}
	return changes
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
	add := func(by *effects.Run, t effects.Target, kind effects.Kind) {
		c.changes = append(c.changes, change{by, t, c.Disk.Real(t.Path), kind != effects.Write})
	}
	for _, e := range c.Analysis.Effects {
		switch {
		case e.Kind != effects.Write && e.Kind != effects.Delete && e.Kind != effects.Move || e.Remote != nil || e.Run == nil:
		case !shell.HasUnknown(e.Path):
			add(e.Run, e.Target, e.Kind)
		case e.Kind == effects.Write && (e.Change == effects.Edit || isManifestName(e.Path)):
			// A computed name may be any manifest's, though a plain redirection to one is taken for a log.
			add(e.Run, c.anyValue(e.Target), e.Kind)
		}
	}
	for _, run := range c.Analysis.Runs {
		if !run.Idle && run.Remote == nil && len(run.Program.Args) > 1 {
			for _, file := range c.regenerated(run) {
				add(run, effects.Target{Path: run.Path(file), Tree: !isManifestName(file), Pattern: place.HasGlob(file)}, effects.Write)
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
