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

// unchanged fails if the line changes a file, or any that fit a pattern, before
// the run reads it: what is on disk now is then not what is deployed.
func (r *reader) unchanged(pattern string) bool {
	changes := r.earlierChanges()
	if len(changes) == 0 {
		return true
	}
	base := pattern
	if place.HasGlob(pattern) && !r.Disk.Exists(pattern) {
		base, _ = doublestar.SplitPattern(pattern)
	}
	realBase := r.Disk.Real(base)
	changed := slices.ContainsFunc(changes, func(t effects.Target) bool {
		if t.Covers(base) || t.Covers(realBase) {
			return true
		}
		matched, _ := doublestar.Match(realBase+pattern[len(base):], r.Disk.Real(t.Path)) // a bad pattern selects nothing
		inside := place.Within(t.Path, base) && (t.Pattern || t.Tree && strings.Contains(pattern, "**"))
		return matched || base != pattern && inside
	})
	if changed {
		r.fail(r.in(base), "the same command changes this before it deploys it; make the change first, then deploy in a command of its own")
	}
	return !changed
}

func (r *reader) earlierChanges() []effects.Target {
	changes, known := r.changes[r.run]
	if known || r.Analysis == nil {
		return changes
	}
	for _, e := range r.Analysis.Effects {
		writes := e.Kind == effects.Write || e.Kind == effects.Delete || e.Kind == effects.Move
		if writes && e.Remote == nil && e.Run != nil && e.Run.Before(r.run.Program) {
			changes = append(changes, e.Target)
		}
	}
	for _, run := range r.Analysis.Runs {
		if run.Before(r.run.Program) && !run.Idle && run.Remote == nil && len(run.Program.Args) > 1 {
			for _, file := range r.regenerated(run) {
				changes = append(changes, effects.Target{Path: run.Path(file), Tree: true})
			}
		}
	}
	put(&r.changes, r.run, changes)
	return changes
}

// regenerated returns the paths that a program rewrites without destroying
// anything, which is why no effect names them.
func (r *reader) regenerated(run *effects.Run) []string {
	switch name, args := run.Name(), run.Args; {
	case name == "kustomize" && args.Fits("edit|create|init|fix"):
		return kustomizationNames()
	case strings.HasPrefix(name, "helm") && args.Fits("dependency|dependencies|dep update|up|build"):
		return []string{path.Join(args.Operand(2), "charts")}
	case name == "git" && changesCheckout(args):
		dir := run.Path(args.Value("-C"))
		return []string{cmp.Or(r.Disk.Repository(dir), dir)}
	}
	outputs := argv.Spec{Flags: "-o|--output|--out|--output-dir|--output-file|--output-files|--out-dir|--untardir="}.Parse(run.Program.Args[1:]).Values("-o")
	return slices.DeleteFunc(outputs, func(file string) bool { return file == "" || shell.HasUnknown(file) })
}

func changesCheckout(args argv.Args) bool {
	// A new branch that starts here keeps the files as they are.
	if rest, ok := args.MatchAny("checkout|switch -b|-B|-c|-C|--create"); ok {
		named := args.Value("-b|-B|-c|--create") != ""
		return len(rest.Operands) > 1 || named && len(rest.Operands) > 0
	}
	return args.Fits("pull|checkout|switch|merge|rebase|cherry-pick|revert|am|apply,stash !list|show,restore !--staged,reset --hard|--keep|--merge,submodule update")
}
