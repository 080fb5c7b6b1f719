// Package builtin holds the rules that need no set-up. Package effects says what
// a call would do; this package says which of those things are refused, and why.
package builtin

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/secrets"
)

// A Subject is a call, with what it would do.
type Subject struct {
	Call     *call.Call
	Analysis *effects.Analysis
	Places   *place.Map
	// GateFiles are the gate's binary, and its files outside any .intutic folder.
	GateFiles []string
	// Level gives a rule's level for one effect, and where that was set. If it is nil, every rule blocks.
	Level func(id string, e *effects.Effect) (level call.Level, source string)

	known *hookFacts
}

// Check returns every objection to the call: one for each rule and program.
func Check(s Subject) []call.Finding {
	type key struct {
		rule string
		run  *effects.Run
	}
	var findings []call.Finding
	var seen map[key]bool
	var fillers map[*effects.Run]bool
	s.known = new(hookFacts)
	for i := range s.Analysis.Effects {
		e := &s.Analysis.Effects[i]
		// Each family speaks for itself, so that softening one never hides another.
		for _, id := range [...]string{s.destructiveRule(e), s.secretRule(e), s.selfRule(e)} {
			if id == "" || seen[key{id, e.Run}] || isRoutine(id, e) {
				continue
			}
			level, source := s.level(id, e)
			if level == call.Off {
				continue
			}
			if seen == nil {
				seen, fillers = map[key]bool{}, s.Analysis.Fillers(secrets.File)
			}
			seen[key{id, e.Run}] = true
			findings = append(findings, at(level, source, s.finding(id, e, fillers[e.Run])))
		}
	}
	if name, found := s.credential(); found {
		if level, source := s.level(secretValue, new(effects.Effect)); level != call.Off {
			findings = append(findings, at(level, source, newFinding(secretValue, "this call", name)))
		}
	}
	return findings
}

func (s Subject) level(id string, e *effects.Effect) (call.Level, string) {
	if s.Level == nil {
		return call.Block, ""
	}
	return s.Level(id, e)
}

func at(level call.Level, source string, f call.Finding) call.Finding {
	f.Level, f.Source = level, cmp.Or(source, "built-in")
	return f
}

func (s Subject) destructiveRule(e *effects.Effect) string {
	switch e.Kind {
	case effects.Destroy:
		if !strings.HasPrefix(string(e.Harm), "destructive.") || s.isScratch(e.Target) {
			return ""
		}
		return string(e.Harm)
	case effects.Delete:
		if id := s.deletionRule(e.Target); id != fsOutside || !s.Analysis.InFreshFolder(e) {
			return id
		}
	case effects.Write:
		return s.writeRule(e)
	case effects.Move:
		return s.moveRule(e)
	case effects.Permit:
		return s.permissionRule(e.Target)
	case effects.Show, effects.Send:
	}
	return ""
}

// isScratch reports whether a repository or database file lies in a temp folder.
func (s Subject) isScratch(t effects.Target) bool {
	if t.Path == "" {
		return false
	}
	places := s.Analysis.PlacesOf(t)
	kind, _ := places.Of(places.Disk.Real(t.Path))
	return kind == place.Temp
}

func (s Subject) finding(id string, e *effects.Effect, fillsSecretFile bool) call.Finding {
	const longestCommand = 160
	show := func(text string) string {
		return call.Shorten(secrets.Redact(s.Analysis.Script.Show(text)), longestCommand)
	}
	actor := "this " + call.Shorten(s.Call.Tool, longestCommand) + " call"
	if e.Run != nil {
		actor = show(strings.ReplaceAll(cmp.Or(e.Run.Written, e.Run.Line()), "\n", " "))
		if fillsSecretFile {
			actor = "this " + show(strings.TrimSpace(e.Run.Name()+" command")) // its words are the secret
		}
		if file := e.Run.File; file != nil {
			actor += " (in " + show(strings.TrimSpace(s.relative(file.Path)+" "+file.Task)) + ")"
		}
	}
	if e.IfEmpty {
		actor += `, if a variable in it is empty (write "${NAME:?}" to rule that out),`
	}
	object := cmp.Or(e.Detail, e.Path)
	if what, secret := secrets.File(e.Path); secret && strings.HasPrefix(id, "secrets.") {
		object = s.relative(e.Path) + " (" + what + ")"
	}
	finding := newFinding(id, actor, show(object))
	if e.Path != "" && e.Kind != effects.Destroy {
		finding.Scope.Paths = []string{show(e.Path)}
	}
	return finding
}

func newFinding(id, actor, object string) call.Finding {
	rule := findRule(id)
	loss := strings.Replace(rule.Loss, "{}", cmp.Or(object, rule.object), 1)
	return call.Finding{Code: call.CodeBuiltIn, RuleID: id, Reason: actor + " " + loss + "; " + rule.Instead}
}

func (s Subject) relative(file string) string {
	if s.Places.Project != "" {
		return strings.TrimPrefix(file, s.Places.Project+"/")
	}
	return file
}
