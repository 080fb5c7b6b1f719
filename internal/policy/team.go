package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/call"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/snapshot"
)

const (
	// teamPath stands for the path of the team's file, which is on the control plane.
	teamPath = "team policy"
	// TeamPrefix starts the id of a team's rule, as it does that of any control plane's.
	TeamPrefix = "sop."

	ssoKeys = "highRiskTools requiredGroups requireOboFor"
)

// Served is the part of a policy file that only a control plane acts on.
type Served struct {
	// Mode is "" if the file sets none.
	Mode          string
	BypassEnabled bool
	// SSO is not cached: a gate gets it in a record of its own, with the member's groups.
	SSO *snapshot.SSOPolicy
	// line is that of one of its keys, or 0.
	line int
}

// IsSet reports whether the file has any of these keys.
func (s Served) IsSet() bool { return s.line != 0 }

func (p *parser) readServed(key, value *yaml.Node) {
	served := &p.file.Served
	switch served.line = key.Line; key.Value {
	case "interventionMode":
		served.Mode = p.oneOf(value, key.Value, "TRANSPARENT", "OPAQUE", "SILENT_LOG")
	case "reviewHoldBypassEnabled":
		served.BypassEnabled = strings.EqualFold(value.Value, "true")
		if !served.BypassEnabled && !strings.EqualFold(value.Value, "false") {
			p.fail(value, "%s must be true or false", key.Value)
		}
	case "ssoGroupPolicy":
		sso := new(snapshot.SSOPolicy)
		lists := map[string]*[]string{"highRiskTools": &sso.HighRiskTools, "requiredGroups": &sso.RequiredGroups, "requireOboFor": &sso.RequireOboFor}
		for name, list := range p.pairs(value, key.Value, strings.Fields(ssoKeys)...) {
			*lists[name.Value] = p.texts(list, name.Value)
			// It would be taken for a name, and leave the tools that were meant open to all.
			if name.Value != "requiredGroups" && slices.ContainsFunc(*lists[name.Value], func(tool string) bool { return strings.Contains(tool, "*") }) {
				p.fail(list, "%s takes exact tool names, and no *; list each tool", name.Value)
			}
		}
		served.SSO = sso
	}
}

// ParseTeam reads a control plane's policy file. The file is nil if any problem is not a warning.
func ParseTeam(path, text string, builtIn []string) (*File, []Problem) {
	f := &File{Path: path, teams: true}
	problems := f.parse(text, builtIn)
	if slices.ContainsFunc(problems, func(p Problem) bool { return !p.Warning }) {
		return nil, problems
	}
	for i := range f.Rules {
		rule := &f.Rules[i]
		if rule.ID = TeamPrefix + rule.ID; f.Served.Mode == "SILENT_LOG" {
			rule.Level = call.Shadow
		}
	}
	return f, problems
}

// IsTeams reports whether the file is the control plane's. Nothing in another file loosens it.
func (f *File) IsTeams() bool { return f.teams }

// KeepPatterns has each rule's pattern compiled once, for a file that will judge
// many calls and is not yet in use. It reports whether there is any.
func (f *File) KeepPatterns() bool {
	f.patterns = map[string]*pattern.Regexp{}
	for _, rule := range f.Rules {
		if rule.Where != "" {
			f.patterns[rule.Where] = pattern.New(rule.Where, false)
		}
	}
	return len(f.patterns) > 0
}

// Policy returns a policy of this one file.
func (f *File) Policy() *Policy { return &Policy{Files: []*File{f}} }

// A TeamSource is the team's file as a snapshot carries it. The zero TeamSource is none.
type TeamSource struct {
	// Digest changes whenever the text does, so the text is read only then.
	Digest string
	Text   func() (string, error)
	// Doubted is set where the file may not be the team's, so that it loosens no built-in rule.
	Doubted bool
}

// addTeam puts the team's file before all others.
func (r *reading) addTeam() {
	src, l := r.sources.Team, r.loader
	if src.Digest == "" {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.team == nil || l.team.sum != src.Digest {
		f := &File{Path: teamPath, sum: src.Digest, teams: true}
		if !f.loadCached(r.sources.StateDir) {
			if f = r.parseTeam(); f == nil {
				return
			}
			r.unsaved = append(r.unsaved, f)
		}
		l.team = f
	}
	r.Files = append(r.Files, l.team)
}

func (r *reading) parseTeam() *File {
	const fix = "upgrade intutic-gate, or run `intutic-gate policy sync`"
	text, err := r.sources.Team.Text()
	if err != nil {
		r.problems = append(r.problems, Problem{File: teamPath, Message: "its record in the snapshot is damaged; " + fix})
		return nil
	}
	f, problems := ParseTeam(teamPath, text, r.sources.BuiltIn())
	if f == nil {
		problem := problems[0]
		problem.Message = "this gate cannot read it (" + problem.Message + "); " + fix
		r.problems = append(r.problems, problem)
		return nil
	}
	// The snapshot has the MCP settings as the control plane applies them.
	f.sum, f.Tests, f.MCP, f.mcpLine = r.sources.Team.Digest, nil, nil, 0
	return f
}

// team returns the team's file, or nil.
func (p *Policy) team() *File {
	if len(p.Files) > 0 && p.Files[0].teams {
		return p.Files[0]
	}
	return nil
}

// teamLevel returns the level that the team gives a built-in rule, if it gives one.
func (p *Policy) teamLevel(id string) (level call.Level, source string, set bool) {
	f := p.team()
	if f == nil {
		return call.Off, "", false
	}
	setting := f.closest(id)
	if setting == nil {
		return call.Off, "", false
	}
	if p.sources.Team.Doubted {
		return call.Block, f.Source(setting.Line), true
	}
	return setting.Level, f.Source(setting.Line), true
}

// Pins reports whether the team has a built-in rule stop calls, so that nobody here may overrule it.
func (p *Policy) Pins(id string) bool {
	level, _, _ := p.teamLevel(id)
	return level >= call.Ask
}

// teamExcepts reports whether one of the team's exceptions lets this cause past a built-in rule or one of its own.
func (p *Policy) teamExcepts(s *Subject, id string, cause Cause) bool {
	f := p.team()
	id, own := strings.CutPrefix(id, TeamPrefix)
	return f != nil && (own || !p.sources.Team.Doubted) && slices.ContainsFunc(f.Exceptions, func(e Exception) bool {
		return e.IsTo(id) && s.isExcepted(f, &e.Match, cause)
	})
}

// IsTo reports whether the exception is to the rule with this id, as its file spells it.
func (e *Exception) IsTo(id string) bool { return names(e.Rule, id) }

// Revision changes with what the rule does.
func (r *Rule) Revision() string {
	sum := sha256.Sum256([]byte(r.ID + "\x00" + r.Level.String() + "\x00" + r.String()))
	return hex.EncodeToString(sum[:8])
}

// HasTeamRule reports whether the team's file has this very revision of a rule.
func (p *Policy) HasTeamRule(id, revision string) bool {
	f := p.team()
	return f != nil && slices.ContainsFunc(f.Rules, func(rule Rule) bool { return rule.ID == id && rule.Revision() == revision })
}

// unserved warns of a control plane's keys in a file that no control plane reads.
func (p *Policy) unserved() (doubts []Problem) {
	for _, f := range p.Files {
		if f.Served.IsSet() && !f.teams && p.sources.Only == "" {
			doubts = append(doubts, Problem{f.Path, f.Served.line, "this key counts only in the file that `intutic-gate serve --policy` reads", true})
		}
	}
	return doubts
}
