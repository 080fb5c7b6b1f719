package policy

import (
	"slices"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
)

// Level returns the level of a built-in rule, and where it was set; "" for the default.
func (p *Policy) Level(id string) (level call.Level, source string) {
	floor, source, set := p.teamLevel(id)
	if level = call.Block; set {
		level = floor
	}
	floorSource := source
	for _, f := range p.Files {
		if closest := f.closest(id); closest != nil && !f.teams && (closest.Level >= level || p.trusts(f, f.levelsEntry)) {
			level, source = closest.Level, f.Source(closest.Line)
		}
	}
	if set && level <= floor {
		return floor, floorSource
	}
	return level, source
}

// closest returns the file's setting that names the rule most exactly, or nil.
func (f *File) closest(id string) (closest *Setting) {
	for i := range f.Levels {
		if s := &f.Levels[i]; names(s.Rules, id) && (closest == nil || len(s.Rules) > len(closest.Rules)) {
			closest = s
		}
	}
	return closest
}

// LevelFor is [Policy.Level] for one cause. An exception puts it at Off, or a local one at the team's level.
func (p *Policy) LevelFor(s *Subject, id string, cause Cause) (level call.Level, source string) {
	switch {
	case p.teamExcepts(s, id, cause):
		return call.Off, ""
	case p.Excepts(s, id, cause):
		level, source, _ = p.teamLevel(id)
		return level, source
	}
	return p.Level(id)
}

// exceptsFrom reports whether an exception lets this cause past one of f's rules.
func (p *Policy) exceptsFrom(f *File, s *Subject, id string, cause Cause) bool {
	if f.teams {
		return p.teamExcepts(s, id, cause)
	}
	return p.Excepts(s, id, cause)
}

// Excepts reports whether a local exception lets this cause past the rule.
func (p *Policy) Excepts(s *Subject, id string, cause Cause) bool {
	for _, f := range p.Files {
		for i := range f.Exceptions {
			if e := &f.Exceptions[i]; !f.teams && e.IsTo(id) && s.isExcepted(f, &e.Match, cause) && p.trusts(f, e.entry) {
				return true
			}
		}
	}
	return false
}

// isExcepted is strict where a rule's match is loose: what cannot be known does not fit.
func (s *Subject) isExcepted(f *File, m *Match, cause Cause) bool {
	if len(m.Tools) > 0 && !fitsTool(m.Tools, s.certainNames()) || len(m.Paths) > 0 && !s.covers(f, m.Paths, cause.Target) {
		return false
	}
	if len(m.Commands)+len(m.Contexts) == 0 {
		return true
	}
	differs := func(run *effects.Run) bool {
		return len(m.Contexts) > 0 && (!run.IsKubernetes() || run.KubeContext() == "" || !fitsAny(m.Contexts, run.KubeContext())) ||
			len(m.Commands) > 0 && !s.isOrIsStartedBy(run, m.Commands, true)
	}
	if cause.Run != nil {
		return !differs(cause.Run)
	}
	// An objection to the whole call needs the exception to cover every program in it.
	runs := s.Analysis.Runs
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run *effects.Run) bool { return !run.Wraps && differs(run) })
}

// certainNames leaves out the names that an ambiguous MCP name only may stand for.
func (s *Subject) certainNames() []string {
	if len(s.Call.Readings) > 1 {
		return []string{s.Call.Tool}
	}
	return s.Tools
}
