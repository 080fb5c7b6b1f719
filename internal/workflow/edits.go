package workflow

import (
	"cmp"
	"slices"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/shell"
)

// edits are the changes of a call that can make a test run stale. What a
// project's own scripts change is found on disk instead, where git can tell
// their output from the sources.
type edits struct {
	subject *Subject
	files   []change
	trees   []treeChange
}

func (s *Subject) edits() edits {
	return edits{s, slices.DeleteFunc(s.changes(), func(c change) bool { return inScript(c.run) }), s.treeChanges()}
}

func (e edits) isEmpty() bool { return len(e.files)+len(e.trees) == 0 }

func (e edits) only(keep func(*effects.Run) bool) edits {
	e.files = slices.DeleteFunc(slices.Clone(e.files), func(c change) bool { return !keep(c.run) })
	e.trees = slices.DeleteFunc(slices.Clone(e.trees), func(c treeChange) bool { return !keep(c.run) })
	return e
}

// after leaves out what comes before a test, and the saving of its output.
func (e edits) after(test *effects.Run) edits {
	return e.only(func(run *effects.Run) bool {
		return run == nil || test.Before(run.Program) && run.Name() != "tee" && !isWithin(run.Program, test.Program)
	})
}

// before leaves out what comes from a gated run on.
func (e edits) before(gated *effects.Run) edits {
	return e.only(func(run *effects.Run) bool { return run != nil && gated != nil && run.Before(gated.Program) })
}

func isWithin(p, ancestor *shell.Program) bool {
	for p != nil && p != ancestor {
		p = p.Parent
	}
	return p != nil
}

// note adds the edits that fall within the run's repository.
func (run *testRecord) note(e edits) {
	const mostPaths = 256
	s := e.subject
	for _, c := range e.files {
		relative, inside := place.Below(c.real, run.Root)
		if !inside || isGenerated(relative) {
			continue
		}
		switch relative = call.Shorten(secrets.Redact(s.Analysis.Script.Show(cmp.Or(relative, "."))), longestPath); {
		case slices.Contains(run.Changed, relative):
		case len(run.Changed) < mostPaths:
			run.Changed = append(run.Changed, relative)
		default:
			run.ChangedBy = "a great many edits"
			return
		}
	}
	for _, c := range e.trees {
		if s.rootOf(c.run) == run.Root {
			run.ChangedBy = c.name
		}
	}
}

// rootOf returns the repository that a run works in, with its links resolved.
// For a file tool's nil, and where the run's folder cannot be seen, it is the call's.
func (s *Subject) rootOf(run *effects.Run) string {
	dir := s.Call.Dir
	if run != nil {
		p := run.Program
		for p.Remote != nil && p.Parent != nil {
			p = p.Parent
		}
		if p.Remote == nil && place.IsAbs(p.Dir) && !shell.HasUnknown(p.Dir) {
			dir = p.Dir
		}
		if run.Name() == "git" && run.Remote == nil {
			dir = place.JoinAll(dir, argv.Spec{Flags: shell.GitFlags, Style: argv.Ordered}.Parse(p.Args[1:]).Values("-C"))
		}
	}
	disk := s.Places.Disk
	root := disk.Repository(dir)
	if kind, project := s.Places.Of(dir); kind == place.Project && !place.Within(root, project) {
		root = project
	} else if !s.Places.CanBeProject(root) || root == "" {
		root = dir
	}
	return disk.Real(root)
}

func (s *Subject) rootsOf(runs []*effects.Run) []string {
	const most = 8
	var roots []string
	for _, run := range runs[:min(len(runs), most)] {
		if root := s.rootOf(run); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}
