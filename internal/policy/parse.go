package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/call"
	"intutic-gate/internal/snapshot"
)

// The keys of each part of a policy file.
const (
	fileKeys      = "version builtin rules allow tools mcp reviewHoldBypassTtlMinutes tests interventionMode reviewHoldBypassEnabled ssoGroupPolicy " + workflowKeys
	ruleKeys      = "id action reason command actions context writes tools where"
	exceptionKeys = "rule reason command context paths tools"
	toolKeys      = "sql shell reads writes"
	mcpKeys       = "defaultPolicy approvedServers blockedServers heldServers disabledTools allowedServers"
	testKeys      = "command tool input expect rule"
)

// A parser fills in a File from policy.yaml.
type parser struct {
	document
	file    *File
	builtIn []string

	shadowsWorkflow bool
}

func (f *File) parse(text string, builtIn []string) []Problem {
	p := parser{document: document{path: f.Path}, file: f, builtIn: builtIn}
	root := p.root(text)
	if root == nil {
		return p.problems
	}
	for key, value := range p.pairs(root, "the policy", strings.Fields(fileKeys)...) {
		switch key.Value {
		case "version":
			if value.Value != "1" {
				p.problems = nil // another version has other keys
				p.fail(value, "this gate reads version 1, not %.20q; upgrade intutic-gate, or correct the number", value.Value)
				return p.problems
			}
		case "builtin":
			p.readLevels(value)
		case "rules":
			p.readRules(value)
		case "allow":
			for _, item := range p.items(value) {
				p.readException(item)
			}
		case "tools":
			p.readTools(value)
		case "mcp":
			f.MCP, f.mcpLine = p.readMCP(value), key.Line
		case "reviewHoldBypassTtlMinutes":
			f.ttlMinutes = p.number(value, key.Value, 1, 60)
		case "interventionMode", "reviewHoldBypassEnabled", "ssoGroupPolicy":
			p.readServed(key, value)
		case "scope_paths", "requires_before", "plan_approval", "workflow_mode":
			p.readWorkflow(key, value)
		case "tests":
			for _, item := range p.items(value) {
				p.readTest(item)
			}
		}
	}
	p.settleWorkflow()
	slices.SortStableFunc(p.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return p.problems
}

func (p *parser) level(n *yaml.Node, key, choices string) call.Level {
	level, _ := call.ParseLevel(p.oneOf(n, key, strings.Fields(choices)...))
	return level
}

// ruleName reads an id or an id's prefix, which may end in ".*".
func (p *parser) ruleName(n *yaml.Node, key string) string {
	return strings.TrimSuffix(p.text(n, key), ".*")
}

func (p *parser) checkBuiltIn(at *yaml.Node, name string) {
	if name == "" || namesAny(name, p.builtIn) {
		return
	}
	var known []string
	for _, id := range p.builtIn {
		for ; id != ""; id = id[:max(strings.LastIndexByte(id, '.'), 0)] {
			known = append(known, id)
		}
	}
	p.fail(at, "no built-in rule is named %.60q; %s", name, hint(name, known))
}

func (p *parser) readLevels(n *yaml.Node) {
	for key, value := range p.pairs(n, "builtin") {
		name := p.ruleName(key, "builtin")
		p.checkBuiltIn(key, name)
		p.file.Levels = append(p.file.Levels, Setting{name, p.level(value, "a built-in rule's level", "block hold ask warn off"), key.Line})
	}
}

func (p *parser) readRules(n *yaml.Node) {
	lines := map[string]int{}
	for _, item := range p.items(n) {
		rule, sound := Rule{Line: item.Line}, len(p.problems)
		for key, value := range p.pairs(item, "a rule", strings.Fields(ruleKeys)...) {
			switch key.Value {
			case "id":
				rule.ID = p.text(value, "id")
			case "action":
				rule.Level = p.level(value, "action", "block hold ask warn shadow")
			case "reason":
				rule.Reason = strings.Join(strings.Fields(p.text(value, "reason")), " ")
			default:
				p.readMatcher(&rule.Match, key.Value, value)
			}
		}
		switch {
		case len(p.problems) > sound:
		case !isToken(rule.ID):
			p.fail(item, "a rule needs an id of up to 100 letters, digits and _ : . -")
		// Approvals go by id, so a local rule must not pose as another kind.
		case strings.HasPrefix(rule.ID, "sop.") || strings.Contains(rule.ID, ".") && slices.Contains(p.builtIn, rule.ID):
			p.fail(item, "the id %q is kept for built-in rules and SOPs; choose another", rule.ID)
		case lines[rule.ID] != 0:
			p.fail(item, "the id %q is already used on line %d; choose another", rule.ID, lines[rule.ID])
		case rule.Level == call.Off:
			p.fail(item, "the rule %q needs an action: block, hold, ask, warn or shadow", rule.ID)
		case rule.isEmpty():
			p.fail(item, `the rule %q needs command, actions, context, writes, tools or where; tools: ["*"] matches every call`, rule.ID)
		}
		lines[rule.ID], rule.Reason = rule.Line, cmp.Or(rule.Reason, "the policy has a rule against this call")
		p.file.Rules = append(p.file.Rules, rule)
	}
}

func isToken(word string) bool {
	return word != "" && len(word) <= 100 && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789_:.-") == ""
}

func (p *parser) readException(n *yaml.Node) {
	e, sound := Exception{Line: n.Line}, len(p.problems)
	for key, value := range p.pairs(n, "an allow entry", strings.Fields(exceptionKeys)...) {
		switch key.Value {
		case "rule":
			e.Rule = p.ruleName(value, "rule")
			// Any other name may be that of a rule in another file.
			if family, _, dotted := strings.Cut(e.Rule, "."); dotted && namesAny(family, p.builtIn) && !p.hasRule(e.Rule) {
				p.checkBuiltIn(value, e.Rule)
			}
		case "reason":
		default:
			p.readMatcher(&e.Match, key.Value, value)
		}
	}
	switch {
	case len(p.problems) > sound:
	case e.Rule == "" || e.Rule == "*":
		p.fail(n, "an allow entry needs rule: the id, or the id's prefix, of the rule that it is an exception to")
	case e.isEmpty():
		p.fail(n, "an allow entry needs command, context, paths or tools; to switch a rule off, set its level under builtin")
	}
	p.file.Exceptions = append(p.file.Exceptions, e)
}

func (p *parser) hasRule(name string) bool {
	return slices.ContainsFunc(p.file.Rules, func(rule Rule) bool { return names(name, rule.ID) })
}

func (p *parser) readTools(n *yaml.Node) {
	for name, arguments := range p.pairs(n, "tools") {
		tool, sound := Tool{Name: strings.ToLower(p.text(name, "a tool's name")), Line: name.Line}, len(p.problems)
		fields := map[string]*string{"sql": &tool.SQL, "shell": &tool.Shell, "reads": &tool.Reads, "writes": &tool.Writes}
		for key, value := range p.pairs(arguments, "a tool", strings.Fields(toolKeys)...) {
			*fields[key.Value] = p.text(value, key.Value)
		}
		if len(p.problems) == sound && tool.Declaration == (call.Declaration{}) {
			p.fail(name, "the tool %.60q needs sql, shell, reads or writes, with the name of that argument", name.Value)
		}
		p.file.Tools = append(p.file.Tools, tool)
	}
}

func (p *parser) readMCP(n *yaml.Node) *snapshot.MCPPolicy {
	mcp := &snapshot.MCPPolicy{DisabledTools: map[string][]string{}}
	lists := map[string]*[]string{
		"approvedServers": &mcp.ApprovedServers, "blockedServers": &mcp.BlockedServers,
		"heldServers": &mcp.HeldServers, "allowedServers": &mcp.AllowedServers,
	}
	for key, value := range p.pairs(n, "mcp", strings.Fields(mcpKeys)...) {
		switch key.Value {
		case "defaultPolicy":
			mcp.DefaultPolicy = p.oneOf(value, key.Value, "allow", "deny")
		case "disabledTools":
			for server, tools := range p.pairs(value, key.Value) {
				mcp.DisabledTools[server.Value] = p.texts(tools, key.Value)
			}
		default:
			*lists[key.Value] = p.texts(value, key.Value)
		}
	}
	return mcp
}

func (p *parser) readTest(n *yaml.Node) {
	test, sound, given := Test{Tool: "Bash", Input: "{}", Line: n.Line}, len(p.problems), map[string]bool{}
	for key, value := range p.pairs(n, "a test", strings.Fields(testKeys)...) {
		switch given[key.Value] = true; key.Value {
		case "command":
			test.Input = string(call.NewObject(call.NewString(p.text(value, "command")).Named("command")).AppendJSON(nil))
		case "tool":
			test.Tool = p.text(value, "tool")
		case "input":
			test.Input = p.asJSON(value)
		case "expect":
			test.Expect = p.level(value, "expect", "allow block hold ask warn shadow")
		case "rule":
			test.Rule = p.ruleName(value, "rule")
		}
	}
	if len(p.problems) == sound && (!given["expect"] || !given["command"] && !given["tool"] || given["command"] && given["input"]) {
		p.fail(n, "a test needs expect, and either command, or tool and input")
	}
	p.file.Tests = append(p.file.Tests, test)
}

func (p *parser) asJSON(n *yaml.Node) string {
	var arguments map[string]any
	err := n.Decode(&arguments)
	text, marshalErr := json.Marshal(arguments, json.Deterministic(true))
	if p.visited += len(text); cmp.Or(err, marshalErr) != nil {
		p.fail(n, `input must be the tool's arguments as "name: value" pairs`)
	}
	return string(text)
}
