package workflow

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A change is a path on this machine that the call writes, moves or deletes.
type change struct {
	// run is nil for a file tool.
	run *effects.Run
	// given is the path that the call means, and real the same with its links
	// resolved. Both are absolute, and may hold unknowns or wildcards.
	given, real string
	// isFolder is set for an empty folder.
	isFolder bool
}

// changes returns those whose target can be seen, outside temp folders and devices.
func (s *Subject) changes() []change {
	var changes []change
	resolver := resolver{disk: s.Places.Disk, folders: map[string]string{}}
	for _, e := range s.Analysis.Effects {
		writes := e.Kind == effects.Write || e.Kind == effects.Permit
		if !writes && e.Kind != effects.Delete && e.Kind != effects.Move || e.Remote != nil || e.IfEmpty || !place.IsAbs(e.Path) ||
			argv.OneOf("/dev/null|/dev/zero|/dev/std*|/dev/tty*|/dev/fd/*|/dev/pts/*|/dev/tcp/*|/dev/udp/*|/proc/self/fd/*", e.Path) {
			continue
		}
		for _, given := range s.expand(e) {
			if c := (change{run: e.Run, given: given, real: resolver.resolve(given, writes)}); !s.isTemporary(c.real) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// folderChanges returns the empty folders that the call would make or remove.
func (s *Subject) folderChanges() []change {
	var changes []change
	resolver := resolver{disk: s.Places.Disk, folders: map[string]string{}}
	for _, run := range s.Analysis.Runs {
		if run.Idle || run.Remote != nil || inScript(run) || !argv.OneOf("mkdir|rmdir", run.Name()) {
			continue
		}
		for _, name := range (argv.Spec{Flags: "-m|--mode="}).Parse(run.Program.Args[1:]).Operands {
			dir := run.Path(name)
			if shell.StartsUnknown(name) || !place.IsAbs(dir) || run.Name() == "mkdir" && s.Places.Disk.Exists(dir) {
				continue
			}
			if c := (change{run: run, given: dir, real: resolver.resolve(dir, false), isFolder: true}); !s.isTemporary(c.real) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

func (s *Subject) isTemporary(file string) bool {
	kind, _ := s.Places.Of(file)
	return kind == place.Temp
}

// expand returns the files that a pattern selects. It stands for itself where
// it selects none, may select new ones, or reaches to any depth.
func (s *Subject) expand(e effects.Effect) []string {
	if !e.Pattern || e.From != "" || strings.Contains(e.Path, "**") || shell.HasUnknown(e.Path) {
		return []string{e.Path}
	}
	if found := slices.DeleteFunc(s.Places.Disk.Glob(e.Path), func(file string) bool { return !s.Places.Disk.Exists(file) }); len(found) > 0 {
		return found
	}
	return []string{e.Path}
}

// A resolver follows links, and looks at each folder once.
type resolver struct {
	disk    place.Disk
	folders map[string]string
}

// resolve follows a link at the end too, if the change goes through it. Writing
// through a link that dangles makes the file that it points to.
func (r resolver) resolve(file string, followLast bool) string {
	const mostLinks = 40
	for range mostLinks {
		dir := path.Dir(file)
		if r.folders[dir] == "" {
			r.folders[dir] = r.disk.Real(dir)
		}
		if file = path.Join(r.folders[dir], path.Base(file)); !followLast {
			break
		}
		target, err := os.Readlink(r.disk.OnHost(file))
		if err != nil {
			break
		}
		file = place.Join(r.folders[dir], filepath.ToSlash(target))
	}
	return file
}

// inScript reports whether a run stands in a script that was on disk before the call.
func inScript(run *effects.Run) bool { return run != nil && run.File != nil && !run.File.Written }

// isGenerated guesses from a path within a project that it is a build's output,
// a dependency or a log. A name such as "cache" or "build" says so only at the top.
func isGenerated(relative string) bool {
	top, _, _ := strings.Cut(relative, "/")
	return place.IsRebuilt("/"+top) || argv.OneOf("*/node_modules|*/node_modules/*|*/__pycache__|*/__pycache__/*|*/.venv/*|*/dist|*/dist/*", relative) ||
		argv.OneOf("*.log|*.tmp|*.pyc|*.swp|*~|.DS_Store|nohup.out|.coverage|coverage.out", path.Base(relative))
}

// A treeChange is a program that changes files all over a repository.
type treeChange struct {
	run  *effects.Run
	name string
}

// treeChanges returns the commands of the line itself that move a working tree to another state.
func (s *Subject) treeChanges() []treeChange {
	const moving = "apply !--check|--stat|--numstat|--cached,am|merge|pull|rebase|cherry-pick|revert,checkout|switch *,clean," +
		"restore !-S,restore -W,reset --hard|--merge|--keep,stash $,stash push|save|pop|apply|branch"
	var changes []treeChange
	for _, run := range s.Analysis.Runs {
		switch {
		case run.Idle || run.Remote != nil || inScript(run):
		case run.Name() == "git" && run.Args.Fits(moving):
			changes = append(changes, treeChange{run, "git " + run.Args.Operand(0)})
		case run.Name() == "patch":
			changes = append(changes, treeChange{run, "patch"})
		}
	}
	return changes
}
