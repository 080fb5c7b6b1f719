package policy

import (
	"cmp"

	"intutic-gate/internal/snapshot"
)

// An Entry is one thing that a policy says, for a person to read.
type Entry struct {
	// Kind is builtin, rule, allow, tool, mcp, workflow, snapshot or register.
	Kind string `json:"kind"`
	ID   string `json:"id"`
	// Action is a level, "allow", "judge" or [Untrusted].
	Action  string `json:"action"`
	Source  string `json:"source"`
	Matches string `json:"matches,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Untrusted is the action of an entry that does not count yet.
const Untrusted = "untrusted"

// List returns each built-in rule at its level, then what each file adds.
func (p *Policy) List() []Entry {
	var entries []Entry
	for _, id := range p.sources.BuiltIn() {
		level, source := p.Level(id)
		entries = append(entries, Entry{Kind: "builtin", ID: id, Action: level.String(), Source: cmp.Or(source, "built-in")})
	}
	for _, f := range p.Files {
		entries = append(entries, p.listFile(f)...)
	}
	return append(entries, WorkflowEntries(p.Workflow()...)...)
}

func (p *Policy) listFile(f *File) []Entry {
	var entries []Entry
	for _, s := range f.Levels {
		if s.softens() && !p.trusts(f, f.levelsEntry) {
			entries = append(entries, Entry{Kind: "builtin", ID: s.Rules, Action: Untrusted, Source: f.Source(s.Line), Matches: "level: " + s.Level.String()})
		}
	}
	for _, r := range f.Rules {
		entries = append(entries, Entry{"rule", r.ID, r.Level.String(), f.Source(r.Line), r.describe("writes"), r.Reason})
	}
	for _, e := range f.Exceptions {
		action := "allow"
		if !p.trusts(f, e.entry) {
			action = Untrusted
		}
		entries = append(entries, Entry{Kind: "allow", ID: e.Rule, Action: action, Source: f.Source(e.Line), Matches: e.String()})
	}
	for _, t := range f.Tools {
		arguments := map[string][]string{"sql": {t.SQL}, "shell": {t.Shell}, "reads": {t.Reads}, "writes": {t.Writes}}
		entries = append(entries, Entry{Kind: "tool", ID: t.Name, Action: "judge", Source: f.Source(t.Line), Matches: snapshot.Describe(arguments)})
	}
	if f.MCP != nil {
		entries = append(entries, Entry{Kind: "mcp", ID: "mcp", Action: "block", Source: f.Source(f.mcpLine), Matches: f.MCP.Describe()})
	}
	return entries
}
