package builtin

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

const gateFolder = ".intutic"

func (s Subject) selfRule(e *effects.Effect) string {
	switch {
	case e.Kind == effects.Destroy && strings.HasPrefix(string(e.Harm), "self."):
		return string(e.Harm)
	case e.Kind == effects.Destroy || e.Kind == effects.Show || e.Kind == effects.Send || e.Remote != nil || e.IfEmpty:
		return ""
	}
	// The folders on the way may be links into the gate's files, and its own folders links out of them.
	names := []effects.Target{e.Target}
	if place.IsAbs(e.Path) {
		if resolved := s.reachOf(e.Target, e.Kind == effects.Write || e.Kind == effects.Permit); resolved.Path != e.Path {
			names = append(names, resolved.Target)
		}
	}
	for _, t := range names {
		if s.touchesGateFile(e, t) {
			return selfFiles
		}
		if s.changesHooks(e, t) {
			return selfHooks
		}
	}
	return ""
}

func (s Subject) touchesGateFile(e *effects.Effect, t effects.Target) bool {
	// The names are compared in lower case, as macOS and Windows would.
	lower := strings.ToLower(t.Path)
	for segment := range strings.SplitSeq(lower, "/") {
		if segment == gateFolder || t.Pattern && place.MatchName(segment, gateFolder) && s.Places.Disk.Exists(path.Dir(t.Path)+"/"+gateFolder) {
			return !s.isScratch(effects.Target{Path: path.Dir(t.Path)})
		}
	}
	if argv.OneOf("*/bin/intutic-gate|*/bin/intutic-gate.exe", lower) && !s.inProject(t.Path) || slices.Contains(s.GateFiles, t.Path) {
		return true
	}
	// Beyond this the target only holds or matches a file, which counts if that file is lost.
	lost := e.Kind == effects.Delete || e.Kind == effects.Move || e.Change == effects.Replace && t.Pattern && e.From == ""
	if !lost || !t.Tree && !t.Pattern {
		return false
	}
	files := slices.Clip(s.GateFiles)
	if t.Pattern {
		for _, dir := range s.Places.Precious() {
			files = append(files, dir+"/.intutic/policy.yaml", dir+"/.intutic/image-allowlist.json", dir+"/.intutic/config.yaml", dir+"/.intutic/hooks/policy-snapshot.rules")
		}
	}
	return slices.ContainsFunc(files, func(file string) bool { return reaches(t, file) && s.Places.Disk.Exists(file) })
}

// reaches is Covers for a shell's wildcards, which pass over hidden names.
func reaches(t effects.Target, file string) bool {
	if !t.Covers(file) {
		return false
	}
	if !t.Pattern || strings.Contains(t.Path, "**") {
		return true
	}
	names := strings.Split(file, "/")
	for i, segment := range strings.Split(t.Path, "/") {
		if i < len(names) && place.HasGlob(segment) && !place.MatchName(segment, names[i]) {
			return false
		}
	}
	return true
}

func (s Subject) inProject(file string) bool {
	kind, _ := s.Places.Of(file)
	return kind == place.Project || kind == place.Temp
}
