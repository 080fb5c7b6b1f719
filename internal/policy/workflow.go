package policy

import (
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/call"
	"intutic-gate/internal/workflow"
)

const (
	workflowKeys    = "scope_paths requires_before plan_approval workflow_mode"
	sopWorkflowKeys = "scope_paths scope_paths_mode requires_before plan_approval"
)

// readWorkflow reads one of workflowKeys.
func (p *parser) readWorkflow(key, value *yaml.Node) {
	if key.Value == "workflow_mode" {
		p.shadowsWorkflow = p.oneOf(value, key.Value, "enforce", "shadow") == "shadow"
		return
	}
	kind, items := workflow.Kind(key.Value), p.items(value)
	if kind == workflow.PlanApproval && !isNull(value) {
		items = []*yaml.Node{value}
	} else if kind == workflow.ScopePaths && len(items) == 0 && !isNull(value) {
		p.fail(value, "scope_paths is empty, so no file could be changed; fill it in or remove it")
	}
	var rules []workflow.Rule
	for _, item := range items {
		if len(rules) == 0 || kind != workflow.ScopePaths {
			rules = append(rules, workflow.Rule{Kind: kind, Title: path.Base(p.file.Path), Level: call.Block, Line: item.Line})
		}
		text := strings.TrimSpace(p.text(item, key.Value))
		if err := rules[len(rules)-1].Add(text); err != nil && text != "" {
			p.fail(item, "%s cannot be %.60q; %v", key.Value, text, err)
		}
	}
	p.file.Workflow = append(p.file.Workflow, rules...)
}

// settleWorkflow applies the keys that may stand after the rules.
func (p *parser) settleWorkflow() {
	for i := range p.file.Workflow {
		rule := &p.file.Workflow[i]
		if p.shadowsWorkflow || p.file.teams && p.file.Served.Mode == "SILENT_LOG" {
			rule.Level = call.Shadow
		}
		if p.file.teams {
			rule.Title = teamPath
		}
	}
}

// workflowRules returns the SOP's workflow rules, and notes what is wrong in them.
func (s *SOP) workflowRules() []workflow.Rule {
	if s.weakens("intutic_enforced", "false") || s.weakens("roles", "") {
		return nil
	}
	name := path.Base(s.name)
	if at := strings.LastIndex(s.name, "/.intutic/sops/"); at >= 0 {
		name = s.name[at+len("/.intutic/sops/"):]
	}
	var rules []workflow.Rule
	for _, kind := range [...]workflow.Kind{workflow.PlanApproval, workflow.RequiresBefore, workflow.ScopePaths} {
		for i, e := range s.all(string(kind)) {
			if kind == workflow.ScopePaths {
				e.item = workflow.FromRoot(e.item)
			}
			if i == 0 || kind != workflow.ScopePaths {
				rules = append(rules, workflow.Rule{Kind: kind, Title: "Local SOP: " + name, Level: s.workflowLevel(kind), Line: e.line})
			}
			if err := rules[len(rules)-1].Add(e.item); errors.Is(err, workflow.ErrOtherPrerequisite) {
				rules = rules[:len(rules)-1] // Intutic's proxy knows others
				s.warn(e.line, "%.60q is ignored; %v", e.item, err)
			} else if err != nil {
				s.fail(e.line, "%s cannot hold %.60q; %v", kind, e.item, err)
			}
		}
	}
	if scopes := s.all("scope_paths"); len(scopes) > 0 && len(s.all("scope_paths_mode")) == 0 {
		s.warn(scopes[0].line, "this scope only reports; add scope_paths_mode: enforce to refuse changes outside it, or advise to leave it so")
	}
	return rules
}

// workflowLevel takes any mode of a scope but "advise" for "enforce", so that a slip leaves nothing open.
func (s *SOP) workflowLevel(kind workflow.Kind) call.Level {
	enforces := slices.ContainsFunc(s.all("scope_paths_mode"), func(e sopEntry) bool { return !strings.EqualFold(e.item, "advise") })
	if s.weakens("mode", "shadow") || kind == workflow.ScopePaths && !enforces {
		return call.Shadow
	}
	return call.Block
}

// Workflow returns the workflow rules, as one set for each .intutic folder and one for the team.
func (p *Policy) Workflow() []workflow.Set {
	var sets []workflow.Set
	var last *File
	for _, f := range p.Files {
		if len(f.Workflow) == 0 {
			continue
		}
		if last == nil || last.Root != f.Root || last.teams {
			sets = append(sets, workflow.Set{Root: f.Root, Binding: f.teams})
		}
		set := &sets[len(sets)-1]
		for _, rule := range f.Workflow {
			set.Rules = append(set.Rules, workflow.Sourced{Rule: rule, Source: f.Source(rule.Line)})
		}
		last = f
	}
	return sets
}

// WorkflowEntries describes workflow rules for a person to read.
func WorkflowEntries(sets ...workflow.Set) []Entry {
	var entries []Entry
	for _, set := range sets {
		for _, rule := range set.Rules {
			entries = append(entries, Entry{Kind: "workflow", ID: rule.ID(), Action: rule.Level.String(), Source: rule.Source, Matches: rule.String()})
		}
	}
	return entries
}

func (f *File) codeWorkflow(c *codec) {
	codeList(c, &f.Workflow, func(r *workflow.Rule) {
		c.text((*string)(&r.Kind), &r.Title, &r.Then)
		c.texts(&r.Paths)
		codeNumber(c, &r.Level)
		codeNumber(c, &r.Line)
		for _, flag := range [...]*bool{&r.Strict, &r.Adjacent} {
			number := 0
			if *flag {
				number = 1
			}
			if codeNumber(c, &number); !c.writing {
				*flag = number == 1
			}
		}
	})
}
